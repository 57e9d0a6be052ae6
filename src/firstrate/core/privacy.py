"""What keeps a list or a model file from giving away one person's history."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.core.profiles import Profiles

MIN_RATERS = 3
"""An item that fewer people have met is *rare*. What goes with it is what those few did."""
MIN_GROUP = 5
"""Nothing that a model keeps about a group of users may stand for fewer people than this."""


def without_rare_items(profiles: Profiles, is_rare: NDArray[np.bool_], model: Any) -> Profiles:
    """The profiles as `model` may see them, so that a rare item says nothing about other items.

    A model that relates items by their attributes alone sees everything, as it has no history to
    give away.
    """
    if getattr(model, "relates_items_by_attributes", False):
        return profiles
    return profiles.without(is_rare)
