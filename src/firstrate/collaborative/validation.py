"""Simulated newcomers, drawn from the training users, on whom a method tunes itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Profile
from firstrate.seeds import name_keys, pair_keys

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

Indices = NDArray[np.int64]

# Studies evaluate users who have ratings left after showing about ten, so tuning does too.
AMPLE_RATINGS = 10
ENOUGH_USERS = 50


class Trial(NamedTuple):
    """Some of one user's ratings, and the other items that they liked."""

    profile: Profile
    liked: Indices


def item_counts(training: "Training") -> tuple[Indices, Indices]:
    """How many users rated each item, and how many liked it."""
    matrix = training.matrix
    rated, liked = np.zeros((2, matrix.shape[1]), np.int64)
    np.add.at(rated, matrix.indices, 1)
    np.add.at(liked, matrix.indices[matrix.data >= training.relevant], 1)
    return rated, liked


def most_rated(training: "Training", rated: Indices, limit: int) -> Indices:
    """The columns of at most `limit` items that someone rated, the most rated first."""
    order = np.lexsort((name_keys(training.seed, "modelled items", training.items), -rated))
    return order[: min(limit, np.count_nonzero(rated))]


def shuffled_users(training: "Training") -> Indices:
    """The rows that hold a rating, in an order that follows from the seed and the users' ids."""
    order = np.argsort(name_keys(training.seed, "validation users", training.users))
    return order[np.diff(training.matrix.indptr)[order] > 0]


def able_to_validate(training: "Training", users: Indices) -> Indices:
    """Those of `users` with ample ratings or, if they are few, with two or more."""
    counts = np.diff(training.matrix.indptr)[users]
    ample = users[counts > AMPLE_RATINGS]
    return ample if len(ample) >= ENOUGH_USERS else users[counts > 1]


def draw_trials(training: "Training", users: Indices, sizes: Sequence[int]) -> list[Trial]:
    """A fresh random profile for each user and size, where a liked item is left to find."""
    matrix = training.matrix
    item_keys = name_keys(training.seed, "validation items", training.items)
    trials = []
    for user in users:
        row = slice(matrix.indptr[user], matrix.indptr[user + 1])
        items, ratings = matrix.indices[row].astype(np.int64), matrix.data[row].astype(np.float64)
        draws = name_keys(training.seed, f"trials of {training.users[user]}", range(len(sizes)))
        orders = np.argsort(pair_keys(draws[:, None], item_keys[items]), axis=1)
        for size, order in zip(sizes, orders, strict=True):
            shown, hidden = order[:size], order[size:]
            liked = items[hidden[ratings[hidden] >= training.relevant]]
            if len(liked):
                trials.append(Trial(Profile(items[shown], ratings[shown]), liked))
    return trials
