"""What is known of each user on arrival, from a file of users or from their first row."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.arrays import Integers32, Times, batches
from firstrate.datasets.tabular.cells import MISSING, UNSET, Cells
from firstrate.errors import InputError

NO_VALUE = MISSING - {"na"} | UNSET
"""NA may be Namibia."""


def context_values(texts: pa.Array) -> pa.Array:
    """The texts, with a null for each that means "not known"."""
    is_missing = pc.is_in(pc.utf8_lower(texts), pa.array(sorted(NO_VALUE)))
    return pc.if_else(is_missing, None, texts)


def at_first_rows(users: Cells, times: Times | None, columns: Mapping[str, Cells]) -> pa.Table:
    """`user`, and each column's value in the user's earliest row.

    Among equally early rows the first value in the alphabet stands, so their order is idle.
    """
    table = {"user": users.texts}
    rows = _first_rows(users.codes, len(users.texts), times) if columns else None
    for name, (texts, codes) in columns.items():
        values, none = context_values(texts), len(texts)
        ranks = np.where(values.is_null(), none, np.arange(none))
        chosen = np.full(len(users.texts), none)
        np.minimum.at(chosen, users.codes[rows], ranks[codes[rows]])
        table[name] = values.take(pa.array(chosen, mask=chosen == none))
    return pa.table(table)


def _first_rows(owners: Integers32, users: int, times: Times | None) -> np.ndarray:
    if times is None:
        return np.unique(owners, return_index=True)[1]
    arrivals = np.full(users, np.nan)
    np.fmin.at(arrivals, owners, times)
    is_first = np.empty(len(owners), bool)
    for part in batches(len(owners)):
        arrived = arrivals[owners[part]]
        is_first[part] = (times[part] == arrived) | np.isnan(arrived)
    return np.flatnonzero(is_first)


def user_table(
    users: pa.Array, context: Sequence[str], *sources: pa.Table | None, must_match: bool = True
) -> pa.Table:
    """`user`, and each column of `context` from the source that has it."""
    columns: dict[str, pa.ChunkedArray] = {}
    for source in sources:
        if source is not None and source.num_columns > 1:
            listed = source["user"].combine_chunks()
            # One of the files may spell an accent as a character of its own, as macOS does.
            alike = pc.index_in(*(pc.utf8_normalize(ids, "NFD") for ids in (users, listed)))
            rows = pc.coalesce(pc.index_in(users, listed), alike)
            if must_match and rows.null_count == len(rows):
                raise InputError(
                    "users: none of its ids is a user of the log. Ids are compared as text, so "
                    "write them alike in both."
                )
            columns |= {name: source[name].take(rows) for name in source.column_names[1:]}
    return pa.table({"user": users} | {name: columns[name] for name in context})
