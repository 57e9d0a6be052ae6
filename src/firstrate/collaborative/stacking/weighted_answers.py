"""A batch of profiles as the experts take them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Floats32, Integers
from firstrate.collaborative.stacking.history import Norms
from firstrate.core.profiles import Profiles

MAX_ANSWERS = 200
# Rehearsals show few items, so a longer profile is read as a cleaner one of this size.
FULL_SIZE = 20
FADING = 0.7


class Answers:
    """One entry an answer, by user. Items are numbered by popularity_rank.

    `known`, `liked`, `taste`, `latest` and `unknown` weigh the entries, each in its own way.
    """

    def __init__(self, profiles: Profiles, popularity_rank: Integers, norms: Norms) -> None:
        rated, unknown = profiles.rated, profiles.unknown
        owners = np.append(unknown.owners, rated.owners)
        order = np.argsort(owners, kind="stable")
        after = np.searchsorted(owners[order], owners[order], "right") - np.arange(len(order)) - 1
        order, after = order[after < MAX_ANSWERS], after[after < MAX_ANSWERS]
        self.owners, self.items = (
            owners[order],
            popularity_rank[np.append(unknown.items, rated.items)[order]],
        )
        self.start = np.searchsorted(self.owners, np.arange(len(profiles) + 1))
        ratings = np.append(np.full(len(unknown.items), -np.inf), profiles.ratings)[order]
        self.is_known, self.is_liked = ratings > norms.refusal, ratings >= norms.relevant
        self.sizes, self.misses = self.total(self.is_known), self.total(~self.is_known)
        self.surprises = self.is_known * norms.surprises(
            self.items, np.where(self.is_known, ratings, norms.mean)
        )
        self.leniency = self.total(self.surprises) / (self.sizes + 1.5)
        self.known = self.is_known * _damping(self.sizes)[self.owners]
        self.liked = self.known * self.is_liked
        self.taste = self.known * (self.surprises - self.leniency[self.owners])
        fresh = self.is_known * (FADING**after).astype(np.float32)
        # Centred, so that it tells the order alone.
        usual = self.total(fresh) / np.maximum(self.sizes, 1)
        self.latest = fresh - self.is_known * usual[self.owners]
        self.unknown = ~self.is_known * _damping(self.misses)[self.owners]

    def total(self, values: NDArray[np.generic]) -> Floats32:
        """Each user's sum of one number an entry."""
        sums = np.bincount(self.owners, values.astype(np.float64), len(self.start) - 1)
        return sums.astype(np.float32)

    def matrix(self, weights: NDArray[np.generic], width: int) -> csr_array:
        """Users x the `width` most rated items. Unlike BLAS, it multiplies each row alike."""
        values = (weights * (self.items < width)).astype(np.float32)
        entries = values, np.minimum(self.items, width - 1), self.start
        return csr_array(entries, (len(self.sizes), width))


def _damping(sizes: Floats32) -> Floats32:
    return (np.sqrt(np.minimum(sizes, FULL_SIZE)) / np.maximum(sizes, 1)).astype(np.float32)
