"""What delimited text, a sheet and a Parquet file have in common: rows of text cells."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from firstrate.datasets.cells import Batch, Column, quoted
from firstrate.errors import InputError

HEAD_ROWS = 50
_BATCH_CELLS = 1 << 19

Row = tuple[int, list[str]]
"""A line's number and its cells, as padded as they were written."""


class Layout(NamedTuple):
    names: list[str]
    """The header's cells. Without a header, the columns are called 1, 2 and so on."""
    first_line: int
    """No data comes before this line."""
    has_header: bool
    roles: dict[str, int]
    """Which column is the user, the item and so on."""


class Table(ABC):
    label: str
    unit = "row"
    separator: str | None = None
    may_lack_header = True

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
        rows = [row for row in self.head if not _is_comment(row[1])] or self.head
        return next((row for row in rows if sum(map(bool, row[1])) > 1), rows[0])

    def place(self, line: int) -> str:
        return f"{self.label}, {self.unit} {line}"

    def batches(self, layout: Layout, columns: Sequence[int]) -> Iterator[Batch]:
        """The data in these columns. A row may be blank."""
        return self.batched(self.rows(), layout, columns)

    def batched(
        self, rows: Iterable[Row], layout: Layout, columns: Sequence[int]
    ) -> Iterator[Batch]:
        width = len(layout.names)
        fitted = (
            row if len(row[1]) == width else self.fitted(row, width) for row in data(rows, layout)
        )
        while some := list(islice(fitted, max(1, _BATCH_CELLS // width))):
            yield Batch(
                f"{self.label}, {self.unit}",
                np.array([line for line, _ in some]),
                [Column.of([cells[index] for _, cells in some]) for index in columns],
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
