"""`bayes`: one user's ratings and item attributes, under fixed priors."""

from typing import Self

from numpy.typing import ArrayLike

from firstrate.arrays import Floats
from firstrate.content.estimator import RatingRegressor
from firstrate.content.inference.belief import Belief

Prediction = Floats | tuple[Floats, Floats]


class BayesRegressor(RatingRegressor):
    """Predicts one user's ratings from a few of them, with an uncertainty for each.

    Parameters
    ----------
    scale : (min, max, step)
        The rating scale. The priors are fixed relative to it, so there is nothing to tune.

    Examples
    --------
    >>> X = [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1]] * 3
    >>> model = BayesRegressor(scale=(1, 5, 1)).fit(X, [5, 5, 2, 2] * 3)
    >>> ratings, deviations = model.predict([[1, 0, 0], [0, 0, 1]], return_std=True)
    >>> ratings.round()
    array([5., 2.])
    """

    def __init__(self, scale: tuple[float, float, float] = (1, 5, 1)) -> None:
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to items x attributes of 0 and 1, and one rating an item."""
        items, ratings = self._training_set(X, y)
        self.belief_ = Belief(self.scale_, items, ratings)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Prediction:
        """Each rating's predictive median and, on request, its standard deviation."""
        items = self._items(X)
        ratings, deviations = self.belief_.predict(items)
        return (ratings, deviations) if return_std else ratings

    def preference(self, X: ArrayLike) -> Floats:
        """For ranking: `predict`, with its few ties broken."""
        items = self._items(X)
        return self.belief_.preference(items)
