"""Delimited text. `csv` defines how it is read, and regular blocks take faster paths."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from statistics import median

from firstrate.datasets import text
from firstrate.datasets.archives import Stream
from firstrate.datasets.cells import Batch
from firstrate.datasets.regular import RegularReader
from firstrate.datasets.tables import HEAD_ROWS, Layout, Row, Table
from firstrate.errors import InputError

# The parsers take one character only, so this one stands in for a longer separator.
_STAND_IN = "\x1f"
_SEPARATORS = "\t;,|"
# The library takes the bars of a cell such as Comedy|Drama|War for the separator.
_LIST_CELL = re.compile(r"(?<=[\t;,])[^\W\d][\w'-]*(\|[^\W\d][\w'-]*)+")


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
            sample = [line.strip()[:2000] for _, line in lines if not line.startswith("# ")]
        doubled = [line.count("::") for line in sample]
        if all(doubled) or median(doubled) > 1:
            return "::"  # The library knows separators of one character only.
        joined = "\n".join(sample)
        present = [mark for mark in _SEPARATORS if mark in joined] or [" "]
        if len(present) == 1:
            return present[0]
        from clevercsv import Detector  # Slow to load, and most files do without.

        dialect = Detector().detect(_LIST_CELL.sub("list", joined), delimiters=present)
        return (dialect and dialect.delimiter) or present[0]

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
        where = f"{self.label}, {self.unit}"
        regular = RegularReader(where, self._delimiter, self._quoting, layout, columns)
        blocks = self._blocks()
        for block in blocks:
            is_regular = regular.read(block)
            yield from regular.batches()
            if not is_regular:
                yield from self.batched(self._split(block, blocks), layout, columns)
        regular.end_run()
        yield from regular.batches()

    def _split(self, block: text.Block, following: Iterator[text.Block]) -> Iterator[Row]:
        """The block's rows, and the following blocks' too while a quoted cell runs on."""
        if block.data.isspace():
            return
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
