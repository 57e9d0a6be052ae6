"""Reading the blocks of delimited text in which each line is one full row of data."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firstrate.datasets.cells import Batch, Column
from firstrate.datasets.tables import Layout
from firstrate.datasets.text import Block

if TYPE_CHECKING:
    from firstrate.datasets.short_cells import Run

# Below this, loading compiled code takes longer than it saves.
COMPILED_FROM_LINE = 1_000_000
RUN_ROWS = 1 << 22
_TEXT = pa.dictionary(pa.int32(), pa.string())
_COMMENT = re.compile(rb'^[ \t"]*#', re.MULTILINE)


class RegularReader:
    """Holds the rows that it has read until `batches` hands them on."""

    def __init__(
        self, where: str, delimiter: str, quoting: bool, layout: Layout, columns: Sequence[int]
    ) -> None:
        self._where, self._delimiter, self._quoting = where, delimiter, quoting
        self._layout, self._columns = layout, columns
        self._ready: list[Batch] = []
        self._run: Run | None = None
        self._run_line = 0

    def read(self, block: Block) -> bool:
        """Take in the block, if it is regular."""
        if block.first_line >= self._layout.first_line and not self._needs_care(block.data):
            if self._extend_run(block):
                return True
            self.end_run()
            return self._parse(block)
        self.end_run()
        return False

    def batches(self) -> Iterator[Batch]:
        ready, self._ready = self._ready, []
        for batch in ready:
            yield self._without_headers(batch)

    def end_run(self) -> None:
        if self._run and self._run.rows:
            lines = range(self._run_line, self._run_line + self._run.rows)
            self._ready.append(Batch(self._where, lines, self._run.columns()))
        self._run = None

    def _needs_care(self, data: bytes) -> bool:
        """Whether there may be comments, or padding that only `csv` reads rightly."""
        # Looking for one byte first is many times faster than looking for more.
        if b"#" in data and _COMMENT.search(data):
            return True
        if self._delimiter == " " and (b"  " in data or b"\n " in data or data.startswith(b" ")):
            return True
        return self._quoting and b'"' in data and b' "' in data

    def _extend_run(self, block: Block) -> bool:
        if block.first_line < COMPILED_FROM_LINE or b'"' in block.data:
            return False
        from firstrate.datasets.short_cells import Run

        if self._run is None or self._run.rows + block.line_count > self._run.capacity:
            self.end_run()
            capacity = max(RUN_ROWS, block.line_count)
            self._run = Run(self._delimiter, len(self._layout.names), self._columns, capacity)
            self._run_line = block.first_line
        return self._run.add(block.data, block.line_count)

    def _parse(self, block: Block) -> bool:
        names = [str(index) for index in range(len(self._layout.names))]
        # A quote that the last line leaves open swallows this row, so the count shows it.
        sentinel = (self._delimiter.join("." * len(names)) + "\n").encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block.data + sentinel),
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    use_threads=False,
                    block_size=len(block.data) + len(sentinel),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._delimiter, quote_char=self._quoting and '"'
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, _TEXT),
                    include_columns=[names[index] for index in self._columns],
                ),
            )
        except pa.ArrowInvalid:
            return False
        if table.num_rows != block.line_count + 1:
            return False
        columns = [_without_last(column.combine_chunks()) for column in table.columns]
        lines = range(block.first_line, block.first_line + block.line_count)
        self._ready.append(Batch(self._where, lines, columns))
        return True

    def _without_headers(self, batch: Batch) -> Batch:
        """Files that were joined end to end repeat their header."""
        if not self._layout.has_header:
            return batch
        is_header = True
        for index, column in reversed(list(zip(self._columns, batch.columns, strict=True))):
            is_name = pc.equal(column.texts, self._layout.names[index])
            if not is_name.true_count:
                return batch
            is_header &= is_name.to_numpy(zero_copy_only=False)[column.codes]
        return batch.take(~np.asarray(is_header))


def _without_last(values: pa.DictionaryArray) -> Column:
    texts, codes = Column.of(values)
    # Texts are in order of first appearance, so one that only the last row has comes last.
    return Column(texts[: int(codes[:-1].max()) + 1], codes[:-1])
