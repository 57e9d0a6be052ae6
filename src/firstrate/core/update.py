"""What a method that keeps learning is told after its fit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Floats, Integers, Mask, Texts, Times
from firstrate.core.profiles import Profiles


class Update(NamedTuple):
    """What a method's `update` is given: the ratings or events since it last heard, in time order.

    The fields from `items` to `places` have one entry for each. New items take the next columns,
    so `score` must return `width` numbers from then on. This method counts people:

    >>> class People:
    ...     def fit(self, training):
    ...         self.counts = training.item_counts.copy()
    ...     def update(self, update):
    ...         self.counts = np.pad(self.counts, (0, len(update.new_items)))
    ...         np.add.at(self.counts, update.items, update.is_first)
    ...     def score(self, profile):
    ...         return self.counts
    """

    width: int
    """How many items are known now."""
    new_items: Texts
    """The ids of the last columns, which were not known before."""
    new_titles: Texts
    items: Columns
    ratings: Floats
    times: Times
    told: Times
    """The time, or when `min_item_ratings` let the item in if that was later. It never falls."""
    is_first: Mask
    """Whether the user meets the item for the first time."""
    likes: NDArray[np.int8]
    """1 where the user comes to like the item, -1 where a new rating takes a like back, or 0."""
    first_times: Times
    """When the user first met the item."""
    users: Integers
    """A place in `histories`. It means nothing in the next update."""
    places: Integers
    """How many items of the user's history they had met before."""
    histories: Profiles
    """A profile for each user: their latest earlier items, then those of this update.

    It has their context, and each item's first rating.
    """
