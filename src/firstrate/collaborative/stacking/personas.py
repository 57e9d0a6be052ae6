"""A Bayesian mixture: which groups of training users does a newcomer resemble?

A persona with m ratings shows each of them with a chance in proportion to 1/m, so a profile tells
how active its owner is, as well as what they watch and how they rate. Asked about an item, a
persona knows it or does not, and both answers are evidence.
"""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from firstrate.arrays import Floats32, Integers
from firstrate.collaborative.stacking.grouping import (
    group_users,
    item_weights,
    unit_rows,
    user_factors,
)
from firstrate.collaborative.stacking.history import History, logit
from firstrate.collaborative.stacking.weighted_answers import Answers
from firstrate.core.privacy import MIN_GROUP, MIN_RATERS
from firstrate.core.storable import Storable
from firstrate.jit import kernel

MAX_PERSONAS = 1000
MIN_ITEMS = 400
MIN_RANK, MAX_RANK = 24, 64
# An active user is evidence about many items, and so counts for more in the prior.
ACTIVITY_POWER = 0.6
SMOOTHING_PENALTY = 3
POPULARITY_SHARE = 0.15
IMAGINARY_MEMBERS = 4
# The chance that someone who has met an item says so when asked.
RECALL = 0.5
# Nobody is exactly like a persona, so the log-likelihood of N ratings is divided by a power of N.
# Each row gives one posterior: that power, the weight of the ratings' values, a further power of
# activity in the prior, and a power of how lately the persona arrived.
VIEWS = np.array([[0.4, 1, 0, 0], [0.15, 1, -0.3, 0], [0.4, 0, 1, 0], [0.4, 1, 0, 1]], np.float32)


