"""Simulated newcomers, drawn from the training users, on whom a method tunes itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firstrate.collaborative.catalogue import Indices
from firstrate.collaborative.profile import Profile
from firstrate.seeds import name_keys, pair_keys

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

# Studies evaluate users who have ratings left after showing about ten, so tuning does too.
AMPLE_RATINGS = 10
ENOUGH_USERS = 50
VALIDATION_USERS = 2000


class Trial(NamedTuple):
    """Some of one user's ratings, and the other items that they liked."""

    profile: Profile
    liked: Indices


def shuffled_users(training: "Training") -> Indices:
    """The rows, in an order that follows from the seed and the users' ids."""
    return np.argsort(name_keys(training.seed, "validation users", training.users))


def held_out_groups(training: "Training", users: Indices, folds: int) -> list[Indices]:
    """Disjoint groups of validation users, each at most one in `folds` of those who qualify.

    Users with ample ratings qualify or, if they are few, all who have two or more. There are only
    as many groups as it takes to reach `VALIDATION_USERS`.
    """
    counts = np.diff(training.rows.start)[users]
    able = users[counts > AMPLE_RATINGS]
    if len(able) < ENOUGH_USERS:
        able = users[counts > 1]
    size = min(len(able) // folds, VALIDATION_USERS)
    starts = range(0, min(size * folds, VALIDATION_USERS), size or 1)
    return [able[start : start + size] for start in starts]


def draw_trials(training: "Training", users: Indices, sizes: Sequence[int]) -> list[Trial]:
    """A fresh random profile for each user and size, where a liked item is left to find."""
    rows, trials = training.rows, []
    for user in users:
        row = slice(rows.start[user], rows.start[user + 1])
        items, ratings = rows.items[row].astype(np.int64), rows.levels[rows.codes[row]]
        draws = name_keys(training.seed, f"trials of {training.users[user]}", range(len(sizes)))
        orders = np.argsort(pair_keys(draws[:, None], training.item_keys[items]), axis=1)
        for size, order in zip(sizes, orders, strict=True):
            shown, hidden = order[:size], order[size:]
            liked = items[hidden[ratings[hidden] >= training.relevant]]
            if len(liked):
                trials.append(Trial(Profile(items[shown], ratings[shown]), liked))
    return trials
