"""Finding a table's header, and which column is which."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from firstrate.datasets.tabular.cells import MISSING, Batch, number, quoted
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row
from firstrate.errors import InputError

Names = Mapping[str, Sequence[str]]
"""For each role, patterns for names as `plain` spells them. The first with a match counts."""

_PEOPLE = "(user|customer|cust|reviewer|member|rater|person|profile)"
_THINGS = "(item|movie|film|product|book|business|restaurant|game|song|track|artist|anime|recipe"
_THINGS += "|joke|place|article)"
_TITLES = f"title|{_THINGS}(title|name)"
_USER = [f"{_PEOPLE}id|uid", _PEOPLE, "username", "(visitor|client|account|buyer|shopper)(id)?"]
_ITEM = ["itemid", f"{_THINGS}id", "item", "iid|isbn|asin|sku", ".*(itemid|productid|asin|sku)"]
_ITEM += [f"({_THINGS}|stock)(code|no|number|key)"]
_RATING = [
    "rating",
    "ratings|(your|my|user|book|star)rating|yourated|stars",
    "score|star|overall|grade|rate|vote",
]
_TIME = [
    "timestamp",
    "datetime|ratedat|daterated|unixreviewtime|ts|ratingtimestamp|ratingdate",
    "date|reviewdate|createdat",
    "time",
    "(event|order|invoice|purchase|transaction|click|visit)(date|time|timestamp|datetime)",
]
RATINGS: Names = {
    "user": _USER,
    "item": [*_ITEM, _THINGS, _TITLES, "aid"],
    "rating": _RATING,
    "timestamp": _TIME,
}
ITEMS: Names = {
    "item": [*_ITEM[:4], "id", *_ITEM[4:], _THINGS, _TITLES, "name"],
    "title": ["title", _TITLES, "name"],
    "attribute": ["attribute|attributename", "tag|feature"],
    "value": ["(attribute|property|feature)?value"],
    "weight": ["weight|relevance"],
}
PERSONAL: Names = {
    "item": [*_ITEM, _THINGS, _TITLES, "name", "id"],
    "title": ["title", _TITLES, "name|movie|film"],
    "rating": [*_RATING, "liked?|answer"],
    "user": _USER,
    "timestamp": _TIME,
    "year": ["year|releaseyear"],
}
TYPE_SUFFIX = re.compile(r":(token|float)(_seq)?$")  # RecBole's headers give a type.
_OTHER_KINDS = {
    "rating": " For a log without ratings, such as clicks, purchases or play counts, write "
    "`format: events` and give the file as `events`.",
    "item": " A matrix with a column for each item must first become a row for each rating, as "
    "pandas' `melt` does.",
}


def plain(name: str) -> str:
    """A column's name without case, punctuation or a remark in brackets.

    >>> plain("User-ID"), plain("Rating (1-5)"), plain("item_id:token")
    ('userid', 'rating', 'itemid')
    """
    bare = re.sub(r"[(\[].*[)\]]", "", TYPE_SUFFIX.sub("", unicodedata.normalize("NFKC", name)))
    return re.sub(r"[\W_]", "", bare.casefold())


def matching(cells: list[str], patterns: Sequence[str], chosen: str | None = None) -> list[int]:
    """The positions of the name that the config has chosen, or else of the best usual name."""
    plains = [plain(cell) for cell in cells]
    if chosen is not None:
        exact = [index for index, cell in enumerate(cells) if cell == chosen]
        exact = exact or [at for at, name in enumerate(plains) if name == plain(chosen) != ""]
        return exact or [at for at in range(len(cells)) if chosen == str(at + 1)]
    for pattern in patterns:
        if found := [index for index, name in enumerate(plains) if re.fullmatch(pattern, name)]:
            return found
    return []


def _fields(cells: list[str], patterns: Sequence[str], record: str) -> list[int]:
    """The best usual name among the fields of a record, or of any record for an empty name."""
    inside = f"{record}." if record else ""
    names = [
        cell.rpartition(".")[2] if "." in cell and cell.startswith(inside) else "" for cell in cells
    ]
    return matching(names, patterns)


def _candidates(
    table: RawTable, cells: list[str], patterns: Sequence[str], chosen: str | None
) -> list[int]:
    """`matching`, where a table's plain columns go before its records' fields and its folders."""
    if chosen is not None:
        return matching(cells, (), chosen) or _fields(cells, [*patterns, "id"], chosen)
    own = ["" if cell in table.nested or cell in table.folders else cell for cell in cells]
    return matching(own, patterns) or matching(cells, patterns)


def find_header(table: RawTable, names: Names, chosen: Mapping[str, str]) -> Row | None:
    """The row near the top that names columns, below any heading."""
    named = {role: name for role, name in chosen.items() if not name.isdecimal()}

    def known(cells: list[str]) -> int:
        matches = (_candidates(table, cells, names[role], named.get(role)) for role in names)
        return len({found[0] for found in matches if found})

    def could_head(cells: list[str]) -> bool:
        """Whether a row below the first is a header, although titles too can be `Film` or `Tag`."""
        has_numbers = any(number(cell) is not None for cell in cells)
        is_wider = sum(map(bool, cells)) > sum(map(bool, first[1]))
        return not has_numbers and (is_wider or not first_names) and known(cells) > 1

    first = table.first_row()
    first_names = known(first[1])
    lower = (row for row in table.head if table.may_lack_header and could_head(row[1]))
    return next(lower, first if first_names else None)


def named_roles(table: RawTable, names: Names, chosen: Mapping[str, str]) -> set[str]:
    """The roles that the table's header names."""
    _, cells = find_header(table, names, chosen) or (0, [])
    return {
        role for role, tiers in names.items() if _candidates(table, cells, tiers, chosen.get(role))
    }


