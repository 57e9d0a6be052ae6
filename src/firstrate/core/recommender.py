"""What every built-in method that ranks the catalogue has in common."""

from copy import deepcopy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from firstrate.core.profiles import Profile, Profiles
from firstrate.core.storable import Storable


class Recommender(Storable):
    """A built-in method. It defines `fit(training)`, and `score` or `score_many`.

    It may also define `update(update)`, to keep learning, and `shortlists(profiles, counts)`, so
    that a list costs less than a score for every item. That gives, as `ScoreRows`, the head of each
    profile's ranking: items that all score above the rest, and if it can at least `counts` of them.
    """

    holds_histories = False
    """Whether the fitted method keeps what single users did, so that its file must be guarded."""
    relates_items_by_attributes = False
    """Whether it relates items by their attributes alone, and not by who met them."""

    history_length = 0
    """How many of a user's earlier items its `update` reads."""

    @property
    def is_live(self) -> bool:
        """Whether it keeps learning after its fit."""
        return hasattr(self, "update")

    def branch(self) -> Self:
        """A copy whose `update` leaves this one as it is."""
        return deepcopy(self)

    def score(self, profile: Profile) -> NDArray[np.floating]:
        """One score an item, higher is better. NaN leaves the item off the list."""
        return np.array(self.score_many(Profiles.of([profile]))[0], np.float64)

    def score_many(self, profiles: Profiles) -> NDArray[np.floating]:
        """Profiles x items. A row never depends on the other profiles of its batch."""
        return np.array([self.score(profile) for profile in profiles])
