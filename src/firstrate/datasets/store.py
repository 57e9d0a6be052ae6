"""Reading a prepared data set.

Its folder holds `users.parquet` (`user`), `items.parquet` (`item`, `title`), both sorted by id as
text, `ratings.parquet` (`user_row`, `item_row`, `rating`, sorted by the first two) and `card.json`.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firstrate.files import read_json
from firstrate.scale import Scale

Texts = NDArray[np.object_]


class Ratings(NamedTuple):
    """One entry a rating. Users and items are rows of their tables."""

    user: NDArray[np.int32]
    item: NDArray[np.int32]
    value: NDArray[np.float32]


class ItemAttributes(NamedTuple):
    names: list[str]
    matrix: NDArray[np.uint8]
    """Items x attributes. An item that nothing describes has a row of zeros."""


def as_written(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Stored ratings in float64, so that 4.1 is 4.1 again and not 4.0999999."""
    return values.astype(np.float64).round(5)


@dataclass(frozen=True)
class Prepared:
    folder: Path

    @cached_property
    def card(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "card.json"))

    @property
    def scale(self) -> Scale:
        return Scale(**self.card["scale"])

    @cached_property
    def users(self) -> Texts:
        return self._texts("users", "user")

    @cached_property
    def items(self) -> Texts:
        return self._texts("items", "item")

    @cached_property
    def titles(self) -> Texts:
        return self._texts("items", "title")

    def ratings(self) -> Ratings:
        file = pq.ParquetFile(self.folder / "ratings.parquet")
        count = file.metadata.num_rows
        ratings = Ratings(*(np.empty(count, kind) for kind in (np.int32, np.int32, np.float32)))
        start = 0
        # Batches, because a whole table would double the memory.
        for batch in file.iter_batches(1 << 20, columns=["user_row", "item_row", "rating"]):
            for target, column in zip(ratings, batch.columns, strict=True):
                target[start : start + len(batch)] = column.to_numpy()
            start += len(batch)
        return ratings

    def attributes(self, path: Path) -> ItemAttributes:
        """Read a binarized file, which has a row (`item`, `attribute`) for every 1."""
        table = pq.ParquetFile(path).read(["item", "attribute"])
        items, attributes = (table[name].cast(pa.string()) for name in ("item", "attribute"))
        names = sorted(attributes.unique().to_pylist())
        rows = pc.index_in(items, pa.array(self.items, pa.string())).to_numpy()
        columns = pc.index_in(attributes, pa.array(names, pa.string())).to_numpy()
        matrix = np.zeros((len(self.items), len(names)), np.uint8)
        matrix[rows, columns] = 1
        return ItemAttributes(names, matrix)

    def _texts(self, table: str, column: str) -> Texts:
        values = pq.ParquetFile(self.folder / f"{table}.parquet").read([column])[column]
        return np.array(values.to_pylist(), dtype=object)
