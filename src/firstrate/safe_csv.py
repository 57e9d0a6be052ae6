"""CSV files in which text stays text and numbers stay numbers."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from firstrate.files import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def cell(value: Any) -> Any:
    """A value as it is written, so that no spreadsheet takes it for a formula.

    >>> cell("-5580844168229049817"), cell("-1+1")
    ('-5580844168229049817', "'-1+1")
    """
    if isinstance(value, str):
        could_run = value.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(value)
        return f"'{value}" if could_run else value
    if isinstance(value, float):
        return f"{value:.12g}" if value == value else None
    return value


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """An undefined number is an empty cell. Text that looks like a formula gets an apostrophe."""
    with atomic(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, row) for row in rows)


def mark_encoding(path: Path) -> None:
    """Excel reads a file as UTF-8 only after a byte order mark. Plain ASCII needs none."""
    content = path.read_bytes()
    if not content.isascii() and not content.startswith(codecs.BOM_UTF8):
        path.write_bytes(codecs.BOM_UTF8 + content)


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a file that `write_csv` wrote, as text without its added apostrophes."""
    guarded = tuple(f"'{start}" for start in _FORMULA_STARTS)
    with path.open(encoding="utf-8", newline="") as file:
        return [
            {key: text[1:] if text.startswith(guarded) else text for key, text in row.items()}
            for row in csv.DictReader(file)
        ]
