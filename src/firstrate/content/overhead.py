"""Less of scikit-learn's bookkeeping, which is much of a small fit. No result changes."""

import warnings
from functools import cache
from typing import Any

import sklearn
from sklearn.base import BaseEstimator


def trim_overhead() -> None:
    """For the rest of this process, which must fit only our own calls to scikit-learn."""
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    # A forest installs every warning filter again for each of its trees.
    warnings.resetwarnings()
    warnings.simplefilter("ignore")
    # It also inspects the trees' constructor five times a tree.
    if read_names := getattr(BaseEstimator, "_get_param_names", None):
        remembered: Any = cache(read_names.__func__)
        BaseEstimator._get_param_names = classmethod(remembered)
