"""What one user's ratings say about their taste: a Gaussian process over items."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firstrate.scale import Scale

Floats = NDArray[np.float64]
NOISE = 0.18**2


def covariance(first: ArrayLike, second: ArrayLike) -> Floats:
    def unit(items: ArrayLike) -> Floats:
        rows = np.asarray(items, np.float64)
        return rows / np.sqrt(np.maximum(rows.sum(axis=1, keepdims=True), 1))

    return 0.09**2 + 0.09**2 * unit(first) @ unit(second).T


class Belief:
    def __init__(self, scale: Scale, X: ArrayLike, y: ArrayLike, prior: Floats | None) -> None:
        self.scale, self.X = scale, np.asarray(X)
        self.inverse = np.linalg.inv(covariance(X, X) + NOISE * np.eye(len(self.X)))
        self.weights = self.inverse @ (np.asarray(y) - self._start(prior))

    def _start(self, prior: Floats | None) -> Floats | float:
        return self.scale.typical if prior is None else prior[:, 0]

    def predict(self, X: ArrayLike, prior: Floats | None) -> tuple[Floats, Floats]:
        cross = covariance(X, self.X)
        variance = 2 * 0.09**2 + NOISE - ((cross @ self.inverse) * cross).sum(axis=1)
        mean = self._start(prior) + cross @ self.weights
        return np.clip(mean, self.scale.min, self.scale.max), self.scale.span * np.sqrt(variance)
