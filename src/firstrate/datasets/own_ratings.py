"""People's own ratings or items: typed by hand, exported from a site, or many users' at once."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firstrate.arrays import Integers, Times
from firstrate.datasets.cleaning.times import UNCLEAR, Clock
from firstrate.datasets.formats.films import dated, year_in
from firstrate.datasets.reading import CONTEXT_ROLE, PLAIN_READING, Reading
from firstrate.datasets.tabular.cells import NO, YES, Batch, Cells, Vocabulary, number, quoted
from firstrate.datasets.tabular.opening import Opener
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row
from firstrate.datasets.tabular.roles import PERSONAL, find_layout, matching, named_roles
from firstrate.errors import InputError

MAX_ROWS = 20_000_000
_ROLES = ("user", "item", "title", "rating", "year")
_RATING = re.compile(r"\d\d?(\.\d+)?")


@dataclass(frozen=True)
class OwnRatings:
    label: str
    lines: Integers
    cells: dict[str, Cells]
    """The table's columns as typed, by role: `user`, `item`, `title`, `rating` or `year`."""
    times: Times | None
    times_problem: str
    names: dict[str, str]
    """The table's own name for each role's column."""
    unit: str = "line"
    encoding: str | None = None
    spare: tuple[str, ...] = ()
    """The columns of small numbers that have no role, in a table without ratings."""
    context: dict[str, Cells] = field(default_factory=dict)

    def place(self, row: int) -> str:
        return f"{self.label}, {self.unit} {self.lines[row]}"

    @property
    def roles(self) -> set[str]:
        return set(self.cells) - ({"title"} if self._is_by_title else set())

    @cached_property
    def rows(self) -> pd.DataFrame:
        """`user`, `item`, `title` and `rating` as text. A title has its year. A gap is empty."""
        rows = pd.DataFrame(dict.fromkeys(_ROLES, ""), pd.RangeIndex(len(self.lines)))
        for role, (texts, codes) in self.cells.items():
            spaced = [" ".join(text.split()) for text in texts.to_pylist()]
            rows[role] = pd.array(texts if role == "user" else spaced, "str").take(codes)
        if {"title", "year"} <= self.cells.keys():
            rows["title"] = pd.array(list(map(_with_year, rows["title"], rows["year"])), "str")
        if self._is_by_title:
            rows["item"], rows["title"] = rows["title"], ""
        return rows.drop(columns="year")

    @property
    def _is_by_title(self) -> bool:
        return "title" in self.names and self.names["title"] == self.names["item"]


def read_own_ratings(given: Path | Any, reading: Reading = PLAIN_READING) -> OwnRatings:
    """The rows of a file or data frame, in order. The caller checks items and ratings.

    Where the table has columns that `reading` names, they mean what they did in the data set.
    """
    if isinstance(given, Path) and not given.is_file():
        raise InputError(f"{given} does not exist. Write one `item, rating` a line into it.")
    opener = Opener(lambda sheet: {"item", "rating"} <= named_roles(sheet, PERSONAL, {}), "people")
    tables = opener.tables([given] if isinstance(given, Path) else given)
    if (table := next(tables, None)) is None:
        raise InputError(f"{given} holds no table. Write one `item, rating` a line into a file.")
    names: dict[str, str] = {}
    if layout := _layout(table, reading.columns):
        layout = layout._replace(mend=partial(_mended, table, layout))
        names = {role: layout.names[layout.roles[role]] for role in _ROLES if role in layout.roles}
        batches = reading.batches(table, layout, list(names))
    else:
        batches = iter([_plain_list(table)])
    lines, clock = [np.empty(0, np.int64)], Clock(reading.date_format, reading.date_order)
    columns = {role: Vocabulary() for role in reading.roles(layout, list(names) or ["item"])}
    for batch in (batch for batch in batches if len(batch.lines)):
        lines.append(np.asarray(batch.lines, np.int64))
        clock.add(batch)
        for column, cells in zip(columns.values(), batch.columns, strict=True):
            column.add(cells)
        if sum(map(len, lines)) > MAX_ROWS:
            raise InputError(f"{table.label} has over {MAX_ROWS:,} rows, the limit. Split it.")
    if next(tables, None):
        raise InputError(f"{given} holds several files. Unpack it, and give the one with ratings.")
    times, problem = None, ""
    if layout and "timestamp" in layout.roles and lines[1:]:
        times, problem = clock.finish()
        times = np.where(times == UNCLEAR, np.nan, times)
    spare = _spare(table, layout) if layout and "rating" not in columns else ()
    read = {role: column.finish() for role, column in columns.items()}
    context = {name: read.pop(CONTEXT_ROLE + name) for name in reading.context_in(layout)}
    return OwnRatings(
        table.label,
        np.concatenate(lines),
        read,
        times,
        problem,
        names,
        table.unit,
        table.text.encoding if table.text else None,
        tuple(name for name in spare if not matching(list(context), (), name)),
        context,
    )


