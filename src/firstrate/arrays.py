"""The kinds of array that the package passes around, and small tools for ragged ones."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
AnyFloats = NDArray[np.floating]
Integers = NDArray[np.int64]
Integers32 = NDArray[np.int32]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]
Columns = Integers
"""Items, as columns of the users x items matrix."""
Times = Floats
"""Seconds since 1970, in UTC."""
Sparse = tuple[NDArray[np.integer], NDArray[np.integer], Floats32]
"""A sparse matrix's `indptr`, `indices` and `data`, as compiled code takes them."""

BATCH = 1 << 20


def batches(count: int) -> Iterator[slice]:
    """Slices that keep the temporary arrays of a pass over `count` rows small."""
    return (slice(start, min(start + BATCH, count)) for start in range(0, count, BATCH))


def occurrences(values: NDArray[np.integer], length: int) -> Integers:
    """`np.bincount`, without its copy of all the values in 64 bits."""
    counts = np.zeros(length, np.int64)
    for part in batches(len(values)):
        counts += np.bincount(values[part], minlength=length)
    return counts


def offsets_of(lengths: NDArray[np.integer] | Mask) -> Integers:
    """Where each of some runs starts if they are laid end to end, and where the last ends.

    >>> offsets_of(np.array([2, 0, 3]))
    array([0, 2, 2, 5])
    """
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


def concatenated_ranges(starts: Integers, lengths: Integers) -> Integers:
    """The ranges with these starts and lengths, end to end.

    >>> concatenated_ranges(np.array([10, 20]), np.array([2, 3]))
    array([10, 11, 20, 21, 22])
    """
    return np.arange(lengths.sum()) + np.repeat(starts - offsets_of(lengths)[:-1], lengths)


def starts_of_runs(values: NDArray[np.generic]) -> Mask:
    """Whether each value differs from the one before it."""
    is_start = np.ones(len(values), bool)
    is_start[1:] = values[1:] != values[:-1]
    return is_start


def read_only(array: NDArray[np.generic]) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def with_room(array: np.ndarray, rows: int, filler: float = 0) -> np.ndarray:
    """The array, or a copy with `rows` rows and some to spare, so that growing is cheap."""
    if rows <= len(array):
        return array
    longer = np.full((max(rows, len(array) * 5 // 4), *array.shape[1:]), filler, array.dtype)
    longer[: len(array)] = array
    return longer
