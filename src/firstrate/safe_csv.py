"""CSV files in which text stays text and numbers stay numbers."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from firstrate.files import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, float):
        return f"{value:.12g}" if value == value else None
    return value


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """An undefined number is an empty cell. Text that looks like a formula gets an apostrophe."""
    with atomic(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, row) for row in rows)
