"""The largest entries in each row of an items x items product, without forming the product."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Sparse
from firstrate.jit import kernel


def top_products(
    left: csr_array,
    right: csr_array,
    count: int,
    divisors: tuple[NDArray[np.float64], NDArray[np.float64], float],
) -> csr_array:
    """The `count` largest entries in each row of `left.T @ right`, both being users x items.

    With `divisors` of (a, b, c), entry (i, j) is first divided by `a[i] * b[j] + c`. Of equal
    entries, the earlier column stays. The time follows the pairs of items that share a user, where
    irspack's also grows with the square of the catalogue.

    >>> feedback = csr_array([[1.0, 1, 0], [1, 1, 1], [1, 0, 0]])
    >>> top_products(feedback, feedback, 2, (np.ones(3), np.ones(3), 0.0)).toarray()
    array([[3., 2., 0.],
           [2., 2., 0.],
           [1., 1., 0.]], dtype=float32)
    """
    by_item, items = left.T.tocsr(), left.shape[1]
    reachable = csr_array((np.ones(by_item.nnz), by_item.indices, by_item.indptr), by_item.shape)
    room = int(np.minimum(reachable @ np.diff(right.indptr), min(count, items)).sum())
    start, columns, values = _top_products(_parts(by_item), _parts(right), count, *divisors, room)
    return csr_array((values, columns, start), (items, items))


def _parts(matrix: csr_array) -> Sparse:
    columns = matrix.indices.astype(np.int32, copy=False)
    return matrix.indptr.astype(np.int64), columns, matrix.data.astype(np.float32, copy=False)


@kernel(nogil=True)
def _top_products(
    by_item: Sparse,
    by_user: Sparse,
    count: int,
    row_factors: NDArray[np.float64],
    column_factors: NDArray[np.float64],
    offset: float,
    room: int,
) -> Sparse:
    item_start, users, item_values = by_item
    user_start, items, user_values = by_user
    width = len(row_factors)
    start = np.zeros(width + 1, np.int64)
    columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
    sums, touched, entries = np.zeros(width), np.empty(width + 1, np.uint32), np.empty(width)
    for row in range(width):
        found = 0
        for at in range(item_start[row], item_start[row + 1]):
            user, weight = users[at], np.float64(item_values[at])
            for other in range(np.uint64(user_start[user]), np.uint64(user_start[user + 1])):
                column = np.uint32(items[other])
                touched[found] = column
                found += sums[column] == 0
                sums[column] += weight * user_values[other]
        for place, column in enumerate(touched[:found]):
            entries[place] = sums[column] / (row_factors[row] * column_factors[column] + offset)
            sums[column] = 0
        least, last_tied = _cut_off(entries[:found], touched[:found], count)
        end = start[row]
        for place, column in enumerate(touched[:found]):
            if entries[place] > least or (entries[place] == least and column <= last_tied):
                columns[end], values[end] = column, entries[place]
                end += 1
        start[row + 1] = end
    return start, columns[: start[-1]], values[: start[-1]]


@kernel(nogil=True)
def _cut_off(
    entries: NDArray[np.float64], columns: NDArray[np.uint32], count: int
) -> tuple[float, int]:
    """The smallest of the `count` largest entries, and the last column that may have that value."""
    if len(entries) <= count:
        return -np.inf, 0
    least = np.partition(entries, len(entries) - count)[len(entries) - count]
    places_left = count - (entries > least).sum()
    tied = np.partition(columns[entries == least], places_left - 1)
    return least, int(tied[places_left - 1])
