"""A Bayesian mixture: which groups of training users does a newcomer resemble?

A persona with m ratings shows each of them with a chance in proportion to 1/m, so a profile tells
how active its owner is, as well as what they watch and how they rate. Asked about an item, a
persona knows it or does not, and both answers are evidence.
"""

from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from firstrate.arrays import Floats32, Integers, Mask
from firstrate.collaborative.stacking.grouping import (
    group_users,
    item_weights,
    unit_rows,
    user_factors,
)
from firstrate.collaborative.stacking.history import History, logit
from firstrate.collaborative.stacking.weighted_answers import KNOWN, Answers, user_sums
from firstrate.core.catalogue import Catalogue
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
        "mean_log_activity": "usual_activity",
        "sizes": "sizes",
        "popularity": "popularity",
        "item_weights": "item_weights",
        "sums": "sums",
    }
    # They follow from `sums`, which are far smaller. Files of format 1 have only these.
    TABLES: ClassVar = {
        "liked": "liked",
        "expected": "expected",
        "known": "knows",
        "taste": "taste",
        "mean_log_odds": "usual",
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
        sizes = self.sizes = members.sum(axis=1)
        self.activity = members @ history.activity / sizes
        self.leniency = members @ history.leniency / sizes
        recency = members @ np.exp2(-4 * history.ages[history.start[:-1]]) / sizes
        self.priors = np.log(
            sizes * self.activity ** (ACTIVITY_POWER + VIEWS[:, 2:3]) * recency ** VIEWS[:, 3:]
        )
        self.sums = [csr_array(members @ matrix) for matrix in (rated, liked, taste)]
        """Personas x items: how many members met and liked an item, and their taste."""
        self.popularity = (history.raters[:width, None] + 0.5) / len(history.items)
        self.item_weights = item_weights(history, width)
        self.usual_activity = float(_softmax(self.priors[0]) @ np.log(self.activity))
        self._fill_tables()

    def state(self) -> dict[str, Any]:
        tables = {name: getattr(self, held_in) for name, held_in in self.TABLES.items()}
        return super().state() | ({} if hasattr(self, "sums") else tables)

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        if "sums" in state:
            with threadpool_limits(1, "blas"):
                self._fill_tables()
        else:
            vars(self).update({held_in: state[name] for name, held_in in self.TABLES.items()})

    def _fill_tables(self) -> None:
        sizes = self.sizes
        met, self.liked, said = (sums.T.toarray(order="C") / sizes for sums in self.sums)
        self.expected = self._expected(met)
        trust = sizes / (sizes + IMAGINARY_MEMBERS)
        self.knows = np.minimum(trust * met + (1 - trust) * self.expected, 1)
        guess = self._from_others(said, said)
        self.taste = (said * sizes + (2 + met * sizes) * guess) / (1 + met * sizes)
        prior = _softmax(self.priors[0])
        self.usual = logit(np.array([self.liked @ prior, self.expected @ prior]))

    def features(self, answers: Answers, candidates: Integers) -> tuple[Floats32, Floats32]:
        """How far each view moves each candidate, and how active each user seems to be."""
        is_inside = answers.items < len(self.liked)
        items, log_activity = answers.items * is_inside, np.log(self.activity)
        posteriors = self._posteriors(answers, items, is_inside, log_activity)
        place = user_sums(answers.start, answers.weights[:, KNOWN] * is_inside, self.places, items)
        inside = (candidates >= 0) & (candidates < len(self.liked))
        rows = np.where(inside, candidates, -1)
        liked, expected = (
            _products(posteriors, table, rows) for table in (self.liked, self.expected)
        )
        moves = [
            logit(liked) - self.usual[0, rows],
            logit(expected) - self.usual[1, rows],
            _products(posteriors, self.taste, rows),
            _products(place[:, None], self.places, rows),
        ]
        activity = (posteriors[:, 0] * log_activity).sum(axis=1) - self.usual_activity
        return np.concatenate(moves) * inside, activity

    def _posteriors(
        self, answers: Answers, items: Integers, is_inside: Mask, log_activity: Floats32
    ) -> Floats32:
        """Users x views x personas."""
        known, entries = answers.is_known & is_inside, np.arange(len(items))

        def total(chosen: Mask, values: Floats32) -> Floats32:
            return user_sums(answers.start, chosen.astype(np.float32), values, entries)[:, None]

        chances = self.knows[items]
        if not known.all():
            chances[~known] = 1 - RECALL * chances[~known]
        counts = total(known, np.ones((len(items), 1), np.float32))
        shown = counts * (answers.misses == 0)[:, None, None]
        evidence = total(is_inside, np.log(chances)) - shown * log_activity
        errors = total(known, (answers.surprises[:, None] - self.leniency - self.taste[items]) ** 2)
        damping = np.exp(-VIEWS[:, :1] * np.log(np.maximum(counts, 1)))
        return _softmax(self.priors + damping * (evidence - VIEWS[:, 1:2] / 2 * errors))

    def _expected(self, met: Floats32) -> Floats32:
        """The chance that someone like each persona rates each item. It is never 0."""
        others = self._from_others(met, met * self.item_weights)
        odds = (1 - POPULARITY_SHARE) * np.maximum(others, 0)
        odds += POPULARITY_SHARE * self.popularity * self.activity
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


@kernel(fastmath=True, nogil=True)
def _products(vectors: Floats32, table: Floats32, rows: Integers) -> Floats32:
    """Views x users x candidates: each of a user's vectors times the table's row, if any."""
    users, views, width = vectors.shape
    products = np.zeros((views, users, rows.shape[1]), np.float32)
    for user in range(users):
        for slot, row in enumerate(rows[user]):
            for view in range(views if row >= 0 else 0):
                total = np.float32(0)
                for at in range(width):
                    total += vectors[user, view, at] * table[row, at]
                products[view, user, slot] = total
    return products
