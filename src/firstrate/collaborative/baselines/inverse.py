"""The inverse of a positive definite matrix, in float32, while other threads run."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

BAND_ROWS = 256


def ridge_inverse(products: NDArray[np.floating], penalty: float) -> NDArray[np.float32]:
    """The inverse of `products + penalty * identity`. Only the upper triangle is read.

    >>> ridge_inverse(np.array([[1.0, 1.0], [1.0, 1.0]]), 1).astype(float).round(2).tolist()
    [[0.67, -0.33], [-0.33, 0.67]]
    """
    # Near the identity, small entries stay clear of the subnormal numbers, which are slow.
    matrix = np.divide(products, penalty, dtype=np.float32, order="C")
    matrix[np.diag_indices_from(matrix)] += 1
    for routine in ("spotrf", "spotri"):
        _lapack(routine, matrix)
    for start in range(0, len(matrix), BAND_ROWS):
        band = slice(start, start + BAND_ROWS)
        matrix[band, :start] = matrix[:start, band].T
        matrix[band, band] = np.triu(matrix[band, band]) + np.triu(matrix[band, band], 1).T
    matrix /= penalty
    return matrix


def _lapack(routine: str, matrix: NDArray[np.float32]) -> None:
    """On the upper triangle, in place. SciPy's own wrappers would stop all other threads."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", routine)
    call = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)(address)
    size, status = ctypes.byref(ctypes.c_int(len(matrix))), ctypes.c_int()
    call(b"L", size, matrix.ctypes.data, size, ctypes.byref(status))
    if status.value:
        raise np.linalg.LinAlgError(f"{routine} failed with status {status.value}.")
