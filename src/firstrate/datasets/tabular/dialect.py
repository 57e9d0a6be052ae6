"""How a file of delimited text separates, quotes and escapes its cells."""

import re
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from firstrate.datasets.tabular.decoding import TextFile
from firstrate.datasets.tabular.raw_table import HEAD_ROWS
from firstrate.errors import InputError

_SEPARATORS = "\t;,|"
# The library takes the bars of a cell such as Comedy|Drama|War for the separator.
_LIST_CELL = re.compile(r"(?<=[\t;,])[^\W\d][\w'-]*(\|[^\W\d][\w'-]*)+")


class Dialect(NamedTuple):
    separator: str
    quote: str
    """Empty if cells are never quoted."""
    escape: str
    """Empty if a quote inside a cell is doubled."""


def dialect_of(text: TextFile, separator: str | None = None) -> Dialect:
    """The dialect that the top of a file shows, with the user's `separator` if there is one."""
    lines = (line for block in text.peek() for _, line in block.lines())
    head = [line for line in islice(lines, HEAD_ROWS) if not line.startswith("# ")]
    separator = "\t" if separator in ("\\t", "tab") else separator or _separator(head)
    if separator in '"\r\n':
        raise InputError(f"separator: {separator!r} cannot separate cells. Remove it.")
    if separator == "::":
        return Dialect(separator, "", "")
    quote = '"'
    if head and all(re.search(f"(^|{re.escape(separator)})'", line) for line in head):
        quote = getattr(_detected(head, [separator]), "quotechar", "") or quote
    blocks = (block for block in text.sample() if b"\\" in block.data)
    escaped = (line for block in blocks for _, line in block.lines() if f"\\{quote}" in line)
    examples = list(islice(escaped, HEAD_ROWS))
    found = examples and _detected([*head[:5], *examples], [separator])
    return Dialect(separator, quote, "\\" if found and found.escapechar == "\\" else "")


def _separator(head: list[str]) -> str:
    doubled = [line.count("::") for line in head]
    if all(doubled) or median(doubled) > 1:
        return "::"  # The library knows separators of one character only.
    joined = "".join(line.strip() for line in head)
    present = [mark for mark in _SEPARATORS if mark in joined] or [" "]
    found = len(present) > 1 and _detected(head, present)
    return (found and found.delimiter) or present[0]


def _detected(lines: list[str], separators: list[str]) -> Any:
    from clevercsv import Detector  # Slow to load, and most files do without.

    sample = "\n".join(line.strip()[:2000] for line in lines)
    return Detector().detect(_LIST_CELL.sub("list", sample), delimiters=separators)
