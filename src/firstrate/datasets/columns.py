"""Finding a table's header, and which column is which."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from firstrate.datasets.cells import MISSING, number, quoted
from firstrate.datasets.tables import Layout, Row, Table
from firstrate.errors import InputError

Names = Mapping[str, Sequence[Sequence[str]]]
"""For each role, tiers of names as `plain` spells them. The first tier with a match counts."""

_PEOPLE = ["user", "customer", "cust", "reviewer", "member", "rater", "person", "profile"]
_THINGS = ["item", "movie", "film", "product", "book", "business", "restaurant", "game", "song"]
_THINGS += ["track", "artist", "anime", "recipe", "joke", "place", "article"]
_TITLES = ["title", *(thing + word for thing in _THINGS for word in ("title", "name"))]
_USER = [[f"{person}id" for person in _PEOPLE] + ["uid"], _PEOPLE, ["username"]]
_ITEM = [["itemid"], [f"{thing}id" for thing in _THINGS], ["item"], ["iid", "isbn", "asin", "sku"]]
_RATING = [
    ["rating"],
    ["ratings", "yourrating", "myrating", "userrating", "bookrating", "stars", "starrating"],
    ["score", "star", "overall", "grade", "rate", "vote"],
]
_TIME = [
    ["timestamp"],
    ["datetime", "ratedat", "daterated", "unixreviewtime", "ts", "ratingtimestamp", "ratingdate"],
    ["date", "reviewdate", "createdat"],
    ["time"],
]
RATINGS: Names = {
    "user": _USER,
    "item": [*_ITEM, _THINGS, _TITLES],
    "rating": _RATING,
    "timestamp": _TIME,
}
ITEMS: Names = {
    "item": [*_ITEM, ["id"], _THINGS, _TITLES, ["name"]],
    "title": [["title"], _TITLES, ["name"]],
    "attribute": [["attribute", "attributename"], ["tag", "feature"]],
    "weight": [["weight", "relevance"]],
}
OWN_RATINGS: Names = {"item": [*_ITEM, _THINGS, _TITLES, ["name"], ["id"]], "rating": _RATING}
OWN_EXTRAS: Names = {"user": _USER, "timestamp": _TIME, "year": [["year", "releaseyear"]]}
TITLE_NAMES = [*_TITLES, "name", "movie", "film"]


def plain(name: str) -> str:
    """A column's name without case, punctuation or a remark in brackets.

    >>> plain("User-ID"), plain("Rating (1-5)"), plain("item_id:token")
    ('userid', 'rating', 'itemid')
    """
    bare = re.sub(r"[(\[].*[)\]]|:(token|float)$", "", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]", "", bare.casefold())


def _matches(cells: list[str], tiers: Sequence[Sequence[str]], chosen: str | None) -> list[int]:
    plains = [plain(cell) for cell in cells]
    if chosen is not None:
        exact = [index for index, cell in enumerate(cells) if cell == chosen]
        return exact or [index for index, name in enumerate(plains) if name == plain(chosen) != ""]
    for tier in tiers:
        if found := [index for index, name in enumerate(plains) if name in tier]:
            return found
    return []


def _find_header(table: Table, names: Names, chosen: Mapping[str, str]) -> Row | None:
    """The row near the top that names columns, below any heading."""
    named = {role: name for role, name in chosen.items() if not name.isdecimal()}

    def known(cells: list[str]) -> int:
        matches = (_matches(cells, tiers, named.get(role)) for role, tiers in names.items())
        return len({found[0] for found in matches if found})

    def could_head(cells: list[str]) -> bool:
        """Whether a row below the first is a header, although titles too can be `Film` or `Tag`."""
        has_numbers = any(number(cell) is not None for cell in cells)
        is_wider = sum(map(bool, cells)) > sum(map(bool, first[1]))
        return not has_numbers and (is_wider or not first_names) and known(cells) > 1

    first = table.first_row()
    first_names = known(first[1])
    lower = (row for row in table.head if could_head(row[1]))
    return next(lower, first if first_names else None)


def named_roles(table: Table, names: Names, chosen: Mapping[str, str]) -> set[str]:
    """The roles that the table's header names."""
    _, cells = _find_header(table, names, chosen) or (0, [])
    return {role for role, tiers in names.items() if _matches(cells, tiers, chosen.get(role))}


def find_layout(
    table: Table,
    names: Names,
    order: Sequence[str],
    required: int,
    columns: Mapping[str, str] | None = None,
) -> Layout:
    """`order` is the roles of a file without a header; the first `required` must be present.

    `columns` is the config's key of that name, where it applies.
    """
    chosen = {role: name for role, name in (columns or {}).items() if role in names}
    header = _find_header(table, names, chosen)
    line, cells = header or table.first_row()
    if header is None and _is_data(table, cells, order, chosen):
        cells = [str(index + 1) for index in range(len(cells))]
        usual = dict(zip(order, cells, strict=False))
        usual = {role: cell for role, cell in usual.items() if cell not in chosen.values()}
        layout, chosen = Layout(cells, line, False, {}), usual | chosen
    else:
        layout = Layout(cells, line + 1, True, {})
    for role, tiers in names.items():
        found = _matches(cells, tiers, chosen.get(role))
        if len(found) == 1:
            layout.roles[role] = found[0]
        elif found or role in chosen or role in order[:required]:
            wanted = f"{role} column" + (f" {quoted(chosen[role])}" if role in chosen else "")
            shown = ", ".join(quoted(cells[index]) for index in (found or range(len(cells)))[:12])
            key = f", or name it in the config: `columns: {{{role}: NAME}}`"
            raise InputError(
                f"{table.place(line)}: there is {'more than one' if found else 'no'} {wanted} "
                f"among {shown}. Rename one{'' if columns is None else key}."
            )
    if len({layout.roles[role] for role in order[:required]}) < required:
        raise InputError(f"{table.place(line)}: one column has two roles. Correct `columns`.")
    return layout


def _is_data(
    table: Table, cells: list[str], order: Sequence[str], chosen: Mapping[str, str]
) -> bool:
    """Whether a first row that holds no known name is data, and not a header of unknown names."""
    if not table.may_lack_header:
        return False
    if chosen:
        return all(name.isdecimal() for name in chosen.values())
    if "rating" not in order:
        return table.separator == "::" or any(character.isdigit() for character in cells[0])
    rest = cells[order.index("rating") :]
    return any(number(cell) is not None for cell in rest) or bool(rest and rest[0] in MISSING)
