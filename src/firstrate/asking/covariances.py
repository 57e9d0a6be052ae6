"""How answers about well-known items go with each other, and with the likes that are to be found.

An answer is two numbers: whether the user likes the item, and whether they know it and do not.
"I don't know it" is 0 for both. Only totals over users are kept.
"""

from typing import ClassVar

import numpy as np

from firstrate.arrays import AnyFloats, Columns
from firstrate.core.storable import Storable
from firstrate.core.training import Training
from firstrate.seeds import name_keys

# Of the most rated items, the first few may be asked about, for what they say of all of these.
CANDIDATES, TARGETS = 120, 300
# Short histories hold little to find. They count only where longer ones are scarce.
ENOUGH_ITEMS, FEWEST_USERS, MOST_USERS = 11, 200, 20_000
# The chance that a user's item is one that they can answer for, rather than one still to find.
RECALL = 0.5
# The ridge penalty, in users. It keeps a rare coincidence from looking like a good question.
PENALTY = 25


class AnswerStatistics(Storable):
    """The answers to the candidate at place `c` are numbers `2c` and `2c + 1`."""

    KIND = "answer statistics"
    STATE: ClassVar = {
        "candidates": "count",
        "answer_means": "answers",
        "like_shares": "likes",
        "answer_covariances": "among",
        "like_covariances": "across",
    }

    def __init__(self, training: Training, by_popularity: Columns) -> None:
        liked, known = _histories(training, by_popularity[:TARGETS])
        users, self.count = max(len(liked), 1), min(CANDIDATES, len(by_popularity))
        answers = np.stack([liked, known - liked], axis=2)[:, : self.count]
        answers = answers.reshape(len(liked), 2 * self.count)
        # These are sums of 0 and 1, and so exact in any order and on any number of cores.
        together, followed = answers.T @ answers / users, liked.T @ answers / users
        self.answers: AnyFloats = RECALL * together.diagonal()
        """The mean of each answer."""
        self.likes: AnyFloats = (liked.sum(axis=0) + 0.01) / users
        """The share of users who like each target."""
        together *= RECALL**2
        np.fill_diagonal(together, self.answers + PENALTY / users)
        self.among: AnyFloats = together - np.outer(self.answers, self.answers)
        """Answers x answers: their covariance, with the penalty."""
        self.across: AnyFloats = RECALL * followed - np.outer(self.likes, self.answers)
        """Targets x answers: their covariance."""
        # An item that the user has answered for is on no list, so that answer is not credited.
        own = np.arange(2 * self.count)
        self.across[own // 2, own] = 0


def _histories(training: Training, items: Columns) -> tuple[AnyFloats, AnyFloats]:
    """Users x items, of 0 and 1: what they liked, and what they know."""
    start, columns, codes, levels = training.rows
    sizes = np.diff(start)
    enough = np.sort(sizes)[-FEWEST_USERS:].min(initial=ENOUGH_ITEMS)
    users = np.flatnonzero(sizes >= enough)
    if len(users) > MOST_USERS:
        keys = name_keys(training.seed, "users behind questions", training.users[users])
        users = users[np.argsort(keys)[:MOST_USERS]]
    # All other items, and the rare ones, share a last column.
    places = np.full(len(training.items), len(items))
    places[items] = np.arange(len(items))
    places[training.is_rare] = len(items)
    ratings = np.full((len(users), len(items) + 1), np.nan)
    for row, first, end in zip(ratings, start[users], start[users + 1], strict=True):
        row[places[columns[first:end]]] = levels[codes[first:end]]
    liked, known = ratings[:, :-1] >= training.relevant, ~np.isnan(ratings[:, :-1])
    return liked.astype(np.float32), known.astype(np.float32)
