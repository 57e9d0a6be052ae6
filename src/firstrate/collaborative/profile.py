"""A profile in the form that the neighbour search needs."""

import numpy as np

from firstrate.core.profiles import Profile
from firstrate.core.training import Training
from firstrate.errors import InputError


def in_item_order(training: Training, profile: Profile) -> Profile:
    """The profile as the kernels need it, which check no bounds. One order gives one rounding."""
    items, ratings = np.asarray(profile.items, np.int64), np.asarray(profile.ratings, np.float64)
    if items.ndim != 1 or items.shape != ratings.shape or not np.isfinite(ratings).all():
        raise InputError("a profile needs a list of items and one finite rating for each.")
    order = np.argsort(items)
    items = items[order]
    last = len(training.items) - 1
    if len(items) and (items[0] < 0 or items[-1] > last or (items[1:] == items[:-1]).any()):
        raise InputError(f"a profile's items must be different columns from 0 to {last}.")
    return Profile(items, ratings[order])
