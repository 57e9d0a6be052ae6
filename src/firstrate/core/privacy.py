"""What keeps a list or a model file from giving away one person's history."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.core.profiles import Profiles

MIN_RATERS = 3
"""An item that fewer people have met is *rare*. What goes with it is what those few did."""
MIN_GROUP = 5
"""Nothing that a model keeps about a group of users may stand for fewer people than this."""


def without_rare_items(
    profiles: Profiles, counts: NDArray[np.integer], min_raters: int, model: Any
) -> Profiles:
    """The profiles as `model` may see them, so that a rare item says nothing about other items.

    A model that relates items by their attributes alone sees everything, as it has no history to
    give away.
    """
    if getattr(model, "relates_items_by_attributes", False) or min_raters <= 1:
        return profiles
    profiles, unknown = (
        profiles.keeping(counts[profiles.rated.items] >= min_raters),
        profiles.unknown,
    )
    if len(unknown.items):
        profiles = replace(profiles, unknown=unknown.keeping(counts[unknown.items] >= min_raters))
    return profiles
