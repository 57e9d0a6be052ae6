"""The training ratings as the experts take them: in time order, and of a bounded size."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Floats32, concatenated_ranges
from firstrate.collaborative.training import shuffled_users
from firstrate.core.training import Training
from firstrate.seeds import pair_keys

# Means are shrunk towards 0 by this many imaginary ratings.
SHRINKAGE = 5


def logit(chances: NDArray[np.floating]) -> Floats32:
    """Log-odds, kept finite."""
    chances = np.minimum(np.maximum(chances, 1e-3), 0.995)
    return np.log(chances / (1 - chances))


class Norms(NamedTuple):
    """What to expect of a rating. Biases and surprises are in standard deviations."""

    mean: float
    deviation: float
    biases: Floats32
    relevant: float
    refusal: float
    """Up to this value an answer is no rating: on events, a "no" says that there was no event."""

    def surprises(self, items: NDArray[np.integer], ratings: NDArray[np.floating]) -> Floats32:
        return ((ratings - self.mean) / self.deviation).astype(np.float32) - self.biases[items]


class History:
    """One entry a rating, by user and then by time.

    Items are numbered from the most rated down, and users are shuffled by what they rated.
    So no id's place in a file, and no user's name, has any effect.
    """

    def __init__(self, training: Training) -> None:
        self.by_popularity = training.by_popularity
        self.popularity_rank = np.argsort(self.by_popularity)
        rows = training.rows
        users, keys = shuffled_users(training)
        counts = np.diff(rows.start)[users]
        self.start = np.append(0, np.cumsum(counts))
        self.users = np.repeat(np.arange(len(users), dtype=np.int32), counts)
        entries = concatenated_ranges(rows.start[users], counts)
        times = np.zeros(len(entries)) if training.times is None else training.times[entries]
        ties = pair_keys(keys[self.users], training.item_keys[rows.items[entries]])
        _, moments, sizes = np.unique(times, return_inverse=True, return_counts=True)
        order = np.lexsort((ties, self.users * np.int64(len(sizes)) + moments))
        entries, self.times = entries[order], times[order]
        # An age is the share of all ratings that came later, so no unit of time is assumed.
        self.ages = (1 - np.cumsum(sizes) / len(entries)).astype(np.float32)[moments[order]]
        self.items = self.popularity_rank.astype(np.int32)[rows.items[entries]]
        self.activity = counts.astype(np.float32)
        self.raters = self.item_sums(None)
        self.common_items = int(np.count_nonzero(self.raters >= training.min_raters))
        """How many items are not rare. They come first."""

        ratings = rows.levels[rows.codes[entries]]
        self.liked = (ratings >= training.relevant).astype(np.float32)
        mean, deviation = float(ratings.mean()), float(ratings.std())
        deviation = deviation if np.ptp(ratings) else float(training.scale.span) or 1.0
        biases = self.item_sums((ratings - mean) / deviation) / (self.raters + SHRINKAGE)
        refusal = 0.0 if training.is_events else float(np.finfo(np.float64).min)
        self.norms = Norms(mean, deviation, biases, float(training.relevant), refusal)
        self.taste = self.norms.surprises(self.items, ratings)
        self.leniency = np.add.reduceat(self.taste, self.start[:-1]) / (self.activity + SHRINKAGE)
        self.taste -= self.leniency[self.users]

    def item_sums(self, values: NDArray[Any] | None) -> Floats32:
        return np.bincount(self.items, values, len(self.popularity_rank)).astype(np.float32)

    def matrix(self, values: NDArray[Any], width: int) -> csr_array:
        """Users x the `width` most rated items."""
        entries = values.astype(np.float32), self.items, self.start.astype(np.int32)
        return csr_array(entries, (len(self.activity), len(self.popularity_rank)))[:, :width]
