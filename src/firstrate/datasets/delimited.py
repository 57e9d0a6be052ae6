"""Delimited text. Arrow reads each block that is plainly regular, and `csv` reads the others."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firstrate.datasets import text
from firstrate.datasets.archives import Stream
from firstrate.datasets.cells import Batch, Column
from firstrate.datasets.tables import HEAD_ROWS, Layout, Row, Table
from firstrate.errors import InputError

# Both parsers take one character only, so this one stands in for a longer separator.
_STAND_IN = "\x1f"
_TEXT = pa.dictionary(pa.int32(), pa.string())


class Delimited(Table):
    unit = "line"
    separator: str

    def __init__(
        self,
        label: str,
        opener: Callable[[], AbstractContextManager[Stream]],
        separator: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.label, self._opener, self._encoding = label, opener, encoding
        self.separator = {"\\t": "\t", "tab": "\t"}.get(separator or "", separator) or self._sniff()
        self._delimiter = self.separator if len(self.separator.encode()) == 1 else _STAND_IN
        if self._delimiter in '"\r\n':
            raise InputError(f"separator: {self.separator!r} cannot separate cells. Remove it.")
        self._quoting = self.separator != "::"

    def _sniff(self) -> str:
        with self._opener() as stream:
            lines = islice(text.lines(stream, self.label, self._encoding), HEAD_ROWS)
            sample = "\n".join(line[:2000] for _, line in lines if not line.startswith("# "))
        sample = sample.replace("::", _STAND_IN)
        # Bars and spaces are common inside cells, so they compete only where they must.
        candidates = [mark for mark in (",", ";", "\t", _STAND_IN, "|") if mark in sample] or [" "]
        if len(candidates) > 1:
            from clevercsv import Detector  # Slow to load, and most files do without.

            dialect = Detector().detect(sample, delimiters=candidates)
            if dialect is None or not dialect.delimiter:
                raise InputError(f"{self.label}: the separator is unclear. Set `separator`.")
            candidates = [dialect.delimiter]
        return candidates[0].replace(_STAND_IN, "::")

    def _blocks(self) -> Iterator[text.Block]:
        with self._opener() as stream:
            for block in text.blocks(stream, self.label, self._encoding):
                if self._delimiter == self.separator:
                    yield block
                else:
                    data = block.data.replace(self.separator.encode(), _STAND_IN.encode())
                    yield block._replace(data=data)

    def rows(self) -> Iterator[Row]:
        blocks = self._blocks()
        for block in blocks:
            yield from self._split(block, blocks)

    def batches(self, layout: Layout, columns: Sequence[int]) -> Iterator[Batch]:
        blocks = self._blocks()
        for block in blocks:
            if batches := self._parse_regular(block, layout, columns):
                yield from batches
            else:
                yield from self.batched(self._split(block, blocks), layout, columns)

    def _split(self, block: text.Block, following: Iterator[text.Block]) -> Iterator[Row]:
        """The block's rows, and the following blocks' too while a quoted cell runs on."""
        line, end = block.first_line, block.first_line + block.line_count
        record: list[str] = []

        def lines() -> Iterator[str]:
            nonlocal end
            current: text.Block | None = block
            while current:
                end = current.first_line + current.line_count
                for one in io.StringIO(current.data.decode()):
                    record.append(one)
                    yield one
                current = next(following, None)

        csv.field_size_limit(text.MAX_LINE_BYTES)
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
            quoting=csv.QUOTE_MINIMAL if self._quoting else csv.QUOTE_NONE,
            skipinitialspace=self._quoting and self._delimiter != "\t",
            strict=strict,
        )

    def _parse_regular(
        self, block: text.Block, layout: Layout, columns: Sequence[int]
    ) -> list[Batch] | None:
        """The block by Arrow, if each of its lines is one full row of data."""
        if block.first_line < layout.first_line or self._needs_care(block.data):
            return None
        names = [str(index) for index in range(len(layout.names))]
        threads = pa.cpu_count()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block.data),
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    use_threads=threads > 1,
                    block_size=len(block.data) // threads + 1024,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._delimiter, quote_char=self._quoting and '"'
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, _TEXT),
                    include_columns=[names[index] for index in columns],
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != block.line_count:
            return None
        batches, line = [], block.first_line
        for part in table.to_batches():
            parsed = [Column.of(column) for column in part.columns]
            name = layout.names[columns[-1]]
            if layout.has_header and pc.index(parsed[-1].texts, name).as_py() >= 0:
                return None
            lines = range(line, line + len(part))
            batches.append(Batch(f"{self.label}, {self.unit}", lines, parsed))
            line += len(part)
        return batches

    def _needs_care(self, data: bytes) -> bool:
        """Whether there may be comments, padding that Arrow misreads, or a quote left open."""
        # Looking for one byte first is many times faster than looking for two.
        if b"#" in data and (data.startswith(b"#") or b"\n#" in data or b'"#' in data):
            return True
        if self._delimiter == " " and (b"  " in data or b"\n " in data or data.startswith(b" ")):
            return True
        if not (self._quoting and b'"' in data):
            return False
        last_line = data[data.rfind(b"\n", 0, -1) + 1 :].decode()
        cells = next(self._reader(iter([last_line]), strict=False))
        return b' "' in data or "\n" in "".join(cells)
