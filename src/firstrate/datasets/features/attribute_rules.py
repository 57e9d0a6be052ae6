"""How one field of the descriptions becomes attributes."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firstrate.datasets.data import Texts
from firstrate.datasets.features.descriptions import Field
from firstrate.datasets.tabular.cells import MISSING, Codes, number, quoted
from firstrate.errors import InputError

_YES = {"1", "1.0", "1,0", "yes", "true", "✓", "wahr", "vrai", "ja", "oui"}
_NO = {"0", "0.0", "0,0", "no", "false", "falsch", "faux", "nein", "non"}
# One letter is a flag only beside its opposite: x and y are categories.
_FLAGS = [(_YES | {yes}, _NO | {no}) for yes, no in ("yn", "tf", "x0")]
_LIST_COLUMNS = {"genre", "genres", "tags", "categories", "keywords"}
_NO_VALUE = (MISSING - {"none"}) | {"(no genres listed)"}
_FREE_TEXT_VALUES = 100


class Pairs(NamedTuple):
    """Item `rows[i]` has the attribute `names[codes[i]]`."""

    names: list[str]
    rows: Codes
    codes: Codes


def spread(field: Field, attributes_of: Callable[[str], Iterable[str]]) -> Pairs:
    """Give each item the attributes that its values stand for."""
    lists = [list(attributes_of(text)) for text in field.values.texts.to_pylist()]
    lengths = np.array([len(names) for names in lists], np.int32)
    counts = lengths[field.values.codes]
    # Each entry takes a run of the flattened lists.
    shifts = (np.cumsum(lengths) - lengths)[field.values.codes] - (np.cumsum(counts) - counts)
    codes = np.repeat(shifts, counts) + np.arange(counts.sum())
    flat = [name for names in lists for name in names]
    return Pairs(flat, np.repeat(field.rows, counts), codes.astype(np.int32))


def listed(text: str) -> list[str]:
    """The values in a cell.

    >>> listed("Comedy | Drama"), listed("(no genres listed)")
    (['Comedy', 'Drama'], [])
    """
    return [part for part in map(str.strip, text.split("|")) if part.lower() not in _NO_VALUE]


def decade(year: str) -> list[str]:
    return [f"{year[:3]}0s"] if year else []


def weighted(field: Field, threshold: float) -> Pairs:
    kept = field.weights >= np.float32(threshold)
    return Pairs(field.values.texts.to_pylist(), field.rows[kept], field.values.codes[kept])


def column_pairs(name: str, field: Field, bins: int, items: Texts) -> Pairs:
    """A user's column as a flag, bins or categories."""
    field = field._replace(values=field.values.take(np.arange(len(field.rows))))
    texts = field.values.texts.to_pylist()
    given = [text for text in texts if text.lower() not in MISSING | {"unknown"}]
    words = {text.lower() for text in given}
    if yes := next((yes for yes, no in _FLAGS if words <= yes | no), None):
        return spread(field, lambda text: [name] * (text.lower() in yes))
    if numbers := _numbers(given):
        return _binned(name, field, numbers, bins)
    strays = [text for text in given if _numbers([text]) is None]
    if len(strays) <= len(given) / 4 and len(given) > bins:
        stray = (strays or [text for text in given if "," in text])[0]
        item = items[field.rows[np.argmax(field.values.codes == texts.index(stray))]]
        raise InputError(
            f"The items' column {quoted(name)} holds numbers, but item {quoted(item)} has "
            f"{quoted(stray)}. Write it like the others or leave the cell empty, or leave the "
            "column out with `attributes.columns`."
        )
    return _categories(name, field)


def is_free_text(pairs: Pairs) -> bool:
    """Whether nearly every item has a value of its own, as with a synopsis or an address."""
    return len(set(pairs.names)) > max(_FREE_TEXT_VALUES, 0.9 * len(pairs.rows))


def _categories(name: str, field: Field) -> Pairs:
    def values(text: str) -> list[str]:
        if name.lower() in _LIST_COLUMNS and "|" not in text:
            text = re.sub(r"^\[['\"]?|['\"]?\]$|['\"], ['\"]|[,;]", "|", text)
        return [f"{name}={value}" for value in listed(text)]

    pairs = spread(field, values)
    spellings = {one.casefold(): one for one in sorted(pairs.names)}  # Red and red are one.
    return pairs._replace(names=[spellings[one.casefold()] for one in pairs.names])


def _numbers(texts: list[str]) -> dict[str, float] | None:
    """The column's numbers, if all are written one way, perhaps with a currency or per cent sign.

    >>> _numbers(["$1,200.50", "$3"]), _numbers(["1.200,5", "0,25"])
    ({'$1,200.50': 1200.5, '$3': 3.0}, {'1.200,5': 1200.5, '0,25': 0.25})
    """
    for point, group in (".,", ",."):
        marks = f"[{group} '\u00a0\u202f]"
        grouped = re.compile(rf"-?[1-9]\d{{0,2}}({marks}\d{{3}})+([{point}]\d+)?")
        numbers = {}
        for text in texts:
            bare = text.strip("$€£¥% \u00a0")
            bare = re.sub(marks, "", bare) if grouped.fullmatch(bare) else bare
            if group in bare or (value := number(bare)) is None:
                break
            numbers[text] = value
        else:
            return numbers
    return None


def _binned(name: str, field: Field, numbers: dict[str, float], bins: int) -> Pairs:
    by_code = np.array([numbers.get(text, np.nan) for text in field.values.texts.to_pylist()])
    values = by_code[field.values.codes]
    rows, values = field.rows[~np.isnan(values)], values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) <= bins:
        names = [f"{name}={value:.12g}" for value in distinct]
        return Pairs(names, rows, np.searchsorted(distinct, values).astype(np.int32))
    # A bin ends with a value that occurs, so equal values are never parted.
    tops = np.unique(np.quantile(values, np.arange(1, bins + 1) / bins, method="inverted_cdf"))
    if len(tops) == 1:
        tops = distinct[-2:]
    ends = [0, *np.searchsorted(distinct, tops, side="right")]
    spans = [dict.fromkeys(distinct[[start, end - 1]]) for start, end in pairwise(ends)]
    names = [f"{name}={' to '.join(f'{value:.12g}' for value in span)}" for span in spans]
    return Pairs(names, rows, np.searchsorted(tops, values).astype(np.int32))
