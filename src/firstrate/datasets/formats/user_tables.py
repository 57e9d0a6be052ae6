"""A user's own tables of users, of which only the columns that `context` names are read."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from firstrate.config.datasets import Dataset
from firstrate.datasets.cleaning.context import context_values
from firstrate.datasets.tabular.cells import Vocabulary, is_nobody, quoted
from firstrate.datasets.tabular.raw_table import RawTable
from firstrate.datasets.tabular.roles import RATINGS, find_layout, matching, plain
from firstrate.errors import InputError


def user_names(name_in_log: str) -> dict[str, list[str]]:
    """The patterns for the column of ids. The log's name for it is the best guide."""
    return {"user": [plain(name_in_log) or "user", *RATINGS["user"], "id"]}


def read_users(
    tables: Iterable[RawTable],
    dataset: Dataset,
    name_in_log: str,
    described: list[dict[str, Any]],
) -> pa.Table:
    """`user`, and those columns of `context` that the first table has. It joins `described`."""
    columns: dict[str, Vocabulary] = {}
    label = ""
    for table in (table for table in tables if table.head):
        layout = find_layout(table, user_names(name_in_log), ("user",), required=1)
        places = {"user": layout.roles["user"]}
        for name in dataset.context:
            if found := matching(layout.names, (), name):
                places[name] = found[0]
        if not columns:
            columns, label = {name: Vocabulary() for name in places}, table.label
            roles = [("user" if name == "user" else "context", at) for name, at in places.items()]
            described.append(table.described(layout, roles))
        if missing := columns.keys() - places.keys():
            raise InputError(f"users: {table.label} has no column {quoted(min(missing))}.")
        for whole in table.batches(layout, [places[name] for name in columns]):
            listed = whole.columns[0]
            batch = whole.take(
                ~(is_nobody(listed) if dataset.format == "events" else listed.empty())
            )
            for column, cells in zip(columns.values(), batch.columns, strict=True):
                column.add(cells)
    if not columns:
        raise InputError("users: the file is empty. Give the right file.")
    ids, owners = columns.pop("user").finish()
    first_rows = np.unique(owners, return_index=True)[1]
    users = {"user": ids}
    for name, column in columns.items():
        texts, codes = column.finish()
        if (differs := codes != codes[first_rows][owners]).any():
            raise InputError(
                f"{label} lists the user {quoted(ids[owners[differs.argmax()]].as_py())} again, "
                f"with another {quoted(name)}. Keep the row that was true when they arrived."
            )
        users[name] = context_values(texts).take(codes[first_rows])
    return pa.table(users)
