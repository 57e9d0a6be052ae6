"""Printing advice. Standard output holds nothing but the chosen format."""

import csv
import io
import json
import sys
from collections.abc import Iterable

from firstrate.safe_csv import cell
from firstrate.serving.recommending import Advice, Recommendation, Taste
from firstrate.serving.text import printable


def note(text: str) -> None:
    print(text, file=sys.stderr)


def _never_fail_on_a_character(encoding: str | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="replace")


def show_lines(lines: Iterable[str]) -> None:
    _never_fail_on_a_character()
    print(*map(printable, lines), sep="\n")


def show(advice: Advice, form: str) -> None:
    # CSV is UTF-8 anywhere. A terminal gets what it can display.
    _never_fail_on_a_character("utf-8" if form == "csv" else None)
    if form == "json":
        print(json.dumps([item._asdict() for item in advice.items], indent=1))
    elif form == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(Recommendation._fields)
        for item in advice.items:
            writer.writerow(cell(printable(it) if isinstance(it, str) else it) for it in item)
    elif advice.items:
        _print_table(advice.items)
    if not advice.items:
        note("This method found nothing to recommend. Rate other items, or try another --method.")
    if advice.taste:
        print(_taste_text(advice.taste), file=sys.stdout if form == "table" else sys.stderr)


def _print_table(items: list[Recommendation]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in ("#", "Title", "Score", "Why", "Item"):
        table.add_column(
            name, justify="right" if name in ("#", "Score") else "left", overflow="fold"
        )
    for rank, (item, title, score, why) in enumerate(items, 1):
        cells = str(rank), title, f"{score:.3f}" if abs(score) < 100 else f"{score:.0f}", why, item
        table.add_row(*(Text(printable(cell)) for cell in cells))
    # In a pipe, one line an item.
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def _taste_text(taste: Taste) -> str:
    lines = ["", "Your taste, as far as your ratings show it:"]
    for label, names in (("Likes", taste.likes), ("Dislikes", taste.dislikes)):
        lines.append(f"  {label}: {printable(', '.join(names)) or 'nothing is certain yet'}")
    return "\n".join(lines)
