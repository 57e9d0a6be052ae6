"""The raw item descriptions in a prepared folder, from which `binarize` makes attributes.

`descriptions.parquet` has the columns `item_row`, `field`, `value` and `weight` (null unless the
source gives one). Each field is one row group, sorted by item and value.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firstrate.datasets.source import Facts, Listing
from firstrate.datasets.tabular.cells import Cells, Codes, Vocabulary
from firstrate.errors import InputError

FILENAME = "descriptions.parquet"
MAX_FACTS = 60_000_000  # Also keeps a field within the size of one row group.
_SCHEMA = pa.schema(
    {
        "item_row": pa.int32(),
        "field": pa.dictionary(pa.int32(), pa.string()),
        "value": pa.dictionary(pa.int32(), pa.string()),
        "weight": pa.float32(),
    }
)


class Field(NamedTuple):
    """One entry for each value that an item has in the field."""

    rows: Codes
    values: Cells
    weights: NDArray[np.float32]


class _Gatherer:
    def __init__(self) -> None:
        self.rows: list[Codes] = []
        self.values = Vocabulary()
        self.weights: list[NDArray[np.float32]] = []

    def add(self, facts: Facts, rows: Codes) -> None:
        self.rows.append(np.where(facts.values.empty(), np.int32(-1), rows))  # -1 is left out.
        self.values.add(facts.values)
        unweighted = np.full(len(rows), np.nan, np.float32)
        self.weights.append(unweighted if facts.weights is None else facts.weights)

    def table(self, name: str) -> pa.Table:
        texts, codes = self.values.finish()
        keys = np.concatenate(self.rows).astype(np.int64) << 32 | codes
        order = np.argsort(keys, kind="stable")[np.count_nonzero(keys < 0) :]
        keys, weights = keys[order], np.concatenate(self.weights)[order]
        if len(repeats := np.flatnonzero(keys[1:] == keys[:-1])):
            firsts = np.delete(np.arange(len(keys)), repeats + 1)
            keys, weights = keys[firsts], np.fmax.reduceat(weights, firsts)
        columns = [
            (keys >> 32).astype(np.int32),
            pa.DictionaryArray.from_arrays(np.zeros(len(keys), np.int32), [name]),
            pa.DictionaryArray.from_arrays(keys.astype(np.int32), texts),
            pa.array(weights, mask=np.isnan(weights)),
        ]
        return pa.table(columns, schema=_SCHEMA)


def write_descriptions(listing: Listing, items: pa.Array, folder: Path) -> None:
    fields: dict[str, _Gatherer] = defaultdict(_Gatherer)
    count, described, rows = 0, None, np.empty(0, np.int32)
    for facts in listing.facts:
        if facts.items is not described:  # A wide table's columns share their items.
            described, rows = facts.items, facts.items.rows_in(items)
        if (count := count + len(rows)) > MAX_FACTS:
            raise InputError(
                f"{listing.label} describes items in over {MAX_FACTS:,} cells, which is the "
                "limit. Keep the rows and columns that matter."
            )
        fields[facts.field].add(facts, rows)
    names = sorted(fields)
    schema = _SCHEMA.with_metadata({"kind": listing.kind, "fields": json.dumps(names)})
    with pq.ParquetWriter(folder / FILENAME, schema) as writer:
        for name in names:
            table = fields.pop(name).table(name)
            writer.write_table(table, row_group_size=max(1, len(table)))


class Descriptions:
    def __init__(self, folder: Path) -> None:
        self._file = pq.ParquetFile(folder / FILENAME)
        metadata = self._file.schema_arrow.metadata
        self.kind: str = metadata[b"kind"].decode()
        self.names: list[str] = json.loads(metadata[b"fields"])

    def fields(self, names: Iterable[str]) -> Iterator[tuple[str, Field]]:
        """Those of the named fields that say something about an item."""
        groups = {name: group for group, name in enumerate(self.names)}
        for name in names:
            if name in groups and self._file.metadata.row_group(groups[name]).num_rows:
                table = self._file.read_row_group(groups[name], ["item_row", "value", "weight"])
                rows, values, weights = (column.combine_chunks() for column in table.columns)
                weight = weights.to_numpy(zero_copy_only=False)
                yield name, Field(rows.to_numpy(), Cells.of(values), weight)