def find_layout(
    table: RawTable,
    names: Names,
    order: Sequence[str],
    required: int,
    columns: Mapping[str, str] | None = None,
) -> Layout:
    """`order` is the roles of a file without a header; the first `required` must be present.

    `columns` is the config's key of that name, where it applies.
    """
    chosen = {role: name for role, name in (columns or {}).items() if role in names}
    header = find_header(table, names, chosen)
    line, cells = header or table.first_row()
    # pandas heads columns that have no names with 0, 1, 2, after an empty cell for its index.
    index = cells[:1] == [""]
    counting = len(cells) > 2 and cells[index:] == list(map(str, range(len(cells) - index)))
    if header is None and (counting or _is_data(table, cells, order, chosen)):
        cells = [str(at + 1) for at in range(len(cells))]
        usual = dict(zip(order, cells[1:] if counting and index else cells, strict=False))
        usual = {role: cell for role, cell in usual.items() if cell not in chosen.values()}
        layout, chosen = Layout(cells, line + counting, False, {}), usual | chosen
    else:
        layout = Layout(cells, line + 1, True, {})
    for role, tiers in names.items():
        found = _candidates(table, cells, tiers, chosen.get(role))
        if not found and role not in chosen:
            if role in order[:required]:
                found = _fields(cells, tiers, "")
            elif "item" in layout.roles and (
                record := cells[layout.roles["item"]].rpartition(".")[0]
            ):
                # Only the item's own record says when it was met, or what it is called.
                found = _fields(cells, tiers, record)[:1]
        if len(found) == 1:
            layout.roles[role] = found[0]
        elif found or role in chosen or role in order[:required]:
            wanted = f"{role} column" + (f" {quoted(chosen[role])}" if role in chosen else "")
            shown = ", ".join(quoted(cells[at]) for at in (found or range(len(cells)))[:12])
            key = f", or name it in the config: `columns: {{{role}: NAME}}`"
            hint = "" if found or role in chosen or "user" not in order else _OTHER_KINDS.get(role)
            hint = _nesting_hint(cells, chosen[role]) if role in chosen else hint
            raise InputError(
                f"{table.place(line)}: there is {'more than one' if found else 'no'} {wanted} "
                f"among {shown}. Rename one{'' if columns is None else key}.{hint or ''}"
            )
    if len({layout.roles[role] for role in order[:required]}) < required:
        raise InputError(f"{table.place(line)}: one column has two roles. Correct `columns`.")
    return layout


def _nesting_hint(cells: list[str], chosen: str) -> str:
    if fields := [cell for cell in cells if cell.startswith(f"{chosen}.")]:
        return (
            f" {quoted(chosen)} is nested, so name one of its fields, such as {quoted(fields[0])}."
        )
    if (outer := chosen.partition(".")[0]) != chosen and outer in cells:
        return (
            f" A dot reaches into the records of JSON Lines, Parquet and data frames, but "
            f"{quoted(outer)} holds text."
        )
    return ""


def rating_batches(table: RawTable, layout: Layout) -> Iterator[Batch]:
    columns = [layout.roles[role] for role in ("user", "item", "rating")]
    return table.batches(layout, columns, layout.roles.get("timestamp"))


def _is_data(
    table: RawTable, cells: list[str], order: Sequence[str], chosen: Mapping[str, str]
) -> bool:
    """Whether a first row that holds no known name is data, and not a header of unknown names."""
    if not table.may_lack_header or not all(name.isdecimal() for name in chosen.values()):
        return False
    if "user" not in order:
        return bool(chosen) or table.separator == "::" or bool(re.search(r"\d", cells[0]))
    if "rating" not in order:  # A header has no digits where the rows below it have some.
        below = [cell for _, row in table.head[1:] for cell in row]
        return any(re.search(r"\d", cell) for cell in cells) or not any(map(number, below))
    rest = cells[order.index("rating") :]
    has_rating = any(number(cell) is not None for cell in rest) or bool(rest and rest[0] in MISSING)
    return bool(chosen) or has_rating
