"""The Gram matrix of a large sparse matrix, without a sparse product's time and memory."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.jit import kernel

# Products are summed into this many rows at a time, so that those rows stay in the cache.
BAND_ROWS = 256


@kernel(nogil=True)
def _add_upper_triangle(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    products: NDArray[np.float64],
) -> None:
    cursors = starts[:-1].copy()
    for band_end in range(BAND_ROWS, len(products) + BAND_ROWS, BAND_ROWS):
        for row in range(len(cursors)):
            first, end = cursors[row], starts[row + 1]
            while first < end and columns[first] < band_end:
                sums, value = products[columns[first]], np.float64(values[first])
                for second in range(np.uint64(first), np.uint64(end)):
                    sums[np.uint32(columns[second])] += value * values[second]
                first += 1
            cursors[row] = first


def gram(matrix: csr_array) -> NDArray[np.float32]:
    """The upper triangle of `matrix.T @ matrix`."""
    matrix.sort_indices()
    products = np.zeros((matrix.shape[1],) * 2)
    _add_upper_triangle(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
        products,
    )
    return products.astype(np.float32)
