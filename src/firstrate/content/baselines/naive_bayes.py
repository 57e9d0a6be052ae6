"""The paper's naive Bayes baseline: a classifier over the rating levels."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.naive_bayes import BernoulliNB

from firstrate.scale import Scale


class NaiveBayesRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, scale: tuple[float, float, float]) -> None:
        self.scale = scale

    def fit(self, X: NDArray[np.float64], y: NDArray[np.float64]) -> Self:
        with warnings.catch_warnings():
            # On a fine scale, most ratings have a level to themselves.
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.classifier_ = BernoulliNB().fit(X, Scale(*self.scale).level(y))
        return self

    def predict(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        scale = Scale(*self.scale)
        return scale.min + scale.step * self.classifier_.predict(X)
