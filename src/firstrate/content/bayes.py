"""`bayes` and `bayes_prior` as a scikit-learn regressor."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from firstrate.content.belief import Belief, Floats
from firstrate.scale import Scale


class BayesRegressor(RegressorMixin, BaseEstimator):
    """Predicts one user's ratings from a few of them, with fixed priors.

    This one class is both methods: it is `bayes_prior` when `fit` and `predict` are given
    `prior=Prior.rows(items)`, and `bayes` otherwise.
    """

    def __init__(self, scale: tuple[float, float, float] = (1, 5, 1)) -> None:
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike, prior: Floats | None = None) -> Self:
        self.belief_ = Belief(Scale(*self.scale), X, y, prior)
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False, prior: Floats | None = None
    ) -> Floats | tuple[Floats, Floats]:
        ratings, deviations = self.belief_.predict(X, prior)
        return (ratings, deviations) if return_std else ratings
