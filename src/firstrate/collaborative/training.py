"""Training data cut down to a size that bounds a method's time and memory."""

import numpy as np

from firstrate.arrays import Integers
from firstrate.core.training import Training
from firstrate.seeds import Keys, pair_keys

MAX_RATINGS = 8_000_000


def sampled(training: Training) -> Training:
    """Random users who have about `MAX_RATINGS` between them."""
    if len(training.rows.items) <= MAX_RATINGS:
        return training
    counts, (users, _) = np.diff(training.rows.start), shuffled_users(training)
    kept = np.zeros(len(counts), bool)
    kept[users[: np.searchsorted(np.cumsum(counts[users]), MAX_RATINGS) + 1]] = True
    return training.keeping(np.repeat(kept, counts))


def shuffled_users(training: Training) -> tuple[Integers, Keys]:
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
