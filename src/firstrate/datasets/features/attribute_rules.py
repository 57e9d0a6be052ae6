"""How one field of the descriptions becomes attributes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from firstrate.datasets.features.descriptions import Field
from firstrate.datasets.tabular.cells import MISSING, Codes

_NO_VALUE = (MISSING - {"none"}) | {"(no genres listed)"}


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
