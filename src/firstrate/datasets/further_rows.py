"""Further rows of a data set, read as it read its own."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa

from firstrate.config.datasets import Dataset
from firstrate.config.validation import validate
from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data
from firstrate.core.log import Log
from firstrate.datasets.cleaning.collect import NoRows, collect
from firstrate.datasets.cleaning.context import user_table
from firstrate.datasets.formats import own_tables
from firstrate.datasets.reading import Reading
from firstrate.errors import InputError, warn
from firstrate.scale import Scale


class _Part(Dataset):
    is_whole: ClassVar[bool] = False
    settled_order: int | None = None

    @property
    def date_order(self) -> int | None:
        return self.settled_order


def read_further_rows(log: Any, users: Any, reading: Reading, scale: Scale) -> Data | None:
    """`log` and `users` are given as a data set's are. It is None if no row counts."""
    dataset = _settings(log, users, reading, scale)
    source = own_tables.read(dataset, [])
    if not source.has_times:
        raise InputError(f"{source.label} has no column of times, which tell the new rows.")
    try:
        read = collect(source, dataset)
    except NoRows:
        return None
    if read.times_problem:
        raise InputError(read.times_problem)
    user, item, value = read.rows
    ids = read.items.to_pylist()
    catalogue = Catalogue.of(ids, [read.titles.get(item) or item for item in ids], scale)
    known = user_table(read.users, dataset.context, read.context, source.users, must_match=False)
    unknown = pa.nulls(len(known), pa.string())
    context = {
        name: known[name] if name in dataset.context else unknown for name in reading.context
    }
    return Data(
        pa.table({"user": read.users} | context),
        replace(catalogue, is_events=reading.is_events),
        Log.of_rows(user, item, value, read.times, len(read.users))[0],
    )


def _settings(log: Any, users: Any, reading: Reading, scale: Scale) -> Dataset:
    keys = reading.model_dump(include={"columns", "keep", "liked", "unrated", "date_format"})
    keys |= reading.as_text | {"users": users, "settled_order": reading.date_order}
    keys["context"] = reading.log_context if users is None else reading.context
    if lacking := [name for name in reading.context if name not in keys["context"]]:
        warn(
            f"The context {lacking[0]!r} comes from a file of users. Without `users`, these rows "
            "teach nothing about it."
        )
    if reading.is_events:
        keys |= {"format": "events", "events": log}
    else:
        keys |= {"format": "table", "ratings": log, "scale": tuple(scale)}
    return validate(_Part, keys, folder=Path.cwd())
