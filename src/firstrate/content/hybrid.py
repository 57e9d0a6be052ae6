"""The hypercube paper's proposal: its own model at first, a standard learner later."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.svm import SVR

from firstrate.content.baselines.forest import Forest
from firstrate.content.hypercube.regressor import HypercubeRegressor


class HybridRegressor(RegressorMixin, BaseEstimator):
    """`small` for up to `switch` ratings, and `large` for more."""

    def __init__(
        self,
        scale: tuple[float, float, float],
        small: Literal["algo1", "algo2"],
        large: Literal["rf", "svr"],
        switch: int,
        solver: Literal["fast", "scip"],
        time_limit: float | None,
        random_state: int,
    ) -> None:
        self.scale = scale
        self.small = small
        self.large = large
        self.switch = switch
        self.solver = solver
        self.time_limit = time_limit
        self.random_state = random_state

    def fit(self, X: NDArray[np.float64], y: NDArray[np.float64]) -> Self:
        self.chosen_ = self._choose(len(y)).fit(X, y)
        return self

    def predict(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.chosen_.predict(X)

    def preference(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        """`predict` before any rounding to the grid."""
        return getattr(self.chosen_, "preference", self.chosen_.predict)(X)

    def _choose(self, ratings: int) -> Any:
        if ratings <= self.switch:
            return HypercubeRegressor(
                scale=self.scale,
                dont_care=self.small == "algo2",
                solver=self.solver,
                time_limit=self.time_limit,
                random_state=self.random_state,
            )
        if self.large == "rf":
            return Forest(random_state=self.random_state)
        return SVR()
