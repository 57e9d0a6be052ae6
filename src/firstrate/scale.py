"""A rating scale and its grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Scale(NamedTuple):
    min: float
    max: float
    step: float

    @property
    def span(self) -> float:
        return self.max - self.min

    @property
    def levels(self) -> int:
        return round(self.span / self.step) + 1

    @property
    def typical(self) -> float:
        """The rating to expect with no evidence: people mostly rate what they like."""
        return self.min + 0.7 * self.span

    def level(self, ratings: ArrayLike) -> NDArray[np.int64]:
        """The nearest level, counted from 0 at `min`, with halves going up."""
        # Nine decimals keep a half that float arithmetic left at 0.4999999999999 a half.
        steps = np.round((np.asarray(ratings, dtype=np.float64) - self.min) / self.step, 9)
        return np.clip(np.floor(steps + 0.5), 0, self.levels - 1).astype(np.int64)

    def snap(self, ratings: ArrayLike) -> NDArray[np.float64]:
        """The nearest rating on the grid."""
        return np.round(self.min + self.step * self.level(ratings).astype(np.float64), 9)
