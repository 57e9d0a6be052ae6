"""People's own ratings or items: typed by hand, exported from a site, or many users' at once."""

import csv
import re
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firstrate.datasets.cleaning.times import UNCLEAR, Clock
from firstrate.datasets.formats.films import dated, year_in
from firstrate.datasets.tabular.cells import NO, YES, Batch, Cells, Vocabulary, number, quoted
from firstrate.datasets.tabular.opening import Opener
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row
from firstrate.datasets.tabular.roles import PERSONAL, find_layout, matching, named_roles
from firstrate.errors import InputError

MAX_ROWS = 20_000_000
_ROLES = ("user", "item", "title", "rating", "year")
_RATING = re.compile(r"\d\d?(\.\d+)?")


class OwnRatings(NamedTuple):
    label: str
    rows: pd.DataFrame
    """`line`, `time` and, as typed, `user`, `item`, `title` and `rating`. A gap is empty text."""
    roles: set[str]
    """Which of those the file has."""
    unit: str = "line"
    encoding: str | None = None
    spare: str = ""
    """A column of small numbers that has no role, in a file without ratings."""

    def place(self, row: int) -> str:
        return f"{self.label}, {self.unit} {self.rows['line'].iloc[row]}"


def read_own_ratings(given: Path | Any) -> OwnRatings:
    """The rows of a file or data frame, in order. The caller checks items and ratings."""
    if isinstance(given, Path) and not given.is_file():
        raise InputError(f"{given} does not exist. Write one `item, rating` a line into it.")
    opener = Opener(lambda sheet: {"item", "rating"} <= named_roles(sheet, PERSONAL, {}))
    tables = opener.tables([given] if isinstance(given, Path) else given)
    if (table := next(tables, None)) is None:
        raise InputError(f"{given} holds no table. Write one `item, rating` a line into a file.")
    layout = _layout(table)
    roles = {role: layout.roles[role] for role in _ROLES if role in layout.roles} if layout else {}
    if layout:
        layout = layout._replace(mend=partial(_mended, table, layout))
        batches = table.batches(layout, list(roles.values()), layout.roles.get("timestamp"))
    else:
        roles, batches = {"item": 0}, iter([_plain_list(table)])
    lines, clock = [np.empty(0, np.int64)], Clock()
    columns = {role: Vocabulary() for role in roles}
    for batch in (batch for batch in batches if len(batch.lines)):
        lines.append(np.asarray(batch.lines, np.int64))
        clock.add(batch)
        for column, cells in zip(columns.values(), batch.columns, strict=True):
            column.add(cells)
        if sum(map(len, lines)) > MAX_ROWS:
            raise InputError(f"{table.label} has over {MAX_ROWS:,} rows, the limit. Split it.")
    if next(tables, None):
        raise InputError(f"{given} holds several files. Unpack it, and give the one with ratings.")
    rows = pd.DataFrame({"line": np.concatenate(lines)} | dict.fromkeys(_ROLES, ""))
    times = clock.finish()[0] if len(rows) else np.empty(0)
    rows["time"] = np.where(times == UNCLEAR, np.nan, times)
    for role, column in columns.items():
        texts, codes = column.finish()
        spaced = [" ".join(text.split()) for text in texts.to_pylist()]
        rows[role] = pd.array(texts if role == "user" else spaced, "str").take(codes)
    if "title" in roles and "year" in roles:
        rows["title"] = pd.array(list(map(_with_year, rows["title"], rows["year"])), "str")
    if roles.get("title") == roles["item"]:
        rows["item"], rows["title"] = rows["title"], ""
        del roles["title"]
    spare = _spare(table, layout) if layout and "rating" not in roles else ""
    encoding = table.text.encoding if table.text else None
    return OwnRatings(
        table.label, rows.drop(columns="year"), set(roles), table.unit, encoding, spare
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


def _layout(table: RawTable) -> Layout | None:
    """None for a plain list, whose lines are whole titles with all their commas."""
    if not table.head:
        return None
    roles, (line, cells) = named_roles(table, PERSONAL, {}), table.first_row()
    one_column = table.text and table.separator and (table.separator == " " or len(cells) == 1)
    is_header = "item" in roles and not any(map(_could_rate, cells)) and not one_column
    if is_header or {"item", "rating"} <= roles or not table.may_lack_header:
        return find_layout(table, PERSONAL, ("item",), required=1)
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
            at: next(csv.reader([it]))[0] if it[:1] == it[-1:] == '"' else it
            for at, it in lines.items()
        }
    else:
        lines = {at: "".join(cells).strip() for at, cells in table.rows()}
    listed = [(at, text) for at, text in lines.items() if text and not text.startswith("# ")]
    is_headed = listed and matching([listed[0][1]], PERSONAL["item"]) and "(" not in listed[0][1]
    numbers, items = [[it[part] for it in listed[bool(is_headed) :]] for part in (0, 1)]
    return Batch(table.label, np.array(numbers, np.int64), [Cells.of(list(map(str, items)))])


def _spare(table: RawTable, layout: Layout) -> str:
    rows = [row for line, row in table.head if line >= layout.first_line]
    for at, name in enumerate(layout.names):
        cells = [row[at] for row in rows if row[at:] and row[at]]
        if name and at not in layout.roles.values() and cells and all(map(_could_rate, cells)):
            return name
    return ""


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
        cells = [*cells[:item], _title(pieces, table.separator), *cells[item + surplus + 1 :]]
    return table.fitted((line, cells), width)


def _title(pieces: list[str], separator: str) -> str:
    """Splitting lost the space after each separator. The one in 20,000 never had any."""
    title = pieces[0]
    for piece in pieces[1:]:
        in_number = title[-1:].isdigit() and re.match(r"\d{3}\b", piece)
        title += separator.strip() + ("" if in_number and separator == "," else " ") + piece
    return title
