"""Checks that turn what users pass into the arrays that the solvers take."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from firstrate.arrays import Floats
from firstrate.content.hypercube.problem import Bits
from firstrate.errors import InputError
from firstrate.scale import Scale


def as_bits(X: Any) -> Bits:
    """A matrix of 0 and 1 as bytes, or an error that points at the first other value."""
    matrix = X.toarray() if issparse(X) else np.asarray(X)
    if matrix.ndim != 2:
        raise InputError(f"Expected a matrix of items x attributes, not the shape {matrix.shape}.")
    bits = matrix == 1
    if np.count_nonzero(bits) + np.count_nonzero(matrix == 0) != matrix.size:
        row, column = np.argwhere(~bits & (matrix != 0))[0]
        raise InputError(
            f"Attributes must be 0 or 1, but row {row}, column {column} holds "
            f"{matrix[row, column]}. Binarize them first."
        )
    return np.ascontiguousarray(bits).view(np.uint8)


def target_distances(ratings: Floats, scale: Scale, width: int) -> Floats:
    """The distance that each rating stands for: 0 for the best, `width` for the worst."""
    last = scale.levels - 1
    steps_down = (scale.max - ratings) / scale.step
    # A rating such as 4.1 that passed through float32 is still on its grid.
    nearest = np.rint(steps_down)
    steps_down = np.where(np.abs(steps_down - nearest) < 1e-5, nearest, steps_down)
    return steps_down.clip(0, last) * width / last
