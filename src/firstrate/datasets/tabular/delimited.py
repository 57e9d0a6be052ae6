"""Delimited text. `csv` defines how it is read, and Arrow reads the blocks that are regular."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.datasets.tabular.decoding import MAX_LINE_BYTES, Block, TextFile
from firstrate.datasets.tabular.raw_table import HEAD_ROWS, Layout, RawTable, Row
from firstrate.errors import InputError

# The parsers take one character only, so this one stands in for a longer separator.
_STAND_IN = "\x1f"
_SEPARATORS = "\t;,|"
# The library takes the bars of a cell such as Comedy|Drama|War for the separator.
_LIST_CELL = re.compile(r"(?<=[\t;,])[^\W\d][\w'-]*(\|[^\W\d][\w'-]*)+")
_COMMENT = re.compile(rb'^[ \t"]*#', re.MULTILINE)
_TEXT = pa.dictionary(pa.int32(), pa.string())


def _dialect(lines: list[str], separators: list[str]) -> Any:
    from clevercsv import Detector  # Slow to load, and most files do without.

    sample = "\n".join(line.strip()[:2000] for line in lines)
    return Detector().detect(_LIST_CELL.sub("list", sample), delimiters=separators)


class Delimited(RawTable):
    unit = "line"
    text: TextFile
    separator: str

    def __init__(self, text: TextFile, separator: str | None = None) -> None:
        self.text, self.label = text, text.label
        lines = (line for block in text.peek() for _, line in block.lines())
        self._sample = [line for line in islice(lines, HEAD_ROWS) if not line.startswith("# ")]
        self.separator = {"\\t": "\t", "tab": "\t"}.get(separator or "", separator) or self._sniff()
        self._delimiter = self.separator if len(self.separator.encode()) == 1 else _STAND_IN
        if self._delimiter in '"\r\n':
            raise InputError(f"separator: {self.separator!r} cannot separate cells. Remove it.")
        self._quote = None if self.separator == "::" else '"'
        if self._sample and all(
            re.search(rf"(^|{re.escape(self.separator)})'", it) for it in self._sample
        ):
            self._quote = getattr(_dialect(self._sample, [self.separator]), "quotechar", "") or '"'
        self._escape: str | None = None

    def _sniff(self) -> str:
        doubled = [line.count("::") for line in self._sample]
        if all(doubled) or median(doubled) > 1:
            return "::"  # The library knows separators of one character only.
        joined = "".join(line.strip() for line in self._sample)
        present = [mark for mark in _SEPARATORS if mark in joined] or [" "]
        found = len(present) > 1 and _dialect(self._sample, present)
        return (found and found.delimiter) or present[0]

    def _prepared(self, blocks: Iterator[Block]) -> Iterator[Block]:
        """Settles the escape character on the way, as the first may come anywhere."""
        mark = f"\\{self._quote}"
        for block in blocks:
            if self._escape is None and b"\\" in block.data and mark.encode() in block.data:
                telling = islice((line for _, line in block.lines() if mark in line), HEAD_ROWS)
                found = _dialect([*self._sample[:5], *telling], [self.separator])
                self._escape = "\\" if found and found.escapechar == "\\" else ""
            if self._delimiter == self.separator:
                yield block
            else:
                data = block.data.replace(self.separator.encode(), _STAND_IN.encode())
                yield block._replace(data=data)

    def rows(self) -> Iterator[Row]:
        blocks = self._prepared(self.text.peek())
        for block in blocks:
            yield from self._split(block, blocks)

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        blocks = self._prepared(self.text.blocks())
        for block in blocks:
            if batch := self._regular(block, layout, columns, time):
                yield _without_headers(batch, [layout.names[index] for index in columns], layout)
            else:
                yield from self.batched(self._split(block, blocks), layout, columns, time)

    def _regular(
        self, block: Block, layout: Layout, columns: Sequence[int], time: int | None
    ) -> Batch | None:
        """The block's rows, if each line is one full row of data."""
        *_, data = block.data.split(b"\n", max(0, layout.first_line - block.first_line))
        lines = range(max(layout.first_line, block.first_line), block.first_line + block.line_count)
        if not lines or self._needs_care(data):
            return None
        names = [str(index) for index in range(len(layout.names))]
        wanted = [names[index] for index in [*columns, time] if index is not None]
        # A quote that the last line leaves open swallows this row, so the count shows it.
        data += (self._delimiter.join("." * len(names)) + "\n").encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=len(data)
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._delimiter,
                    quote_char=self._quote or False,
                    escape_char=self._escape or False,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, _TEXT) | {str(time): pa.string()},
                    include_columns=wanted,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != len(lines) + 1:
            return None
        arrays = [column.combine_chunks()[:-1] for column in table.columns]
        times = None if time is None else arrays.pop()
        # Texts are in order of first appearance, so one that only the last row has comes last.
        cells = [Cells(texts[: codes.max() + 1], codes) for texts, codes in map(Cells.of, arrays)]
        return Batch(f"{self.label}, {self.unit}", lines, cells, times)

    def _needs_care(self, data: bytes) -> bool:
        """Whether there may be comments, or padding that only `csv` reads rightly."""
        # Looking for one byte first is many times faster than looking for more.
        if b"#" in data and _COMMENT.search(data):
            return True
        if self._delimiter == " " and (b"  " in data or b"\n " in data or data.startswith(b" ")):
            return True
        quote = (self._quote or "\0").encode()
        starts = (b"\n", self._delimiter.encode(), b" ")
        return quote in data and any(start + b" " + quote in b"\n" + data for start in starts)

    def _split(self, block: Block, following: Iterator[Block]) -> Iterator[Row]:
        """The block's rows, and the following blocks' too while a quoted cell runs on."""
        line, end = block.first_line, block.first_line + block.line_count
        record: list[str] = []

        def lines() -> Iterator[str]:
            nonlocal end
            current: Block | None = block
            while current:
                end = current.first_line + current.line_count
                for one in io.StringIO(current.data.decode()):
                    record.append(one)
                    yield one
                current = next(following, None)

        csv.field_size_limit(MAX_LINE_BYTES)
        try:
            for cells in self._reader(lines(), strict=False):
                if len(record) > 1:  # A stray quote must not swallow the rows below it.
                    next(self._reader(iter(record), strict=True))
                yield line, cells
                line += len(record)
                record.clear()
                if line == end:
                    return
        except csv.Error as error:
            raise InputError(
                f'{self.place(line)}: a cell opens with " and is not closed. Close it, and write '
                'a quote inside a quoted cell as "".'
            ) from error

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self._delimiter,
            quotechar=self._quote,
            escapechar=self._escape or None,
            quoting=csv.QUOTE_MINIMAL if self._quote else csv.QUOTE_NONE,
            skipinitialspace=bool(self._quote) and self._delimiter != "\t",
            strict=strict,
        )


def _without_headers(batch: Batch, names: list[str], layout: Layout) -> Batch:
    """Files that were joined end to end repeat their header."""
    if not layout.has_header:
        return batch
    same = [
        one.where(pc.equal(one.texts, name)) for one, name in zip(batch.columns, names, strict=True)
    ]
    return batch.take(~np.all(same, axis=0))
