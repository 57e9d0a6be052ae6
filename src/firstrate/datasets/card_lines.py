"""How a data set was read, in plain lines for a terminal."""

from typing import Any

_TAKEN_AS = {
    "keep": "is tested by `keep`",
    "liked": "is tested by `liked`",
    "context": "is context",
    "unused": "is not used",
    "most frequent user": "has this user most often",
    "most frequent item": "has this item most often",
}


def card_lines(card: dict[str, Any]) -> list[str]:
    """`card` is a prepared folder's card.json. The user's own text is quoted."""
    noun = "pairs of user and item" if card["format"] == "events" else "ratings"
    counts = card.get("whole", card)
    lines = [
        f"{card['rows_read']:,} rows gave {counts['ratings']:,} {noun}, with "
        f"{counts['users']:,} users and {counts['items']:,} items."
    ]
    for table in card.get("tables", []):
        lines.append(f"{table_line(table)}:")
        for column in table["columns"]:
            name = repr(column["column"]) if table["has_header"] else column["column"]
            role = _TAKEN_AS.get(column["role"], f"is the {column['role']}")
            lines.append(f"  column {name} {role}: {', '.join(map(repr, column['first']))}")
    lines += [f"{change['count']:,} rows: {change['reason']}." for change in card["changes"]]
    return [*lines, *card.get("notes", []), *filter(None, [card.get("times_problem")])]


def table_line(table: dict[str, Any]) -> str:
    name = table["file"] if table["file"].isprintable() else repr(table["file"])
    if more := table.get("parts", 1) - 1:
        name += f" and {more:,} more parts"
    facts = [table["encoding"], "" if table["has_header"] else "no header, so read by position"]
    remark = ", ".join(filter(None, facts))
    return f"{name} ({remark})" if remark else name
