"""A batch of profiles as the experts take them."""

from typing import Any, NamedTuple

import numpy as np

from firstrate.arrays import Floats32, Integers, Mask
from firstrate.collaborative.stacking.history import Norms
from firstrate.core.profiles import ItemSets, Profiles, Shown
from firstrate.jit import kernel

MAX_ANSWERS = 200
# Rehearsals show few items, so a longer profile is read as a cleaner one of this size.
FULL_SIZE = 20
FADING = 0.7
KNOWN, TASTE, LATEST, UNKNOWN, LIKED = range(5)


class Answers(NamedTuple):
    """One entry an answer, by user. Items are numbered by popularity_rank."""

    start: Integers
    items: Integers
    is_known: Mask
    is_liked: Mask
    surprises: Floats32
    weights: Floats32
    """Entries x five ways to weigh them, from `KNOWN` to `LIKED`."""
    sizes: Floats32
    """How many items each user knows."""
    misses: Floats32
    """How many they do not know."""
    leniency: Floats32


def answers_of(profiles: Profiles, popularity_rank: Integers, norms: Norms) -> Answers:
    """Items that came after the fit are left out."""
    return Answers(*_answers(profiles.shown, profiles.unknown, popularity_rank, norms))


@kernel(nogil=True)
def _answers(shown: Shown, unknown: ItemSets, popularity_rank: Integers, norms: Norms) -> Any:
    users, room = len(shown.start) - 1, len(shown.items) + len(unknown.items)
    start, items = np.zeros(users + 1, np.int64), np.empty(room, np.int64)
    ratings, times, found = np.empty(room), np.empty(room), 0
    for user in range(users):
        misses = unknown.start[user + 1] - unknown.start[user]
        count = misses + shown.start[user + 1] - shown.start[user]
        for place in range(max(count - MAX_ANSWERS, 0), count):
            if place < misses:
                item = unknown.items[unknown.start[user] + place]
                ratings[found], times[found] = -np.inf, np.nan
            else:
                at = shown.start[user] + place - misses
                item, ratings[found], times[found] = (
                    shown.items[at],
                    shown.ratings[at],
                    shown.times[at],
                )
            if item < len(popularity_rank):
                items[found] = popularity_rank[item]
                found += 1
        start[user + 1] = found

    is_known, is_liked = np.zeros(found, np.bool_), np.zeros(found, np.bool_)
    surprises, weights = np.zeros(found, np.float32), np.zeros((found, 5), np.float32)
    sizes, missed, leniency = np.zeros((3, users), np.float32)
    for user in range(users):
        own, freshness, fresh = range(start[user + 1] - 1, start[user] - 1, -1), 1.0, 0.0
        for at in own:
            if at + 1 < start[user + 1] and times[at] != times[at + 1]:
                freshness *= FADING
            is_known[at], is_liked[at] = ratings[at] > norms.refusal, ratings[at] >= norms.relevant
            if is_known[at]:
                surprises[at] = (ratings[at] - norms.mean) / norms.deviation - norms.biases[
                    items[at]
                ]
                weights[at, LATEST] = freshness
                sizes[user], leniency[user] = sizes[user] + 1, leniency[user] + surprises[at]
                fresh += freshness
            else:
                missed[user] += 1
        leniency[user] /= sizes[user] + 1.5
        for at in own:
            if is_known[at]:
                weights[at, KNOWN] = _damping(sizes[user])
                weights[at, LIKED] = weights[at, KNOWN] * is_liked[at]
                weights[at, TASTE] = weights[at, KNOWN] * (surprises[at] - leniency[user])
                weights[at, LATEST] -= (
                    fresh / sizes[user]
                )  # Centred, so that it tells the order alone.
            else:
                weights[at, UNKNOWN] = _damping(missed[user])
    return start, items[:found], is_known, is_liked, surprises, weights, sizes, missed, leniency


@kernel(nogil=True)
def _damping(size: float) -> float:
    return np.sqrt(min(size, FULL_SIZE)) / size


@kernel(nogil=True)
def user_sums(start: Integers, weights: Floats32, table: Floats32, rows: Integers) -> Floats32:
    """Users x columns: the entries' weighted rows of a table. BLAS would round by the batch."""
    sums = np.zeros((len(start) - 1, table.shape[1]), np.float32)
    for user in range(len(sums)):
        for at in range(start[user], start[user + 1]):
            weight, row = weights[at], rows[at]
            for column in range(table.shape[1] if weight else 0):
                sums[user, column] += weight * table[row, column]
    return sums
