"""EASE's scores for a batch. Each profile's sums run in one order, whatever else is in it."""

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Floats32, Sparse
from firstrate.jit import kernel

# This many profiles pass through the training matrix side by side.
LANES = 128


@kernel(nogil=True)
def _combine(matrix: Sparse, row: int, table: Floats32, sums: Floats32) -> None:
    """One row of `matrix @ table`. Four terms at a time spare most of the stores."""
    start, columns, values = matrix
    sums[:] = 0
    first, end = np.int64(start[row]), np.int64(start[row + 1])
    for at in range(first, end - 3, 4):
        a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
        i, j, k, m = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
        for to in range(len(sums)):
            sums[to] += a * table[i, to] + b * table[j, to] + (c * table[k, to] + d * table[m, to])
    for at in range(end - (end - first) % 4, end):
        a, i = values[at], columns[at]
        for to in range(len(sums)):
            sums[to] += a * table[i, to]


@kernel(nogil=True)
def score_by_items(
    inputs: Sparse, rows: NDArray[np.intp], weights: Floats32, scores: Floats32
) -> None:
    for row in rows:
        _combine(inputs, row, weights, scores[row])


@kernel(nogil=True)
def score_by_users(
    inputs: Sparse, rows: NDArray[np.intp], weights: Floats32, raters: Sparse, scores: Floats32
) -> None:
    """`raters` is items x users."""
    items, users = weights.shape[0], weights.shape[1] - 1
    factors, own = weights[:, users].copy(), np.empty(users, np.float32)
    likeness, sums = np.zeros((users, LANES), np.float32), np.empty((items, LANES), np.float32)
    for first in range(0, len(rows), LANES):
        some = rows[first : first + LANES]
        for lane, row in enumerate(some):
            _combine(inputs, row, weights, own)
            likeness[:, lane] = own
        for item in range(items):
            _combine(raters, item, likeness, sums[item])
        for block in range(0, items, 32):
            for lane, row in enumerate(some):
                for item in range(np.uint64(block), np.uint64(min(block + 32, items))):
                    scores[row, item] = sums[item, lane] * factors[item]
