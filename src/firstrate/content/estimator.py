"""What our scikit-learn regressors share: the checks of a scale, of items and of ratings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from firstrate.arrays import Floats
from firstrate.errors import InputError
from firstrate.scale import Scale


class RatingRegressor(RegressorMixin, BaseEstimator):
    """A regressor of ratings on a known scale.

    scikit-learn's checks take longer than most fits, so plain arrays that would pass skip them.
    """

    scale: tuple[float, float, float]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # The models follow the scale and not the spread of y, so they fit arbitrary data poorly.
        tags.regressor_tags.poor_score = True
        return tags

    def _training_set(self, X: Any, y: Any, fewest: int = 1) -> tuple[NDArray[Any], Floats]:
        self.scale_ = _checked_scale(self.scale)
        if _is_plain(X, 2) and _is_plain(y, 1) and len(X) == len(y):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(
                self, X, y, accept_sparse="csr", y_numeric=True, ensure_min_samples=fewest
            )
        return _dense(X), on_scale(y, self.scale_)

    def _items(self, X: Any) -> NDArray[Any]:
        known = _is_plain(X, 2) and X.shape[1] == getattr(self, "n_features_in_", None)
        if known and not hasattr(self, "feature_names_in_"):
            return X
        check_is_fitted(self)
        return _dense(validate_data(self, X, reset=False, accept_sparse="csr"))


def on_scale(y: Any, scale: Scale) -> Floats:
    """The ratings, or an error that points at the first one outside the scale."""
    ratings = np.asarray(y, np.float64)
    inside = ratings.clip(scale.min, scale.max)
    # An end of the scale such as 4.1 may have passed through float32.
    close = np.abs(ratings - inside) <= max(1e-5 * scale.step, 1e-6 * np.abs(scale[:2]).max())
    if not close.all():
        row = int(np.argmin(close))
        raise InputError(
            f"The rating {ratings[row]:g} in row {row} is off the scale from {scale.min:g} to "
            f"{scale.max:g}. Pass the ratings' own scale as scale=(min, max, step)."
        )
    return inside


def _checked_scale(given: Any) -> Scale:
    try:
        scale = Scale(*map(float, given))
        if scale.span > 0 and scale.step > 0:
            steps = scale.span / scale.step
            if abs(steps - round(steps)) < 1e-6 * round(steps):
                return scale
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"scale must be (min, max, step) with whole steps from min up to max, not {given!r}."
    )


def _is_plain(array: Any, dimensions: int) -> bool:
    plain = type(array) is np.ndarray and array.dtype.kind in "biuf"
    return plain and array.ndim == dimensions and array.size > 0 and bool(np.isfinite(array).all())


def _dense(X: Any) -> NDArray[Any]:
    return X.toarray() if issparse(X) else X
