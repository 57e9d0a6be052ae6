"""Checking the roles that the config has not given against a table's first rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain

from firstrate.datasets.cleaning.id_checks import listing_cell
from firstrate.datasets.source import Listing
from firstrate.datasets.tabular.cells import MISSING, number, quoted
from firstrate.datasets.tabular.raw_table import Layout, RawTable, data
from firstrate.errors import InputError
from firstrate.scale import Scale

Column = list[str]
_DATE = re.compile(
    r"((19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)([ T].*)?|.*\d:\d\d:\d\d\b.*"
)
# Seconds or finer units from 1995 to 2039, or a day such as 20240131.
_COUNTED_TIME = re.compile(
    r"([89]\d{8}|(1\d|2[01])\d{8})(\d{3}){0,3}(\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{6})?"
)
_ENOUGH_ROWS = 10


def check_guesses(
    table: RawTable, layout: Layout, chosen: dict[str, str], scale: Scale, listing: Listing
) -> list[str]:
    """Stop if the first rows speak against a role. Gives notes for the data card."""
    rows = [row for _, row in data(table.head, layout) if len(row) == len(layout.names)]
    if not rows:
        return []
    columns = [list(column) for column in zip(*rows, strict=True)]
    has_given_ids = "item" in chosen or "user" in chosen
    if not has_given_ids:
        _refuse_matrix(table, layout, columns, scale)
        _refuse_headlines(table, layout, columns)
    if layout.has_header:
        return []
    if not has_given_ids and _starts_with_items(layout, columns, listing):
        raise InputError(
            f"{table.label} has no header, so its first column would be the user, but it holds "
            f"ids of items, such as {quoted(columns[0][0])}. Write `columns: {{item: 1, user: 2}}`."
        )
    for role in ("user", "item"):
        if role not in chosen and (fault := _against_id(columns, layout, role)):
            raise _stop(table, columns, layout.roles[role], role, fault)
    if "timestamp" in chosen or "timestamp" not in layout.roles:
        return []
    return _check_time(table, layout, columns, has_given_ids)


def _check_time(
    table: RawTable, layout: Layout, columns: list[Column], has_given_ids: bool
) -> list[str]:
    """Where the config names the ids but no time, a column that is none leaves the `layout`."""
    time = layout.roles["timestamp"]
    if _holds_times(columns[time]):
        return []
    if dated := [at for at in _spare(layout) if _holds_times(columns[at])]:
        raise _stop(table, columns, time, "time", f"column {dated[0] + 1} looks more like one")
    if not _holds_kinds(columns[time], columns[layout.roles["user"]]):
        return []
    fault = "its numbers recur in no order, as categories do"
    if not has_given_ids:
        raise _stop(table, columns, time, "time", fault)
    del layout.roles["timestamp"]
    return [f"Column {time + 1} is not taken as the time, since {fault}. See `columns.timestamp`."]


def _stop(table: RawTable, columns: list[Column], at: int, role: str, fault: str) -> InputError:
    first_row = ", ".join(quoted(column[0]) for column in columns[:12])
    lists = [str(at + 1) for at, column in enumerate(columns) if listing_cell(column)]
    hint = f" The cells of column {lists[0]} hold lists. Give each item a row." if lists else ""
    return InputError(
        f"{table.label} has no header, so column {at + 1} would be the {role}, but {fault}. Its "
        f"first row is {first_row}. Say which column is which, counting from 1, as in `columns: "
        f"{{user: 1, timestamp: 2, item: 3}}`. Leave out `timestamp` if there is none.{hint}"
    )


def _spare(layout: Layout) -> list[int]:
    return [at for at in range(len(layout.names)) if at not in layout.roles.values()]


def _mostly(column: Column, test: Callable[[str], object]) -> bool:
    filled = [cell for cell in column if cell.lower() not in MISSING]
    return sum(bool(test(cell)) for cell in filled) > 0.9 * len(filled)


def _holds_times(column: Column) -> bool:
    return _mostly(column, lambda cell: _DATE.fullmatch(cell) or _COUNTED_TIME.fullmatch(cell))


def _against_id(columns: list[Column], layout: Layout, role: str) -> str:
    column, time = columns[layout.roles[role]], layout.roles.get("timestamp")
    # Ids can look like seconds, so those count only where the column of times holds none.
    lacks_times = time is not None and not _holds_times(columns[time])
    if _mostly(column, _DATE.fullmatch) or (lacks_times and _holds_times(column)):
        return "it holds times"
    is_row_number = any(
        column == [str(at + start) for at in range(len(column))] for start in (0, 1)
    )
    if is_row_number and len(column) >= _ENOUGH_ROWS and _spare(layout):
        return "it counts the rows"
    return ""


def _holds_kinds(column: Column, users: Column) -> bool:
    """Whether numbers are categories or amounts. A counter seldom repeats, or is in order."""
    by_user = defaultdict(list)
    values = []
    for user, cell in zip(users, column, strict=True):
        if (value := number(cell)) is not None:
            by_user[user].append(value)
            values.append(value)
    if len(values) < _ENOUGH_ROWS or len(set(values)) > 0.9 * len(values):
        return False
    changing = [some for some in by_user.values() if len(set(some)) > 1] or [values]
    is_ordered = any(
        all(some == sorted(some, reverse=falls) for some in changing) for falls in (False, True)
    )
    return len(set(values)) == 1 or not is_ordered


def _starts_with_items(layout: Layout, columns: list[Column], listing: Listing) -> bool:
    users, items = (columns[layout.roles[role]] for role in ("user", "item"))
    as_user, as_item = (sum(cell in listing.titles for cell in one) for one in (users, items))
    has_codes = _mostly(users, _is_product_code) and not any(map(_is_product_code, items))
    return as_user > len(users) / 2 > as_item or (has_codes and as_item == 0)


def _is_product_code(text: str) -> bool:
    """An ASIN, or an ISBN-10 with the right check digit."""
    if re.fullmatch(r"[0-9]{9}[0-9X]", text):
        digits = [10 if digit == "X" else int(digit) for digit in text]
        return sum(place * digit for place, digit in enumerate(digits, 1)) % 11 == 0
    return bool(re.fullmatch("B0[0-9A-Z]{8}", text))


def _refuse_matrix(table: RawTable, layout: Layout, columns: list[Column], scale: Scale) -> None:
    item = layout.roles["item"]
    others = list(chain(*columns[1:]))
    gap = Counter(others).most_common(1)[0][0]

    def share(cells: list[str]) -> float:
        """The share of the cells that could be ratings, or the gaps between them."""
        values = [number(cell) for cell in cells if cell != gap and cell.lower() not in MISSING]
        return 1 - sum(
            value is None or not scale.min <= value <= scale.max for value in values
        ) / len(cells)

    is_wide = not layout.has_header and len(columns) > 4 and "rating" in layout.roles
    if is_wide and min(share(others), share(columns[item])) > 0.5:
        raise InputError(
            f"{table.label} looks like a matrix, with a column for each item. Turn it into a row "
            "for each rating, as pandas' `melt` does. If it is no matrix, say which column is "
            "which: `columns: {user: 1, item: 2, rating: 3}`."
        )


def _refuse_headlines(table: RawTable, layout: Layout, columns: list[Column]) -> None:
    item = layout.roles["item"]
    for at, name in enumerate(layout.names if layout.names[item].lower() == "title" else ()):
        # An id that comes with several titles is the item, and they are reviews' headlines.
        is_id = re.search("(?i)(id|code|key|isbn)$", name) and at not in layout.roles.values()
        if is_id and len(set(zip(columns[at], columns[item], strict=True))) > len(set(columns[at])):
            raise InputError(
                f"{table.label}: either {quoted(layout.names[item])} or {quoted(name)} could be "
                "the item, and they disagree. Name the right one: `columns: {item: NAME}`."
            )
