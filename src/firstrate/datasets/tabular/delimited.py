"""Delimited text, parsed by Arrow a block at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.datasets.tabular.decoding import MAX_LINE_BYTES, Block, TextFile
from firstrate.datasets.tabular.dialect import dialect_of
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row
from firstrate.datasets.tabular.stray_quotes import holds_rows, with_strays_quoted
from firstrate.datasets.tabular.threads import map_ahead
from firstrate.errors import InputError

# Arrow takes one character only, so this one stands in for a longer separator.
_STAND_IN = "\x1f"
_COMMENT = re.compile(rb'^[ \t"]*#', re.MULTILINE)
_TEXT = pa.dictionary(pa.int32(), pa.string())


class Delimited(RawTable):
    unit = "line"
    text: TextFile
    separator: str
    settings = ("separator", "encoding")

    def __init__(self, text: TextFile, separator: str | None = None) -> None:
        self.text, self.label = text, text.label
        self.separator, self._quote, self._escape = dialect_of(text, separator)
        self._delimiter = self.separator if len(self.separator.encode()) == 1 else _STAND_IN
        self._doubtful_spans: dict[int, int] = {}
        between, quote = re.escape(self._delimiter), self._quote or "\0"
        inside = rf"[^{quote}\\]|\\[\s\S]" if self._escape else f"[^{quote}]"
        self._opened = opened = f"{quote}(?:{inside}|{quote}{quote})*+"
        # Group 1 is what stays, so that nothing inside a quoted cell is taken for padding.
        padding = rf"(?<![^\n{between}]) *({opened}{quote}?)"
        if self._delimiter == " ":
            padding += r"|(?<![^\n ]) +"
        self._padding = re.compile(padding.encode())
        self._closed_cell = re.compile(
            rf"(?<![^{between}]){opened}{quote}(?![^{between}])".encode()
        )

    def notes(self) -> list[str]:
        if not (spans := self._doubtful_spans):
            return []
        line = max(spans, key=spans.__getitem__)
        return [
            f"In {self.name}, a quoted cell runs from line {line} to {line + spans[line] - 1}, "
            'over lines that could be rows. If they are, remove the stray ".'
        ]

    def rows(self) -> Iterator[Row]:
        blocks = self.text.peek()
        for block in blocks:
            yield from self._rows(block, blocks)

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        parsed = map_ahead(
            lambda block: (block, self._regular(block, layout, columns, time)), self.text.blocks()
        )
        for block, batch in parsed:
            if batch:
                yield batch
            else:
                rows = self._rows(block, (following for following, _ in parsed))
                yield from self.batched(rows, layout, columns, time)

    def _regular(
        self, block: Block, layout: Layout, columns: Sequence[int], time: int | None
    ) -> Batch | None:
        """The block's columns, if each line is one full row of data."""
        *_, data = block.data.split(b"\n", max(0, layout.first_line - block.first_line))
        lines = range(max(layout.first_line, block.first_line), block.first_line + block.line_count)
        # Looking for one byte first is many times faster than looking for more.
        if not lines or (b"#" in data and _COMMENT.search(data)):
            return None
        width = len(layout.names)
        kinds = dict.fromkeys(columns, _TEXT) | ({} if time is None else {time: pa.string()})
        table, other_rows = self._parse(self._plain(data) + self._last_row(width), width, kinds)
        if other_rows or table.num_rows != len(lines) + 1:
            return None
        arrays = {index: table[str(index)].combine_chunks()[:-1] for index in kinds}
        found = (Cells.of(arrays[index]) for index in columns)
        # Texts are in order of first appearance, so one that only the last row has comes last.
        cells = [Cells(texts[: codes.max() + 1], codes) for texts, codes in found]
        batch = Batch(f"{self.label}, line", lines, cells, None if time is None else arrays[time])
        return _without_headers(batch, [layout.names[index] for index in columns], layout)

    def _rows(self, block: Block, following: Iterator[Block]) -> Iterator[Row]:
        """The block's rows, and the following blocks' too while a quoted cell runs on."""
        line, rest, is_end = block.first_line, block.data, False
        while rest:
            data = self._plain(rest, is_end)
            *records, last = self._records(data + self._last_row(1))
            lines, done = data.split(b"\n"), 0
            for cells in records:
                span = 1 + sum(cell.count("\n") for cell in cells)
                if span > 1:
                    self._check_record(line + done, lines[done : done + span], len(cells))
                yield line + done, cells
                done += span
            if last == ["."]:
                return
            line, rest = line + done, b"\n".join(lines[done:])
            if is_end:
                raise self._unclosed(line)
            more = next(following, None) if len(rest) <= MAX_LINE_BYTES else None
            rest, is_end = rest + (more.data if more else b""), more is None

    def _check_record(self, line: int, lines: list[bytes], width: int) -> None:
        """A record may run over several lines, but not because of a stray quote."""
        separator = self._delimiter.encode()
        first, *others = (one.count(separator) + 1 for one in lines)
        is_open = b"\n" in self._closed_cell.sub(b"", b"\n".join(lines))
        if is_open or (first >= width and holds_rows(lines, separator)):
            raise self._unclosed(line)
        if sum(count > 1 for count in others[:-1]) > len(others) / 2:
            self._doubtful_spans[line] = len(lines)

    def _records(self, data: bytes) -> list[list[str]]:
        """The cells of each row, however many it has."""
        table, other_rows = self._parse(data, 1)
        by_width = defaultdict(list)
        for row in other_rows:
            by_width[row.actual_columns].append(row)
        found = {}
        for width, rows in by_width.items():
            alike, _ = self._parse("\n".join(row.text for row in rows).encode(), width)
            for row, *cells in zip(rows, *alike.to_pydict().values(), strict=True):
                found[row.number] = cells
        single_cells = iter(table["0"].to_pylist())
        numbers = range(1, table.num_rows + len(found) + 1)
        return [found.get(number) or [next(single_cells)] for number in numbers]

    def _parse(
        self, data: bytes, width: int, kinds: dict[int, pa.DataType] | None = None
    ) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
        """The rows that have `width` cells, in the columns of `kinds`, and the other rows."""
        names = [str(index) for index in range(width)]
        types = {str(index): kind for index, kind in (kinds or {}).items()}
        other_rows: list[pyarrow.csv.InvalidRow] = []

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            other_rows.append(row)
            return "skip"

        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data)),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter,
                quote_char=self._quote or False,
                escape_char=self._escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=types or dict.fromkeys(names, pa.string()),
                include_columns=list(types),
            ),
        )
        return table, other_rows

    def _plain(self, data: bytes, is_end: bool = False) -> bytes:
        """With Arrow's one-character separator, and no padding or quote that would mislead it."""
        if self._delimiter == "\t":
            return with_strays_quoted(data, self._quote, self._opened, is_end)
        if self._delimiter != self.separator:
            data = data.replace(self.separator.encode(), _STAND_IN.encode())
        if self._delimiter == " ":
            is_padded = b"  " in data or b"\n " in b"\n" + data
        else:
            quote = self._quote.encode() or b"\0"
            is_padded = quote in data and b" " + quote in data
        return self._padding.sub(rb"\1", data) if is_padded else data

    def _last_row(self, width: int) -> bytes:
        """A row to add at the end. A quote that is left open swallows it, and so shows."""
        return (self._delimiter.join("." * width) + "\n").encode()

    def _unclosed(self, line: int) -> InputError:
        return InputError(
            f'{self.place(line)}: a cell opens with " and is not closed, so it would swallow '
            'the rows below. Close it, and write a quote inside a quoted cell as "".'
        )


def _without_headers(batch: Batch, names: list[str], layout: Layout) -> Batch:
    """Files that were joined end to end repeat their header."""
    if not layout.has_header:
        return batch
    same = [
        one.where(pc.equal(one.texts, name)) for one, name in zip(batch.columns, names, strict=True)
    ]
    return batch.take(~np.all(same, axis=0))
