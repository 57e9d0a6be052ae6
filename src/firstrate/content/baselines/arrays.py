"""The checks that compiled code needs, since it reads past an array's end without a word."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firstrate.errors import InputError

Floats = NDArray[np.float64]


def checked_training_set(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    items, ratings = np.array(X, np.float64, order="C"), np.array(y, np.float64)
    if items.ndim != 2 or ratings.shape != items.shape[:1] or not items.size:
        raise InputError(
            "Expected a matrix of items x attributes and one rating an item, not the shapes "
            f"{items.shape} and {ratings.shape}."
        )
    return items, ratings


def checked_items(X: ArrayLike, width: int) -> Floats:
    items = np.ascontiguousarray(X, np.float64)
    if items.shape[1:] != (width,):
        raise InputError(f"Expected items x {width} attributes, not the shape {items.shape}.")
    return items
