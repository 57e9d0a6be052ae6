"""Reading a prepared data set.

Its folder holds `users.parquet` (`user`), `items.parquet` (`item`, `title`), both sorted by id as
text, `ratings.parquet` (`user_row`, `item_row`, `rating`, sorted by the first two) and `card.json`.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.datasets.data import Data, ItemAttributes, Ratings, Texts
from firstrate.files import read_json
from firstrate.scale import Scale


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

    def load(self, attributes_file: Path) -> Data:
        return Data(
            self.users,
            self.items,
            self.titles,
            np.ones(len(self.items), bool),
            self.attributes(attributes_file),
            self.scale,
            self.ratings(),
            card=self.card,
            attribute_card=read_json(attributes_file.with_suffix(".json")),
        )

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
