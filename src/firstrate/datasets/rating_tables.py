"""Ratings and weights in any table."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from firstrate.datasets.cells import MISSING, Batch, number, quoted
from firstrate.datasets.tables import Layout, Table
from firstrate.errors import InputError

ROLES = ("user", "item", "rating", "timestamp")


def rating_batches(table: Table, layout: Layout, with_times: bool) -> Iterator[Batch]:
    return table.batches(layout, [layout.roles[role] for role in ROLES[: 3 + with_times]])


def read_weights(batch: Batch, index: int) -> NDArray[np.float32]:
    """A column of numbers, with NaN for an empty cell."""
    column = batch.columns[index]
    weights = np.empty(len(column.texts), np.float32)
    for code, text in enumerate(column.texts.to_pylist()):
        value = number(text)
        if value is None and text.lower() not in MISSING:
            place = batch.place(int(np.argmax(column.codes == code)))
            raise InputError(f"{place}: the weight {quoted(text)} is not a number. Correct it.")
        weights[code] = np.nan if value is None else value
    return weights[column.codes]
