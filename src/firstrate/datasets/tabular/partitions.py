"""Columns that a table's folders name, as in Hive's `date=2024-01-31/part-0.parquet`."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row


class Partition(RawTable):
    """A table with further columns, each of which has one value."""

    def __init__(self, table: RawTable, header: Row, values: dict[str, str]) -> None:
        self._table, (self._header_line, self._names) = table, header
        self._values = {name: value for name, value in values.items() if name not in self._names}
        self.label, self.unit, self.text = table.label, table.unit, table.text
        self.separator, self.may_lack_header = table.separator, table.may_lack_header
        self.nested, self.lists, self.folders = table.nested, table.lists, self._values.keys()

    def notes(self) -> list[str]:
        return self._table.notes()

    def rows(self) -> Iterator[Row]:
        width = len(self._names)
        for line, cells in self._table.rows():
            if line >= self._header_line and "".join(cells).strip():
                added = self._values.keys() if line == self._header_line else self._values.values()
                yield line, [*(cells + [""] * width)[:width], *added]

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        width = len(self._names)
        values = dict(enumerate(self._values.values(), width))
        own = [index for index in columns if index < width] or [0]
        own_layout = layout._replace(names=self._names)
        for batch in self._table.batches(own_layout, own, None if time in values else time):
            codes = np.zeros(len(batch.lines), np.int32)
            cells = {index: Cells(pa.array([value]), codes) for index, value in values.items()}
            cells |= zip(own, batch.columns, strict=True)
            times = cells[time].cells() if time in values else batch.times
            yield batch._replace(columns=[cells[index] for index in columns], times=times)
