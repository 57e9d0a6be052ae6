"""A person's own few ratings, typed by hand."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from firstrate.datasets.cleaning.times import Clock
from firstrate.datasets.formats.films import dated, year_in
from firstrate.datasets.tabular.cells import MISSING, Batch, Cells, number, quoted
from firstrate.datasets.tabular.opening import Opener
from firstrate.datasets.tabular.raw_table import Layout, RawTable, data
from firstrate.datasets.tabular.roles import (
    PERSONAL,
    find_layout,
    named_roles,
)
from firstrate.errors import InputError

OWN_RATINGS = {role: PERSONAL[role] for role in ("item", "rating")}
MAX_ROWS = 100_000
_RATING = re.compile(r"\d\d?(\.\d+)?")


class OwnRating(NamedTuple):
    line: int
    item: str
    """An id or a title, as typed."""
    rating: float


def read_own_ratings(path: Path) -> list[OwnRating]:
    """The rows of an `item, rating` file, in order, less empty ratings and those later replaced.

    The caller checks items against the catalogue, and ratings against the scale.
    """
    if not path.is_file():
        raise InputError(f"{path} does not exist. Write one `item, rating` a line into it.")
    tables = Opener(lambda sheet: "rating" in named_roles(sheet, OWN_RATINGS, {})).tables([path])
    table = next(tables)
    layout = _layout(table)
    ratings: list[OwnRating] = []
    times, users = [], set()
    for line, cells in data(table.rows(), layout):
        row = _by_role(table, layout, line, cells)
        item, text = _item(row, layout), row["rating"]
        if text.lower() in MISSING:
            continue
        users |= {row.get("user", "")} - {""}
        if len(users) > 1:
            raise InputError(
                f"{table.place(line)}: the ratings are by several users, such as "
                f"{' and '.join(map(quoted, sorted(users)))}. Keep the rows of one."
            )
        if (rating := number(text)) is None:
            raise InputError(
                f"{table.place(line)}: the rating {quoted(text)} is not a number. "
                "Write `item, rating`, such as `Heat, 4.5`."
            )
        if not item:
            raise InputError(f"{table.place(line)}: the rating has no item. Add an id or a title.")
        if len(ratings) == MAX_ROWS:
            raise InputError(f"{path} has over {MAX_ROWS:,} ratings, the limit for one person.")
        ratings.append(OwnRating(line, item, rating))
        times.append(row.get("timestamp", ""))
    if not ratings:
        raise InputError(f"{path} holds no ratings. Write one `item, rating` a line into it.")
    return _latest(ratings, times)


def _item(row: dict[str, str], layout: Layout) -> str:
    """A title takes its year from the column beside it, which tells a film from its remake."""
    item, year = row["item"], row.get("year", "")
    is_title = layout.roles["item"] == layout.roles.get("title")
    return dated(item, year) if is_title and year.isdecimal() and not year_in(item) else item


def _latest(ratings: list[OwnRating], times: list[str]) -> list[OwnRating]:
    """Where the times leave the order open, all stay, and the caller takes their mean."""
    clock = Clock()
    clock.add(Batch("", range(len(times)), [], pa.array(times)))
    moments = clock.finish()[0]
    moments[np.isinf(moments)] = np.nan
    codes = Cells.of([rating.item for rating in ratings]).codes
    last = np.full(len(codes), -np.inf)
    with np.errstate(invalid="ignore"):
        np.maximum.at(last, codes, moments)
    return [ratings[row] for row in np.flatnonzero(~(moments < last[codes]))]


def _layout(table: RawTable) -> Layout:
    roles = named_roles(table, OWN_RATINGS, {})
    line, cells = table.first_row()
    if len(roles) == 2:
        return find_layout(table, PERSONAL, ("item", "rating"), required=2)
    if roles and all(number(cell) is None for cell in cells):
        raise InputError(
            f"{table.place(line)}: the header {quoted(', '.join(cells))} does not name both the "
            "item and the rating. Write `item, rating`."
        )
    # A heading above the first rating is skipped, unless it looks like a rating itself.
    slips = [at for at, row in table.head if at < line and re.search(r"\W\d\d?$", row[0])]
    return Layout(["1", "2"], min([line, *slips]), False, {"item": 0, "rating": 1})


def _by_role(table: RawTable, layout: Layout, line: int, cells: list[str]) -> dict[str, str]:
    width, item, rating = len(layout.names), layout.roles["item"], layout.roles["rating"]
    while len(cells) > width and not cells[-1].strip():
        cells = cells[:-1]
    if len(cells) == 1:
        raise InputError(
            f"{table.place(line)}: {quoted(cells[0].strip())} has no rating after it. Write "
            "`item, rating`, with the same separator on every line."
        )
    if (surplus := len(cells) - width) > 0 and table.separator:
        # The separator is then part of the title, unless one of its pieces could be the rating.
        pieces = cells[item : item + surplus + 1]
        doubtful = pieces[1:] if item < rating else pieces[:-1]
        if table.separator != " " and any(_RATING.fullmatch(piece.strip()) for piece in doubtful):
            raise InputError(
                f"{table.place(line)}: {quoted(table.separator.join(cells))} can be read in two "
                "ways. Write `item, rating` with a decimal point, and put double quotes around "
                "a title that holds the separator."
            )
        cells = [*cells[:item], _title(pieces, table.separator), *cells[item + surplus + 1 :]]
    cells = table.fitted((line, cells), width)[1]
    return {role: " ".join(cells[index].split()) for role, index in layout.roles.items()}


def _title(pieces: list[str], separator: str) -> str:
    """Splitting lost the space after each separator. The one in 20,000 never had any."""
    title = pieces[0]
    for piece in pieces[1:]:
        in_number = title[-1:].isdigit() and re.match(r"\d{3}\b", piece)
        title += separator.strip() + ("" if in_number and separator == "," else " ") + piece
    return title
