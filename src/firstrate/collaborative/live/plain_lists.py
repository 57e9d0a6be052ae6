"""Lists that are the same for everyone. A method that loses to these has learned nothing."""

from typing import Any, Self

import numpy as np

from firstrate.arrays import Floats, batches
from firstrate.collaborative.live.blend import LEADERS, Blend
from firstrate.collaborative.live.faded_counts import FadedCounts
from firstrate.collaborative.parameters import checked_days
from firstrate.config.durations import DAY
from firstrate.core.training import Training
from firstrate.core.update import Update


class Popular(Blend):
    """Scores each item by the number of users who have met it."""

    KIND = "popular"

    def fit(self, training: Training) -> Self:
        self.counts_ = _totals(training.item_counts.astype(np.float64))
        return self

    def update(self, update: Update) -> None:
        people = update.is_first[:, None].astype(np.float64)
        self.counts_.add(update.items, update.times, people, update.width)


class MostLiked(Blend):
    """Scores each item by its number of likes."""

    KIND = "likes"

    def fit(self, training: Training) -> Self:
        self.counts_ = _totals(training.item_sums(training.liked))
        return self

    def update(self, update: Update) -> None:
        add_likes(self.counts_, update)


class Trending(MostLiked):
    """Scores each item by its likes, each of which loses half its weight every `half_life` days.

    A like dates from when its user first met the item.
    """

    def __init__(self, half_life: float = 90) -> None:
        self.half_life = checked_days("half_life", half_life)

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        return {"half_life": half_lives_to_try(training)}

    def fit(self, training: Training) -> Self:
        self.counts_ = faded_likes(training, [self.half_life * DAY], LEADERS)
        return self


def faded_likes(training: Training, half_lives: list[float], length: int) -> FadedCounts:
    """The likes of the training data, with a channel for each half-life in seconds."""
    counts, items = FadedCounts(half_lives, length), training.rows.items
    counts.widen(len(training.items))
    for part in batches(len(items)):
        likes = np.repeat(training.liked[part, None] * 1.0, len(half_lives), axis=1)
        times = np.zeros(len(likes)) if training.times is None else training.times[part].copy()
        counts.add(items[part].astype(np.int64), times, likes, counts.width)
    return counts


def add_likes(counts: FadedCounts, update: Update) -> None:
    likes = update.likes[:, None] * np.ones(len(counts.half_lives))
    counts.add(update.items, update.first_times, likes, update.width)


def days_spanned(training: Training) -> float:
    return 1.0 if training.times is None else max(float(np.ptp(training.times)), 1.0) / DAY


def half_lives_to_try(training: Training, shortest: float = 1 / 2000) -> dict[str, Any]:
    """From a share of the time that the data spans, to where nothing fades."""
    days = days_spanned(training)
    usual = {"min": days * shortest, "max": 4 * days, "limits": [days / 1e6, 4 * days]}
    return usual | {"log": True, "natural": "max"}


def _totals(totals: Floats) -> FadedCounts:
    counts = FadedCounts([np.inf], LEADERS)
    counts.add(np.arange(len(totals)), np.zeros(len(totals)), totals[:, None].copy(), len(totals))
    return counts
