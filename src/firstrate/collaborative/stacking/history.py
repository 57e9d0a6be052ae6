"""The training ratings as the experts take them: in time order, and of a bounded size."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.seeds import Keys, pair_keys

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

MAX_RATINGS = 8_000_000
# Means are shrunk towards 0 by this many imaginary ratings.
SHRINKAGE = 5


def logit(chances: NDArray[np.floating]) -> Floats:
    """Log-odds, kept finite."""
    chances = np.clip(chances, 1e-3, 0.995)
    return np.log(chances / (1 - chances))


class Norms(NamedTuple):
    """What to expect of a rating. Biases and surprises are in standard deviations."""

    mean: float
    deviation: float
    biases: Floats
    relevant: float
    refusal: float
    """Up to this value an answer is no rating: on events, a "no" says that there was no event."""

    def surprises(self, items: NDArray[np.integer], ratings: NDArray[np.floating]) -> Floats:
        return ((ratings - self.mean) / self.deviation).astype(np.float32) - self.biases[items]


class History:
    """One entry a rating, by user and then by time.

    Items are numbered by fame, from the most rated down, and users are shuffled by what they
    rated. So no id's place in a file, and no user's name, has any effect.
    """

    def __init__(self, training: "Training") -> None:
        self.by_fame = np.lexsort((training.item_keys, -training.item_counts))
        self.fame = np.argsort(self.by_fame)
        rows = training.rows
        users, keys = _shuffled(training)
        counts = np.diff(rows.start)[users]
        self.start = np.append(0, np.cumsum(counts))
        self.users = np.repeat(np.arange(len(users), dtype=np.int32), counts)
        entries = spans(rows.start[users], counts)
        times = np.zeros(len(entries)) if training.times is None else training.times[entries]
        ties = pair_keys(keys[self.users], training.item_keys[rows.items[entries]])
        _, moments, sizes = np.unique(times, return_inverse=True, return_counts=True)
        order = np.lexsort((ties, self.users * np.int64(len(sizes)) + moments))
        entries, self.times = entries[order], times[order]
        # An age is the share of all ratings that came later, so no unit of time is assumed.
        self.ages = (1 - np.cumsum(sizes) / len(entries)).astype(np.float32)[moments[order]]
        self.items = self.fame.astype(np.int32)[rows.items[entries]]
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
        self.norms = Norms(mean, deviation, biases, training.relevant, refusal)
        self.taste = self.norms.surprises(self.items, ratings)
        self.leniency = np.add.reduceat(self.taste, self.start[:-1]) / (self.activity + SHRINKAGE)
        self.taste -= self.leniency[self.users]

    def item_sums(self, values: NDArray[Any] | None) -> Floats:
        return np.bincount(self.items, values, len(self.fame)).astype(np.float32)

    def matrix(self, values: NDArray[Any], width: int) -> csr_array:
        """Users x the `width` most rated items."""
        entries = values.astype(np.float32), self.items, self.start.astype(np.int32)
        return csr_array(entries, (len(self.activity), len(self.fame)))[:, :width]


def spans(starts: Indices, lengths: Indices) -> Indices:
    """The ranges of these starts and lengths, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def sampled(training: "Training") -> "Training":
    """Random users with about `MAX_RATINGS` between them, which bounds time and memory."""
    if len(training.rows.items) <= MAX_RATINGS:
        return training
    counts, (users, _) = np.diff(training.rows.start), _shuffled(training)
    kept = np.zeros(len(counts), bool)
    kept[users[: np.searchsorted(np.cumsum(counts[users]), MAX_RATINGS) + 1]] = True
    return training.keeping(np.repeat(kept, counts))


def _shuffled(training: "Training") -> tuple[Indices, Keys]:
    """The users who have ratings, in the order of keys that follow from those, and the keys."""
    start, items, codes, levels = training.rows
    users = np.flatnonzero(np.diff(start))
    keys = np.empty(len(users), np.uint64)
    for part in np.array_split(np.arange(len(users)), min(len(users), len(items) // 2**20 + 1)):
        entries = slice(start[users[part[0]]], start[users[part[-1]] + 1])
        # Not the codes themselves, which shift if a later rating brings a new value.
        marks = levels[codes[entries]].view(np.uint64)
        if training.times is not None:
            marks += training.times[entries].view(np.uint64)
        marks = pair_keys(training.item_keys[items[entries]], marks)
        keys[part] = np.add.reduceat(marks, start[users[part]] - entries.start)
    order = np.argsort(keys)
    return users[order], keys[order]
