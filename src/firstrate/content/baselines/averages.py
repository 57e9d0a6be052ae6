"""Predictors that ignore the attributes. A method that loses to these has learned nothing."""

from typing import Self

import numpy as np

from firstrate.arrays import Floats
from firstrate.scale import Scale


class Constant:
    """The scale's typical rating, whatever the user said."""

    def __init__(self, scale: tuple[float, float, float]) -> None:
        self.scale = scale

    def fit(self, X: Floats, y: Floats) -> Self:
        self.rating_ = Scale(*self.scale).typical
        return self

    def predict(self, X: Floats) -> Floats:
        return np.full(len(X), self.rating_)


class ShrunkMean(Constant):
    """The user's mean, with some imaginary ratings at the typical one."""

    def __init__(self, scale: tuple[float, float, float], imaginary_ratings: int) -> None:
        super().__init__(scale)
        self.imaginary_ratings = imaginary_ratings

    def fit(self, X: Floats, y: Floats) -> Self:
        imagined = self.imaginary_ratings * Scale(*self.scale).typical
        self.rating_ = (float(np.sum(y)) + imagined) / (len(y) + self.imaginary_ratings)
        return self
