"""`bayes_prior`: `bayes`, started from aggregates of other users' ratings."""

from typing import Self

from numpy.typing import ArrayLike

from firstrate.content.bayes import BeliefRegressor, Prediction
from firstrate.content.inference.liking import Floats


class PriorBayesRegressor(BeliefRegressor):
    """`BayesRegressor`, whose `fit` and `predict` also take `prior=Prior.rows(items)`.

    The prior must be learned on the same scale, and without this user if they are evaluated.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, *, prior: Floats) -> Self:
        return self._fit(X, y, prior)

    def predict(self, X: ArrayLike, return_std: bool = False, *, prior: Floats) -> Prediction:
        """Each rating's predictive median and, on request, its standard deviation."""
        return self._predict(X, return_std, prior)
