"""A rule that `newcomer` had in model files of format 1, and that they need for their lists.

It moves a share of the list to one rare attribute if nearly all of a profile's likes have it. No
new fit uses it, because it gains nothing on held-out users.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from firstrate.arrays import Floats, Floats32, Mask
from firstrate.collaborative.stacking.experts import Assessment, Experts
from firstrate.collaborative.stacking.logistic import Ranker
from firstrate.collaborative.stacking.weighted_answers import Answers

PRIOR, PURITY, MAX_SHARE = 0.01, 0.9, 0.2
MIN_WEIGHT, MAX_WEIGHT, MAX_LIFT = 0.02, 0.7, 30


class ThemedExperts(Experts):
    KIND = "newcomer experts with themes"
    STATE: ClassVar = Experts.STATE | {"theme_matrix": "matrix", "theme_shares": "shares"}

    matrix: csr_array
    """Items x attributes."""
    shares: Floats
    """Each attribute's share of the ratings."""

    def log_odds(self, assessment: Assessment, rankers: list[Ranker]) -> Floats32:
        log_odds = super().log_odds(assessment, rankers)
        for user, fits, weight in self._themes(assessment.answers):
            chances = np.exp(log_odds[user] - log_odds[user].max())
            log_odds[user] += np.log(_lifts(chances, fits[assessment.candidates[user]], weight))
        return log_odds

    def _first_guess(self, answers: Answers) -> Floats32:
        guess = super()._first_guess(answers)
        for user, fits, weight in self._themes(answers):
            guess[user] *= _lifts(guess[user], fits, weight)
        return guess

    def _themes(self, answers: Answers) -> Iterator[tuple[int, Mask, float]]:
        """Each user who may have a theme, which items fit it, and its share of their list."""
        counts = (answers.matrix(answers.is_liked, self.matrix.shape[0]) @ self.matrix).toarray()
        others, shares = answers.total(answers.is_liked)[:, None] - counts, self.shares
        odds = counts * np.log(PURITY / shares) + others * np.log((1 - PURITY) / (1 - shares))
        odds = np.where(shares < MAX_SHARE, odds + np.log(PRIOR * shares), -np.inf)
        weights = MAX_WEIGHT * (1 + np.tanh(odds.max(axis=1) / 2)) / 2
        for user in np.flatnonzero(weights > MIN_WEIGHT):
            fits = self.matrix[:, [odds[user].argmax()]].toarray()[:, 0] > 0
            yield int(user), fits, float(weights[user])


def _lifts(chances: Floats32, fits: Mask, weight: float) -> Floats32:
    share = float(chances[fits].sum() / chances.sum())
    return 1 + np.float32(min(weight / (1 - weight) / max(share, 1e-9), MAX_LIFT)) * fits
