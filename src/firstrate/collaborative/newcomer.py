"""firstrate's own recommender for a user's first ratings.

Experts describe a hundred candidates: their trend, their links to the profile, what similar users
liked, and their attributes. A logistic regression orders them. It starts from the best plain list,
and learns from rehearsals with earlier newcomers how far each expert deserves trust.
"""

from typing import TYPE_CHECKING, Self

import numpy as np
from threadpoolctl import threadpool_limits

from firstrate.collaborative.profile import Profiles, Recommender
from firstrate.collaborative.stacking.experts import BATCH_USERS, Experts, kinds
from firstrate.collaborative.stacking.history import Floats, sampled
from firstrate.collaborative.stacking.logistic import Ranker
from firstrate.collaborative.stacking.themes import lifts
from firstrate.errors import InputError

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training


class Newcomer(Recommender):
    """`max_items` bounds the largest tables, those of the personas, to the most rated items.

    `rankers_` has one ranker each for visitors, for those who show items, and for those who were
    asked and did not know an item.
    """

    def __init__(self, max_items: int = 6000) -> None:
        if not isinstance(max_items, int | np.integer) or max_items < 1:
            raise InputError(f"max_items must be a whole number from 1, not {max_items!r}.")
        self.max_items = max_items

    def fit(self, training: "Training") -> Self:
        from firstrate.collaborative.stacking.lessons import rehearse

        self.width_ = len(training.items)
        self.experts_: Experts | None = None
        if not len(training.rows.items):
            return self
        training = sampled(training)
        # BLAS rounds differently with each number of threads.
        with threadpool_limits(1, "blas"):
            plain, lessons = rehearse(training, self.max_items)
            self.rankers_ = [Ranker(of_kind, plain) for of_kind in lessons]
            self.experts_ = Experts(training, self.max_items)
        self.experts_.follow(plain)
        return self

    def score_many(self, profiles: Profiles) -> Floats:
        scores = np.zeros((len(profiles), self.width_), np.float32)
        if (experts := self.experts_) is not None:
            for first in range(0, len(profiles), BATCH_USERS):
                batch = slice(first, first + BATCH_USERS)
                by_fame = self._scores(experts, profiles.part(batch))
                np.take(by_fame, experts.fame, axis=1, out=scores[batch], mode="clip")
        return scores

    def _scores(self, experts: Experts, profiles: Profiles) -> Floats:
        """From 0 up for the candidates. The other items follow below, by the first guess."""
        answers, guess, candidates, features = experts.consult(profiles, profiles.rated)
        log_odds = np.zeros(candidates.shape, np.float32)
        for kind, ranker in enumerate(self.rankers_):
            if (users := kinds(answers) == kind).any():
                log_odds[users] = ranker.log_odds(features)[users]
        for user, fits, weight in experts.themes.found(answers):
            chances = np.exp(log_odds[user] - log_odds[user].max())
            log_odds[user] += np.log(lifts(chances, fits[candidates[user]], weight))
        scores = np.log(guess / (2 * guess.max(axis=1, keepdims=True)))
        np.put_along_axis(scores, candidates, log_odds - log_odds.min(axis=1, keepdims=True), 1)
        return scores
