"""What text, a sheet, a Parquet file and a data frame have in common: rows of text cells."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.datasets.tabular.decoding import TextFile
from firstrate.errors import InputError

HEAD_ROWS = 50
_BATCH_CELLS = 1 << 19
_BYTES_OF_TEXT = re.compile(rb"(?! )[ -~]*(?<! )")

Row = tuple[int, list[str]]
"""A line's number and its cells, as padded as they were written."""


def cell_text(value: Any) -> str:
    """A value as a text file would hold it. A record's fields are left out.

    >>> [cell_text(value) for value in (7.0, None, ["a", None, ["b"]], {"a": 1})]
    ['7', '', 'a|b', '']
    """
    if value is None or isinstance(value, dict):
        return ""
    if isinstance(value, float | np.floating):
        return str(int(value)) if value.is_integer() and abs(float(value)) < 2**53 else str(value)
    if isinstance(value, list | tuple | np.ndarray):
        return "|".join(filter(None, map(cell_text, value)))
    if isinstance(value, bytes):
        # Cells lose their padding, which must not make two binary ids one.
        return value.decode() if _BYTES_OF_TEXT.fullmatch(value) else value.hex()
    if isinstance(value, pa.Scalar):
        return cell_text(value.as_py())
    # A spreadsheet's error has its text, such as #DIV/0!, as its value.
    text = value.isoformat() if isinstance(value, date) else str(getattr(value, "value", value))
    return text.encode(errors="replace").decode()


class Layout(NamedTuple):
    names: list[str]
    """The header's cells. Without a header, the columns are called 1, 2 and so on."""
    first_line: int
    """No data comes before this line."""
    has_header: bool
    roles: dict[str, int]
    """Which column is the user, the item and so on."""
    mend: Callable[[Row], Row] | None = None
    """Deals with a row that has too many or too few cells, in place of `RawTable.fitted`."""


class RawTable(ABC):
    label: str
    unit = "row"
    separator: str | None = None
    text: TextFile | None = None
    may_lack_header = True
    settings: tuple[str, ...] = ()
    """The data set's keys that apply to this kind of file."""
    nested: Collection[str] = ()
    """The columns that are fields of records, such as `items.item_id`."""
    lists: Collection[str] = ()
    """The columns that hold lists. In `rows`, bars part their values."""
    folders: Collection[str] = ()
    """The columns that come from the names of folders."""

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Every row, from the top of the file."""

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not blank, without padding."""
        rows = ((line, [cell.strip() for cell in cells]) for line, cells in self.rows())
        return list(islice((row for row in rows if any(row[1])), HEAD_ROWS))

    def first_row(self) -> Row:
        """The first row that is no heading or comment."""
        if not self.head:
            raise InputError(f"{self.label} is empty. Check that it is the right file.")
        if not self.may_lack_header:
            return self.head[0]
        rows = [row for row in self.head if not _is_comment(row[1])] or self.head
        return next((row for row in rows if sum(map(bool, row[1])) > 1), rows[0])

    @property
    def name(self) -> str:
        """The label without folders, which differ between machines."""
        return re.sub(r"(^|(?<= in ))(?!.* in )[^']*/", "", self.label)

    def notes(self) -> list[str]:
        """What the user should check, once every row has been read."""
        return []

    def place(self, line: int) -> str:
        return f"{self.label}, {self.unit} {line}" if line else self.label

    def described(self, layout: Layout, roles: Iterable[tuple[str, int]]) -> dict[str, Any]:
        """For the data card: which column was taken as what, with its first values."""
        rows = [cells for _, cells in data(self.head, layout) if len(cells) >= len(layout.names)]

        def first_values(index: int) -> list[str]:
            texts = [row[index] for row in rows]
            if layout.names[index] in self.lists:
                texts = "|".join(texts).split("|")
            return [text[:40] for text in dict.fromkeys(texts) if text][:3]

        columns = [
            {"role": role, "column": layout.names[index], "first": first_values(index)}
            for role, index in roles
        ]
        return {
            "file": self.name,
            "encoding": self.text and self.text.encoding,
            "has_header": layout.has_header,
            "columns": columns,
        }

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        """The data in these columns, and in the column of times. A row may be blank."""
        return self.batched(self.rows(), layout, columns, time)

    def batched(
        self, rows: Iterable[Row], layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        width = len(layout.names)
        mend = layout.mend or partial(self.fitted, width=width)
        fitted = (row if len(row[1]) == width else mend(row) for row in data(rows, layout))
        while some := list(islice(fitted, max(1, _BATCH_CELLS // width))):
            yield Batch(
                f"{self.label}, {self.unit}",
                np.array([line for line, _ in some]),
                [Cells.of([cells[index] for _, cells in some]) for index in columns],
                None if time is None else pa.array([cells[time] for _, cells in some]),
            )

    def fitted(self, row: Row, width: int) -> Row:
        line, cells = row
        if surplus := "".join(cells[width:]).strip():
            raise InputError(
                f"{self.place(line)}: there are {len(cells)} cells for {width} columns, so "
                f"{quoted(surplus)} is left over. Put double quotes around a cell that holds the "
                "separator, or set `separator` if it was misjudged."
            )
        return line, (cells + [""] * width)[:width]


def data(rows: Iterable[Row], layout: Layout) -> Iterator[Row]:
    """The rows that are not above the data, blank, a comment or the header over again."""
    names = layout.names
    for row in rows:
        line, cells = row
        if line < layout.first_line or not "".join(cells).strip():
            continue
        first = cells[0].strip()
        if first.startswith("#") and _is_comment(cells):
            continue
        if layout.has_header and first == names[0] and [cell.strip() for cell in cells] == names:
            continue
        yield row


def _is_comment(cells: list[str]) -> bool:
    """An id such as #12 starts no comment."""
    first = cells[0].strip()
    return first.startswith("# ") or (first.startswith("#") and not "".join(cells[1:]).strip())
