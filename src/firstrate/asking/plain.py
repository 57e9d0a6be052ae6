"""Questions in an order that is fixed in advance, and takes no thought."""

from typing import ClassVar, Self

import numpy as np

from firstrate.arrays import Columns
from firstrate.core.profiles import Profile
from firstrate.core.storable import Storable
from firstrate.core.training import Training
from firstrate.seeds import name_keys


class FixedOrder(Storable):
    """Asks everyone about the same items, in the order `order_`."""

    KIND = "fixed questions"
    STATE: ClassVar = {"order": "order_"}

    is_fixed = True
    """Whether everyone gets the same questions, so that a study need work them out only once."""

    def fit(self, training: Training) -> Self:
        return self.start_from(self._order(training))

    def start_from(self, order: Columns) -> Self:
        self.order_ = order
        return self

    def ask(self, profile: Profile, count: int) -> Columns:
        """The next `count` items to ask about, given the answers so far."""
        asked = np.append(profile.items, profile.unknown)
        first = self.order_[: count + len(asked)]
        return first[~np.isin(first, asked)][:count]

    def _order(self, training: Training) -> Columns:
        raise NotImplementedError


class BestKnown(FixedOrder):
    """The most rated items first."""

    def _order(self, training: Training) -> Columns:
        return training.by_popularity


class Random(FixedOrder):
    def _order(self, training: Training) -> Columns:
        return np.argsort(name_keys(training.seed, "random questions", training.items))


def in_front(order: Columns, places: Columns) -> Columns:
    """The order with some of its places moved to the front.

    >>> in_front(np.array([7, 8, 9]), np.array([2, 0]))
    array([9, 7, 8])
    """
    return np.append(order[places], np.delete(order, places))
