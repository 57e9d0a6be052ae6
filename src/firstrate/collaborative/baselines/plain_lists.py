"""The yardstick that ignores the user."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Profile
from firstrate.collaborative.training import Training


class Popular:
    """Scores each item by its number of training ratings."""

    def fit(self, training: Training) -> Self:
        self.counts_ = training.item_counts
        return self

    def score(self, profile: Profile) -> NDArray[np.float64]:
        return self.counts_.astype(np.float64)
