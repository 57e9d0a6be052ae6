"""Lists that are the same for everyone. A method that loses to these has learned nothing."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import batches
from firstrate.core.profiles import Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.errors import InputError

DAY = 86_400


class Popular(Recommender):
    """Scores each item by its number of training ratings."""

    KIND = "plain list"
    STATE: ClassVar = {"scores": "scores_"}

    def fit(self, training: Training) -> Self:
        self.scores_ = self._scores(training)
        return self

    def score_many(self, profiles: Profiles) -> NDArray[np.floating]:
        return np.tile(self.scores_, (len(profiles), 1))

    def _scores(self, training: Training) -> NDArray[np.float64]:
        return training.item_counts.astype(np.float64)


class MostLiked(Popular):
    """Scores each item by its number of likes."""

    def _scores(self, training: Training) -> NDArray[np.float64]:
        return training.item_sums(training.liked)


class Trending(Popular):
    """Scores each item by its likes, each of which loses half its weight every `half_life` days."""

    def __init__(self, half_life: float = 90) -> None:
        if not half_life > 0:
            raise InputError(f"half_life is a number of days above 0, not {half_life!r}.")
        self.half_life = half_life

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        """From a two-thousandth of the time that the data spans, to where nothing fades."""
        assert training.times is not None
        days = max(float(np.ptp(training.times)), 1.0) / DAY
        half_life = {"min": days / 2000, "max": 4 * days, "limits": [days / 1e6, 4 * days]}
        return {"half_life": half_life | {"log": True, "natural": "max"}}

    def _scores(self, training: Training) -> NDArray[np.float64]:
        times = training.times
        assert times is not None
        weights, latest = np.zeros(len(times)), times.max()
        for part in batches(len(times)):
            # The floor keeps the oldest likes above none at all.
            halvings = np.minimum((latest - times[part]) / (self.half_life * DAY), 900)
            weights[part] = training.liked[part] * np.exp2(-halvings)
        return training.item_sums(weights)
