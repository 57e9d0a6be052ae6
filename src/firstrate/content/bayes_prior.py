"""`bayes_prior`: `bayes`, started from aggregates of other users' ratings."""

from typing import Self

from numpy.typing import ArrayLike

from firstrate.arrays import Floats
from firstrate.content.bayes import Prediction
from firstrate.content.estimator import RatingRegressor
from firstrate.content.inference.belief import Belief


class PriorBayesRegressor(RatingRegressor):
    """`BayesRegressor`, whose methods also take `prior=Prior.rows(items)`.

    The prior must be learned on the same scale, and without this user if they are evaluated.
    """

    def __init__(self, scale: tuple[float, float, float] = (1, 5, 1)) -> None:
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike, *, prior: Floats) -> Self:
        """With no ratings at all, the model is that of an average user."""
        items, ratings = self._training_set(X, y, fewest=0)
        self.belief_ = Belief(self.scale_, items, ratings, prior)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False, *, prior: Floats) -> Prediction:
        """Each rating's predictive median and, on request, its standard deviation."""
        items = self._items(X)
        ratings, deviations = self.belief_.predict(items, prior)
        return (ratings, deviations) if return_std else ratings

    def preference(self, X: ArrayLike, *, prior: Floats) -> Floats:
        """For ranking: `predict`, with its few ties broken."""
        items = self._items(X)
        return self.belief_.preference(items, prior)
