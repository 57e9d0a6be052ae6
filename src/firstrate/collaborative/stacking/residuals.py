"""Ratings split into what is usual for the item, the user's leniency and the user's own taste."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]

# Means are shrunk towards 0 by this many imaginary ratings.
SHRINKAGE = 5


def logit(chances: NDArray[np.floating]) -> Floats:
    """Log-odds, kept finite."""
    chances = np.minimum(np.maximum(chances, 1e-3), 0.995)
    return np.log(chances / (1 - chances))


def sigmoid(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2


class Norms(NamedTuple):
    """What to expect of a rating. Biases and surprises are in standard deviations."""

    mean: float
    deviation: float
    biases: Floats

    def surprises(self, items: NDArray[np.integer], ratings: NDArray[np.floating]) -> Floats:
        return (ratings.astype(np.float32) - self.mean) / self.deviation - self.biases[items]


class Residuals:
    """Views of a users x items matrix of ratings. They share its pattern of entries."""

    def __init__(self, ratings: "csr_array", relevant: float) -> None:
        def view(values: NDArray) -> "csr_array":
            entries = values.astype(np.float32, copy=False), ratings.indices, ratings.indptr
            return type(ratings)(entries, shape=ratings.shape)

        self.ratings = ratings
        counts = np.diff(ratings.indptr)
        self.activity = counts.astype(np.float32)
        self.rated = view(np.ones(ratings.nnz, np.float32))
        self.liked = view(ratings.data >= np.float32(relevant))
        self.raters = self.rated.sum(axis=0)
        # Keeps the most rated items from deciding alone which users are alike.
        self.item_weights = (self.raters[:, None] + SHRINKAGE) ** -0.25

        mean = float(ratings.data.mean(dtype=np.float64))
        deviation = float(ratings.data.std(dtype=np.float64)) or 1.0
        biases = view((ratings.data - mean) / deviation).sum(axis=0) / (self.raters + SHRINKAGE)
        self.norms = Norms(mean, deviation, biases)
        self.taste = view(self.norms.surprises(ratings.indices, ratings.data))
        self.leniency = self.taste.sum(axis=1) / (self.activity + SHRINKAGE)
        self.taste.data -= np.repeat(self.leniency, counts)
