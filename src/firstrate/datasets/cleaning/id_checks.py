"""Signs that a column's ids are not what they seem."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from firstrate.arrays import occurrences
from firstrate.datasets.tabular.cells import Cells, quoted
from firstrate.errors import InputError

_ROUNDED_ID = r"^\d([.,]\d+)?[eE]\+(1[1-9]|[2-9]\d)$"
_BRACKETED_LIST = re.compile(r"\[.*\]|\{.*[,:].*\}", re.DOTALL)
_SAMPLED_ROWS = 5000
_LARGE_LOG_ROWS = 1000
_MANY_IDS = 20


def refuse_rounded(ids: Cells, label: str) -> None:
    """A large public file may hold a few such ids, which nobody can repair."""
    rounded = ids.where(pc.match_substring_regex(ids.texts, _ROUNDED_ID))
    if rounded.mean() > 0.001:
        raise InputError(
            f"{label} has ids such as {ids.text(int(np.argmax(rounded)))!r}: long numbers "
            "that were rounded, so that different ids became one. Export it again, with the ids "
            "as text."
        )


def refuse_lists(items: Cells, label: str) -> None:
    step = len(items.codes) // _SAMPLED_ROWS + 1
    if example := listing_cell(items.texts.take(items.codes[::step]).to_pylist()):
        raise InputError(
            f"{label}: the item cells hold lists, such as {quoted(example)}, and each would count "
            "as one item. Give each item a row, as pandas' `str.split` and `explode` do, or save "
            "them as real lists in JSON Lines or Parquet."
        )


def listing_cell(cells: Sequence[str]) -> str:
    """One of the cells, if they are lists of ids and not titles or ids made of parts.

    >>> listing_cell(["N1 N2 N3", "N2 N4"]), listing_cell(["3|red", "4|red"])
    ('N1 N2 N3', '')
    """
    bracketed = list(filter(_BRACKETED_LIST.fullmatch, cells))
    if len(bracketed) > len(cells) / 2:
        return next((cell for cell in bracketed if re.search("[, :]", cell)), "")
    for separator in "|;, ":
        split = {cell: [part.strip() for part in cell.split(separator)] for cell in cells}
        lists = {cell: parts for cell, parts in split.items() if len(parts) > 1}
        if separator == " ":  # Titles have spaces too, but not a digit in every word.
            lists = {cell: parts for cell, parts in lists.items() if all(map(has_digit, parts))}
        if len(lists) <= len(split) / 2:
            continue
        firsts = {parts[0] for parts in split.values()}
        others = {part for parts in lists.values() for part in parts[1:]}
        lengths = {len(parts) for parts in split.values()}
        # An id made of parts has a fixed number of them, recurs, and keeps each in its place.
        is_free = len(lengths) > 1 or (max(lengths) > 2 and len(split) > 0.9 * len(cells))
        if is_free and len(firsts & others) > len(firsts) / 4:
            return next(iter(lists))
    return ""


def has_digit(text: str) -> bool:
    return bool(re.search(r"\d", text))


def dominant_id(ids: Cells) -> tuple[str, float] | None:
    """The id that holds a tenth of a large log, and its share. It may stand for "unknown"."""
    if len(ids.codes) < _LARGE_LOG_ROWS or len(ids.texts) < _MANY_IDS:
        return None
    counts = occurrences(ids.codes, len(ids.texts))
    share = float(counts.max() / len(ids.codes))
    return (ids.texts[int(counts.argmax())].as_py(), share) if share >= 0.1 else None
