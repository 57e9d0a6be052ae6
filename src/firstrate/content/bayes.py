"""`bayes`: one user's ratings and item attributes, under fixed priors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from firstrate.content.inference.belief import Belief
from firstrate.content.inference.liking import Floats
from firstrate.errors import InputError
from firstrate.scale import Scale

Prediction = Floats | tuple[Floats, Floats]


class BeliefRegressor(RegressorMixin, BaseEstimator):
    """What `bayes` and `bayes_prior` share: a `Belief` behind scikit-learn's checks."""

    def __init__(self, scale: tuple[float, float, float] = (1, 5, 1)) -> None:
        self.scale = scale

    def _fit(self, X: Any, y: Any, prior: Floats | None) -> Self:
        scale = Scale(*map(float, self.scale))
        if not 0 < scale.step <= scale.span:
            raise InputError(f"scale must be (min, max, step), rising, not {self.scale!r}.")
        X = self._attributes(X, reset=True)
        ratings = np.asarray(y, np.float64).ravel()
        if len(ratings) != len(X):
            raise InputError(f"X has {len(X)} items, but y has {len(ratings)} ratings.")
        inside = np.abs(ratings - (scale.min + scale.max) / 2) <= scale.span / 2 + 1e-5
        if not inside.all():
            raise InputError(
                f"The rating {ratings[~inside][0]:g} is not between {scale.min:g} and "
                f"{scale.max:g}. Pass the ratings' own scale as scale=(min, max, step)."
            )
        self.belief_ = Belief(scale, X, ratings, prior)
        return self

    def _predict(self, X: Any, return_std: bool, prior: Floats | None) -> Prediction:
        if not hasattr(self, "belief_"):
            check_is_fitted(self)
        chances = self.belief_.chances(self._attributes(X, reset=False), prior)
        habits = self.belief_.habits
        ratings = habits.median(chances)
        return (ratings, habits.deviation(chances)) if return_std else ratings

    def _attributes(self, X: Any, reset: bool) -> Floats:
        # Checking a plain array as scikit-learn does would take longer than the fit.
        plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "biuf"
        if plain and np.isfinite(X).all() and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return X
        X = validate_data(self, X, reset=reset, accept_sparse=True)
        return X.toarray() if issparse(X) else X


class BayesRegressor(BeliefRegressor):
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to items x attributes of 0 and 1, and one rating an item."""
        return self._fit(X, y, None)

    def predict(self, X: ArrayLike, return_std: bool = False) -> Prediction:
        """Each rating's predictive median and, on request, its standard deviation."""
        return self._predict(X, return_std, None)
