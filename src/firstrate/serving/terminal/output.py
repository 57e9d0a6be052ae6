"""Printing lists. Standard output holds nothing but the chosen format."""

import csv
import io
import json
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from firstrate.core.profiles import Profiles
from firstrate.methods.content_ranker import ContentRanker
from firstrate.safe_csv import cell
from firstrate.serving.list_rules import ListRules
from firstrate.serving.model import Model
from firstrate.serving.reasons import taste_of
from firstrate.serving.text import printable

Table = dict[str, list[Any]]
_HEADINGS = {"user": "User", "rank": "#", "title": "Title", "score": "Score", "why": "Why"}


def note(text: str) -> None:
    print(text, file=sys.stderr)


def _never_fail_on_a_character(encoding: str | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="replace")


def show_lines(lines: Iterable[str]) -> None:
    _never_fail_on_a_character()
    print(*map(printable, lines), sep="\n")


def show_lists(
    model: Model,
    names: list[str] | None,
    people: Profiles,
    rules: ListRules,
    context: dict[str, str] | None = None,
    form: str | None = None,
    why: bool = False,
) -> None:
    """By default, one person gets a table with reasons, and several get CSV without.

    `names` are the people's ids, if their file has any.
    """
    is_one = len(people) == 1
    lists = model.lists(people, rules, context, why=why or is_one)
    columns: Table = {name: column.tolist() for name, column in lists.items()}
    columns["score"] = [float(f"{score:.6g}") for score in np.nan_to_num(columns["score"])]
    served, users = len(set(columns["user"])), columns.pop("user")
    if names is not None:
        named = {"user": [names[user] for user in users], "rank": columns.pop("rank")}
        # One person's columns stand in the same places, whether or not the file names them.
        columns = columns | named if is_one else named | columns
    form = form or ("table" if is_one else "csv")
    # CSV is UTF-8 anywhere. A terminal gets what it can display.
    _never_fail_on_a_character("utf-8" if form == "csv" else None)
    if form != "table":
        if names is None:
            del columns["rank"]
        (_print_csv if form == "csv" else _print_json)(columns)
    elif served:
        _print_table(columns)
    if missing := len(people) - served:
        whom = "" if is_one else f" for {missing:,} users"
        note(
            f"{model.method} found nothing to recommend{whom}. Give other items, restrict the "
            "list less, or try another method."
        )
    if is_one and (taste := _taste_lines(model, people)):
        print(*taste, sep="\n", file=sys.stdout if form == "table" else sys.stderr)


def _print_json(columns: Table) -> None:
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    print("[", ",\n".join(map(json.dumps, rows)), "]", sep="\n")


def _print_csv(columns: Table) -> None:
    def safe(values: list[Any]) -> Iterable[Any]:
        texts = {value: cell(printable(value)) for value in set(values) if isinstance(value, str)}
        return map(texts.get, values) if texts else values

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*map(safe, columns.values()), strict=True))


def _print_table(columns: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    shown = {title: columns[name] for name, title in _HEADINGS.items() if name in columns}
    shown["Score"] = [
        f"{score:.3f}" if abs(score) < 100 else f"{score:.0f}" for score in shown["Score"]
    ]
    shown["Item"] = columns["item"]
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in shown:
        grid.add_column(
            name, justify="right" if name in ("#", "Score") else "left", overflow="fold"
        )
    for row in zip(*shown.values(), strict=True):
        grid.add_row(*(Text(printable(str(value))) for value in row))
    # In a pipe, one line an item.
    Console(width=None if sys.stdout.isatty() else 1000).print(grid)


def _taste_lines(model: Model, people: Profiles) -> list[str]:
    [profile] = model.catalogue.for_methods(people)
    if not isinstance(model.recommender, ContentRanker):
        return []
    sides, names = taste_of(model.recommender, profile), model.catalogue.attribute_names
    lines = [
        f"  {label}: {printable(', '.join(names[at] for at in side)) or 'nothing is certain yet'}"
        for label, side in zip(("Likes", "Dislikes"), sides, strict=False)
    ]
    return ["", "Your taste, as far as your ratings show it:", *lines] if lines else []
