"""firstrate's own recommender for a user's first ratings.

Experts describe a hundred candidates: their trend, their links to the profile, what similar users
liked, and their attributes. A logistic regression orders them. It starts from the best plain list,
and learns from rehearsals with earlier newcomers how far each expert deserves trust.
"""

from typing import ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from firstrate.arrays import Floats32
from firstrate.collaborative.stacking.experts import BATCH_USERS, Experts
from firstrate.collaborative.stacking.logistic import Ranker
from firstrate.collaborative.stacking.training_pairs import rehearse
from firstrate.collaborative.training import sampled
from firstrate.core.profiles import Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.errors import InputError


class Newcomer(Recommender):
    """Ranks the catalogue for a user of whom little is known.

    `max_items` bounds the largest tables, those of the personas, to the most rated items.

    `rankers_` has one ranker each for visitors, for those who show items, and for those who were
    asked and did not know an item.

    >>> import firstrate
    >>> log = firstrate.load("demo").before(moment=8.5e8)
    >>> model = Newcomer().fit(Training.of(log, relevant_rating=4, seed=0))
    >>> len(model.score(firstrate.Profile(np.array([0]), np.array([5.0])))) == len(log.items)
    True
    """

    KIND = "newcomer"
    STATE: ClassVar = {"items": "width_", "experts": "experts_", "rankers": "rankers_"}

    def __init__(self, max_items: int = 6000) -> None:
        if not isinstance(max_items, int | np.integer) or max_items < 1:
            raise InputError(f"max_items must be a whole number from 1, not {max_items!r}.")
        self.max_items = max_items

    def fit(self, training: Training) -> Self:
        self.width_ = len(training.items)
        self.experts_: Experts | None = None
        if not len(training.rows.items):
            return self
        training = sampled(training)
        # BLAS rounds differently with each number of threads.
        with threadpool_limits(1, "blas"):
            plain, pairs = rehearse(training, self.max_items)
            self.rankers_ = [Ranker(of_kind, plain) for of_kind in pairs]
            self.experts_ = Experts(training, self.max_items)
        self.experts_.follow(plain)
        return self

    def score_many(self, profiles: Profiles) -> Floats32:
        scores = np.zeros((len(profiles), self.width_), np.float32)
        if (experts := self.experts_) is not None:
            for first in range(0, len(profiles), BATCH_USERS):
                batch = slice(first, first + BATCH_USERS)
                by_popularity = self._scores(experts, profiles.part(batch))
                np.take(
                    by_popularity, experts.popularity_rank, axis=1, out=scores[batch], mode="clip"
                )
        return scores

    def _scores(self, experts: Experts, profiles: Profiles) -> Floats32:
        """Score the candidates from 0 up, and the other items below them by the first guess."""
        assessment = experts.consult(profiles, profiles.rated)
        guess, candidates = assessment.guess, assessment.candidates
        log_odds = experts.log_odds(assessment, self.rankers_)
        scores = np.log(guess / (2 * guess.max(axis=1, keepdims=True)))
        np.put_along_axis(scores, candidates, log_odds - log_odds.min(axis=1, keepdims=True), 1)
        return scores
