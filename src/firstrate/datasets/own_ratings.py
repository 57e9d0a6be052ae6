"""A person's own few ratings, typed by hand."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firstrate.datasets.cells import MISSING, number, quoted
from firstrate.datasets.columns import (
    OWN_EXTRAS,
    OWN_RATINGS,
    TITLE_NAMES,
    find_layout,
    named_roles,
    plain,
)
from firstrate.datasets.films import dated, year_in
from firstrate.datasets.table_files import open_table
from firstrate.datasets.tables import Layout, Table, data
from firstrate.datasets.times import UNCLEAR, read_time
from firstrate.errors import InputError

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
    table = open_table(path, lambda sheet: "rating" in named_roles(sheet, OWN_RATINGS, {}))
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
    is_title = plain(layout.names[layout.roles["item"]]) in TITLE_NAMES
    return dated(item, year) if is_title and year.isdecimal() and not year_in(item) else item


def _latest(ratings: list[OwnRating], times: list[str]) -> list[OwnRating]:
    """Where the times leave the order open, all stay, and the caller takes their mean."""
    by_item = defaultdict(list)
    for rating, time in zip(ratings, times, strict=True):
        by_item[rating.item].append((rating, time))
    replaced: set[OwnRating] = set()
    for group in (group for group in by_item.values() if len(group) > 1):
        with suppress(*UNCLEAR):
            moments = np.array([read_time(time) for _, time in group])
            replaced.update(group[at][0] for at in np.flatnonzero(moments < moments.max()))
    return [rating for rating in ratings if rating not in replaced]


def _layout(table: Table) -> Layout:
    roles = named_roles(table, OWN_RATINGS, {})
    line, cells = table.first_row()
    if len(roles) == 2:
        return find_layout(table, {**OWN_RATINGS, **OWN_EXTRAS}, ("item", "rating"), required=2)
    if roles and all(number(cell) is None for cell in cells):
        raise InputError(
            f"{table.place(line)}: the header {quoted(', '.join(cells))} does not name both the "
            "item and the rating. Write `item, rating`."
        )
    # A heading above the first rating is skipped, unless it looks like a rating itself.
    slips = [at for at, row in table.head if at < line and re.search(r"\W\d\d?$", row[0])]
    return Layout(["1", "2"], min([line, *slips]), False, {"item": 0, "rating": 1})


def _by_role(table: Table, layout: Layout, line: int, cells: list[str]) -> dict[str, str]:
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
