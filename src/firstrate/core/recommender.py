"""What every built-in method that ranks the catalogue has in common."""

import numpy as np
from numpy.typing import NDArray

from firstrate.core.profiles import Profile, Profiles
from firstrate.core.storable import Storable


class Recommender(Storable):
    """A built-in method. It defines `fit(training)`, and `score` or `score_many`."""

    holds_histories = False
    """Whether the fitted method keeps what single users did, so that its file must be guarded."""
    relates_items_by_attributes = False
    """Whether it relates items by their attributes alone, and not by who met them."""

    def score(self, profile: Profile) -> NDArray[np.floating]:
        """One score an item, higher is better. NaN leaves the item off the list."""
        return np.array(self.score_many(Profiles.of([profile]))[0], np.float64)

    def score_many(self, profiles: Profiles) -> NDArray[np.floating]:
        """Profiles x items. A row never depends on the other profiles of its batch."""
        return np.array([self.score(profile) for profile in profiles])
