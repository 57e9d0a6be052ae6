"""How much new direction an item would add to those already asked."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def signed(rows: ArrayLike) -> NDArray[np.float64]:
    """0/1 rows as 1/-1 rows: how liking an attribute moves the distance to each item."""
    return 1.0 - 2.0 * np.asarray(rows, dtype=np.float64)


def farthest_from_span(candidates: ArrayLike, asked: ArrayLike) -> NDArray[np.float64]:
    """The Euclidean distance of each candidate's ±1 row from the span of the asked ±1 rows.

    Both arguments are 0/1 matrices of items x attributes, and `asked` may be empty. Rounding makes
    equal distances compare equal, so that the caller's seed decides ties and float noise does not.

    >>> farthest_from_span([[1, 1], [0, 0], [1, 0]], asked=[[1, 1]]).round(3)
    array([0.   , 0.   , 1.414])
    """
    rows = signed(candidates)
    width = rows.shape[1]
    squares = np.full(len(rows), float(width))
    if np.size(asked):
        _, strengths, directions = np.linalg.svd(signed(asked), full_matrices=False)
        basis = directions[strengths > 1e-9 * strengths[0]]
        squares -= np.square(rows @ basis.T).sum(axis=1)
    return np.sqrt(np.round(np.maximum(squares, 0.0), 7))