def _with_year(title: str, year: str) -> str:
    """The year beside a title tells a film from its remake."""
    year = year.removesuffix(".0")
    return dated(title, year) if year.isdecimal() and not year_in(title) else title


def _could_rate(text: str) -> bool:
    value = number(text.strip())
    return (
        text.strip().lower() in YES | NO | {"y", "n"} if value is None else not 1880 < value < 2100
    )


def _layout(table: RawTable, known_names: Mapping[str, str]) -> Layout | None:
    """None for a plain list, whose lines are whole titles with all their commas."""
    if not table.head:
        return None
    # A position counts in the data set's own files alone.
    known_names = {role: name for role, name in known_names.items() if not name.isdecimal()}
    present = named_roles(table, PERSONAL, known_names)
    chosen = {role: name for role, name in known_names.items() if role in present}
    roles, (line, cells) = named_roles(table, PERSONAL, chosen), table.first_row()
    one_column = table.text and table.separator and (table.separator == " " or len(cells) == 1)
    is_header = "item" in roles and not any(map(_could_rate, cells)) and not one_column
    if is_header or {"item", "rating"} <= roles or not table.may_lack_header:
        return find_layout(table, PERSONAL, ("item",), required=1, columns=chosen or None)
    if "rating" in roles and not any(map(_could_rate, cells)):
        raise InputError(
            f"{table.place(line)}: the header {quoted(', '.join(cells))} does not name the item. "
            "Write `item, rating`."
        )
    filled = [[cell for cell in row if cell] for _, row in table.head]
    # A title may end in a number too, so after a mere space every line must have one.
    if table.separator == " ":
        is_rated = all(row[1:] and _could_rate(row[-1]) for row in filled if row[0][0] != "#")
    else:
        is_rated = any(_could_rate(cell) for _, row in table.head for cell in row[1:])
    if not is_rated:
        return None
    # A heading above the first rating is skipped, unless it looks like a rating itself.
    slips = [at for at, row in table.head if at < line and re.search(r"\W\d\d?$", row[0])]
    return Layout(["1", "2"], min([line, *slips]), False, {"item": 0, "rating": 1})


def _plain_list(table: RawTable) -> Batch:
    if table.text:
        lines = {at: text.strip().rstrip(",;") for at, text in table.text.lines()}
        lines = {
            at: next(csv.reader([text]))[0] if text[:1] == text[-1:] == '"' else text
            for at, text in lines.items()
        }
    else:
        lines = {at: "".join(cells).strip() for at, cells in table.rows()}
    listed = [(at, text) for at, text in lines.items() if text and not text.startswith("# ")]
    is_headed = listed and matching([listed[0][1]], PERSONAL["item"]) and "(" not in listed[0][1]
    numbers, items = [[entry[part] for entry in listed[bool(is_headed) :]] for part in (0, 1)]
    return Batch(table.label, np.array(numbers, np.int64), [Cells.of(list(map(str, items)))])


def _spare(table: RawTable, layout: Layout) -> tuple[str, ...]:
    rows = [row for line, row in table.head if line >= layout.first_line]
    found = []
    for column, name in enumerate(layout.names):
        cells = [row[column] for row in rows if row[column:] and row[column]]
        if name and column not in layout.roles.values() and cells and all(map(_could_rate, cells)):
            found.append(name)
    return tuple(found)


def _mended(table: RawTable, layout: Layout, row: Row) -> Row:
    """A row with more cells than columns may hold a title with the separator in it."""
    (line, cells), width = row, len(layout.names)
    item, rating = (
        layout.roles.get("title", layout.roles["item"]),
        layout.roles.get("rating", width),
    )
    while len(cells) > width and not cells[-1].strip():
        cells = cells[:-1]
    if len(cells) == 1 and rating < width:
        raise InputError(
            f"{table.place(line)}: {quoted(cells[0].strip())} has no rating after it. Write "
            "`item, rating`, with the same separator on every line."
        )
    if (surplus := len(cells) - width) > 0 and table.separator:
        pieces = cells[item : item + surplus + 1]
        doubtful = pieces[1:] if item < rating else pieces[:-1]
        if table.separator != " " and any(_RATING.fullmatch(piece.strip()) for piece in doubtful):
            raise InputError(
                f"{table.place(line)}: {quoted(table.separator.join(cells))} can be read in two "
                "ways. Write `item, rating` with a decimal point, and put double quotes around "
                "a title that holds the separator."
            )
        cells = [*cells[:item], table.separator.join(pieces), *cells[item + surplus + 1 :]]
    return table.fitted((line, cells), width)
