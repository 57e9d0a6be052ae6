"""Reading a prepared data set.

Its folder holds `users.parquet` (`user`) and `items.parquet` (`item`, `title`, `listed`), both
sorted by id as text, `ratings.parquet` (`user_row`, `item_row`, `rating` and perhaps `time`, sorted
by the first two), `revisions.parquet` (`entry`, `value`, `until`) and `card.json`.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.datasets.data import (
    NO_REVISIONS,
    Data,
    ItemAttributes,
    Ratings,
    Revisions,
    Texts,
    Times,
)
from firstrate.files import read_json
from firstrate.scale import Scale


def _columns(path: Path, names: list[str]) -> list[np.ndarray]:
    """Read in batches, because a whole table would double the memory."""
    file = pq.ParquetFile(path)
    kinds = [file.schema_arrow.field(name).type.to_pandas_dtype() for name in names]
    arrays, start = [np.empty(file.metadata.num_rows, kind) for kind in kinds], 0
    for batch in file.iter_batches(1 << 20, columns=names):
        for target, column in zip(arrays, batch.columns, strict=True):
            target[start : start + len(batch)] = column
        start += len(batch)
    return arrays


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
        times, revisions = self.times(), NO_REVISIONS
        if times is not None:
            revisions = Revisions(
                *_columns(self.folder / "revisions.parquet", [*Revisions._fields])
            )
        return Data(
            self.users,
            self.items,
            self.titles,
            self.listed(),
            self.attributes(attributes_file),
            self.scale,
            self.ratings(),
            times,
            revisions,
            is_events=self.card["format"] == "events",
            min_item_ratings=self.card.get("min_item_ratings", 1),
            card=self.card,
            attribute_card=read_json(attributes_file.with_suffix(".json")),
        )

    def ratings(self) -> Ratings:
        """All of them: `min_item_ratings` is for `Data.established` to apply."""
        return Ratings(
            *_columns(self.folder / "ratings.parquet", ["user_row", "item_row", "rating"])
        )

    def listed(self) -> np.ndarray:
        path = self.folder / "items.parquet"
        is_stored = "listed" in pq.read_schema(path).names
        return _columns(path, ["listed"])[0] if is_stored else np.ones(len(self.items), bool)

    def times(self) -> Times | None:
        path = self.folder / "ratings.parquet"
        return _columns(path, ["time"])[0] if "time" in pq.read_schema(path).names else None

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
