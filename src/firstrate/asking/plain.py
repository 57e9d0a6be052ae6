"""Questions in an order that is fixed in advance, and takes no thought."""

from typing import TYPE_CHECKING, Self

import numpy as np

from firstrate.collaborative.profile import Columns, Profile
from firstrate.seeds import name_keys

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training


class BestKnown:
    """The most rated items first."""

    is_fixed = True
    """Whether everyone gets the same questions, so that a study need work them out only once."""

    def fit(self, training: "Training") -> Self:
        self.order_ = self._order(training)
        return self

    def ask(self, profile: Profile, count: int) -> Columns:
        """The next `count` items to ask about, given the answers so far."""
        asked = np.append(profile.items, profile.unknown)
        first = self.order_[: count + len(asked)]
        return first[~np.isin(first, asked)][:count]

    def _order(self, training: "Training") -> Columns:
        return by_fame(training)


class Random(BestKnown):
    def _order(self, training: "Training") -> Columns:
        return np.argsort(name_keys(training.seed, "random questions", training.items))


def by_fame(training: "Training") -> Columns:
    """All items, the most rated first."""
    return np.lexsort((training.item_keys, -training.item_counts))


def in_front(order: Columns, places: Columns) -> Columns:
    """The order with some of its places moved to the front.

    >>> in_front(np.array([7, 8, 9]), np.array([2, 0]))
    array([9, 7, 8])
    """
    return np.append(order[places], np.delete(order, places))