class Personas(Storable):
    """Each table is items x personas, for at most `max_items` of the most rated items."""

    KIND = "newcomer personas"
    STATE: ClassVar = {
        "item_factors": "places",
        "activity": "activity",
        "leniency": "leniency",
        "log_priors": "priors",
        "liked": "liked",
        "expected": "expected",
        "known": "knows",
        "taste": "taste",
        "mean_log_odds": "usual",
        "mean_log_activity": "usual_activity",
    }

    def __init__(self, history: History, max_items: int, random: np.random.Generator) -> None:
        raters = history.raters[:max_items]
        wanted = max(int(np.count_nonzero(raters >= MIN_RATERS)), MIN_ITEMS)
        width = max(min(wanted, max_items, history.common_items), 1)
        # Too few users for one group leave the tables empty.
        weight = len(history.activity) >= MIN_GROUP and history.common_items > 0
        rated, liked, taste = (
            history.matrix(weight * values, width)
            for values in (np.ones_like(history.liked), history.liked, history.taste)
        )
        rank = min(max(int(rated.nnz**0.5 / 16), MIN_RANK), MAX_RANK)
        factors = user_factors(history, rated, rank, random)
        # Each item's place in the space of tastes: where its raters are, compared with anyone's.
        places = rated.T @ (factors / history.activity[:, None]) / raters[:width, None].clip(1)
        self.places = unit_rows(places - factors.sum(axis=0) / history.activity.sum())

        members = group_users(history, factors, taste, MAX_PERSONAS, random)
        sizes = members.sum(axis=1)
        self.activity = members @ history.activity / sizes
        self.leniency = members @ history.leniency / sizes
        recency = members @ np.exp2(-4 * history.ages[history.start[:-1]]) / sizes
        self.priors = np.log(
            sizes * self.activity ** (ACTIVITY_POWER + VIEWS[:, 2:3]) * recency ** VIEWS[:, 3:]
        )
        met, self.liked, said = (
            (members @ matrix).T.toarray(order="C") / sizes for matrix in (rated, liked, taste)
        )
        self.expected = self._expected(history, met)
        trust = sizes / (sizes + IMAGINARY_MEMBERS)
        self.knows = np.minimum(trust * met + (1 - trust) * self.expected, 1)
        guess = self._from_others(said, said)
        self.taste = (said * sizes + (2 + met * sizes) * guess) / (1 + met * sizes)
        prior = _softmax(self.priors[0])
        self.usual = logit(np.array([self.liked @ prior, self.expected @ prior]))
        self.usual_activity = float(prior @ np.log(self.activity))

    def features(self, answers: Answers, candidates: Integers) -> tuple[list[Floats32], Floats32]:
        """How far each view moves each candidate, and how active each user seems to be."""
        width = len(self.liked)
        posteriors, inside = self._posteriors(answers), candidates < width
        rows = np.where(inside, candidates, 0)
        liked, expected, taste = (
            _products(posteriors, table, rows) for table in (self.liked, self.expected, self.taste)
        )
        place = answers.matrix(answers.known, width) @ self.places
        moves = [
            logit(liked) - self.usual[0, rows],
            logit(expected) - self.usual[1, rows],
            taste,
            _products(place[:, None], self.places, rows),
        ]
        activity = (posteriors[:, 0] * np.log(self.activity)).sum(axis=1) - self.usual_activity
        return list(np.concatenate(moves) * inside), activity

    def _posteriors(self, answers: Answers) -> Floats32:
        """Users x views x personas."""
        inside = answers.items < len(self.liked)
        items, known = np.where(inside, answers.items, 0), answers.is_known & inside

        def total(weights: np.ndarray, values: Floats32) -> Floats32:
            entries = weights.astype(np.float32), np.arange(len(items)), answers.start
            return (csr_array(entries, (len(answers.sizes), len(items))) @ values)[:, None]

        chances = self.knows[items]
        chances[~known] = 1 - RECALL * chances[~known]
        counts = answers.total(known)[:, None, None]
        shown = counts * (answers.misses == 0)[:, None, None]
        evidence = total(inside, np.log(chances)) - shown * np.log(self.activity)
        errors = total(known, (answers.surprises[:, None] - self.leniency - self.taste[items]) ** 2)
        damping = np.exp(-VIEWS[:, :1] * np.log(np.maximum(counts, 1)))
        return _softmax(self.priors + damping * (evidence - VIEWS[:, 1:2] / 2 * errors))

    def _expected(self, history: History, met: Floats32) -> Floats32:
        """The chance that someone like each persona rates each item. It is never 0."""
        others = self._from_others(met, met * item_weights(history, len(met)))
        popularity = (history.raters[: len(met), None] + 0.5) / len(history.items)
        odds = (1 - POPULARITY_SHARE) * np.maximum(others, 0)
        odds += POPULARITY_SHARE * popularity * self.activity
        chances = odds / (1 + odds)
        return chances * ((met.sum(axis=0) + 0.1) / chances.sum(axis=0))

    def _from_others(self, table: Floats32, basis: Floats32) -> Floats32:
        """Each column of `table` from the others, by a ridge regression among those of `basis`."""
        roots = np.sqrt(self.activity)
        products = (basis.T @ basis / roots / roots[:, None]).astype(np.float64)
        penalty = SMOOTHING_PENALTY * products.diagonal().mean() + 1e-9
        weights = -penalty * np.linalg.inv(products + penalty * np.eye(len(roots)))
        np.fill_diagonal(weights, 0)
        return table @ (weights / roots[:, None] * roots).astype(np.float32)


def _softmax(logs: Floats32) -> Floats32:
    # The floor avoids subnormal numbers, which are slow.
    weights = np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), -30))
    return weights / weights.sum(axis=-1, keepdims=True)


@kernel(fastmath=True)
def _products(vectors: Floats32, table: Floats32, rows: Integers) -> Floats32:
    """Views x users x candidates: each of a user's vectors times the table's row for each."""
    users, views, width = vectors.shape
    products = np.empty((views, users, rows.shape[1]), np.float32)
    for user in range(users):
        for slot, row in enumerate(rows[user]):
            for view in range(views):
                total = np.float32(0)
                for at in range(width):
                    total += vectors[user, view, at] * table[row, at]
                products[view, user, slot] = total
    return products
