"""A scikit-learn regressor's stand-in, which calls the library where its own code would differ."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from firstrate.arrays import Floats
from firstrate.errors import InputError


class CompiledRegressor(ABC):
    """Takes the library's own keywords. Checks shapes, since compiled code would read past them."""

    LIBRARY: ClassVar[str]
    """The class's name, because it is slow to import and seldom needed."""

    def __init__(self, random_state: int = 0, **settings: Any) -> None:
        self.random_state = random_state
        self.settings = settings

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        items, ratings = np.array(X, np.float64, order="C"), np.array(y, np.float64)
        if items.ndim != 2 or ratings.shape != items.shape[:1] or not items.size:
            raise InputError(
                "Expected a matrix of items x attributes and one rating an item, not the shapes "
                f"{items.shape} and {ratings.shape}."
            )
        self.n_features_in_, self.library_ = items.shape[1], None
        if not self.settings and self._covers(items, ratings):
            self._fit(items, ratings, np.uint32(self.random_state))
        else:
            library = resolve_name(self.LIBRARY)(random_state=self.random_state, **self.settings)
            self.library_ = library.fit(items, ratings)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        items, width = np.ascontiguousarray(X, np.float64), self.n_features_in_
        if items.shape[1:] != (width,):
            raise InputError(f"Expected items x {width} attributes, not the shape {items.shape}.")
        return self._predict(items) if self.library_ is None else self.library_.predict(items)

    def _covers(self, X: Floats, y: Floats) -> bool:
        return bool(np.isfinite(X).all() and np.isfinite(y).all())

    @abstractmethod
    def _fit(self, X: Floats, y: Floats, seed: np.uint32) -> None: ...

    @abstractmethod
    def _predict(self, X: Floats) -> Floats: ...
