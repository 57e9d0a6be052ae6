"""Questions in an order that is fixed in advance, and takes no thought."""

from typing import Self

import numpy as np

from firstrate.collaborative.profile import Columns, Profile
from firstrate.collaborative.training import Training
from firstrate.seeds import name_keys


class BestKnown:
    """The most rated items first."""

    def fit(self, training: Training) -> Self:
        self.order_ = self._order(training)
        return self

    def ask(self, profile: Profile, count: int) -> Columns:
        """The next `count` items to ask about, given the answers so far."""
        asked = {*profile.items.tolist(), *profile.unknown.tolist()}
        first = self.order_[: count + len(asked)].tolist()
        return np.array([item for item in first if item not in asked][:count], np.int64)

    def _order(self, training: Training) -> Columns:
        return np.lexsort((training.item_keys, -training.item_counts))


class Random(BestKnown):
    def _order(self, training: Training) -> Columns:
        return np.argsort(name_keys(training.seed, "random questions", training.items))
