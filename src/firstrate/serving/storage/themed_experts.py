"""A rule that `newcomer` had in model files of format 1, and that they need for their lists.

It moves a share of the list to one rare attribute if nearly all of a profile's likes have it. No
new fit uses it, because it gains nothing on held-out users.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from firstrate.arrays import Columns, Floats, Floats32, Integers, Mask
from firstrate.collaborative.stacking.candidates import Guesses
from firstrate.collaborative.stacking.experts import Experts
from firstrate.collaborative.stacking.weighted_answers import Answers
from firstrate.core.profiles import ItemSets

PRIOR, PURITY, MAX_SHARE = 0.01, 0.9, 0.2
MIN_WEIGHT, MAX_WEIGHT, MAX_LIFT = 0.02, 0.7, 30


class ThemedExperts(Experts):
    KIND = "newcomer experts with themes"
    STATE: ClassVar = Experts.STATE | {"theme_matrix": "matrix", "theme_shares": "shares"}

    matrix: csr_array
    """Items x attributes."""
    shares: Floats
    """Each attribute's share of the ratings."""

    def adjust(self, log_odds: Floats32, answers: Answers, candidates: Columns) -> None:
        for user, fits, weight in self._themes(answers):
            chances = np.exp(log_odds[user] - log_odds[user].max())
            log_odds[user] += np.log(_lifts(chances, fits[self.ranks(candidates[user])], weight))

    def _first_guesses(self, answers: Answers, depths: Integers) -> Guesses:
        themes = list(self._themes(answers))
        depths[[user for user, _, _ in themes]] = self.width
        guesses = super()._first_guesses(answers, depths)
        for user, fits, weight in themes:
            own = slice(*guesses.start[user : user + 2])
            guesses.chances[own] *= _lifts(guesses.chances[own], fits[guesses.items[own]], weight)
        return guesses

    def _themes(self, answers: Answers) -> Iterator[tuple[int, Mask, float]]:
        """Each user who may have a theme, which items fit it, and its share of their list."""
        liked = ItemSets(answers.start, answers.items).keeping(answers.is_liked)
        counts = (liked.matrix(self.width) @ self.matrix).toarray()
        others, shares = liked.sizes[:, None] - counts, self.shares
        odds = counts * np.log(PURITY / shares) + others * np.log((1 - PURITY) / (1 - shares))
        odds = np.where(shares < MAX_SHARE, odds + np.log(PRIOR * shares), -np.inf)
        weights = MAX_WEIGHT * (1 + np.tanh(odds.max(axis=1) / 2)) / 2
        for user in np.flatnonzero(weights > MIN_WEIGHT):
            fits = self.matrix[:, [odds[user].argmax()]].toarray()[:, 0] > 0
            yield int(user), fits, float(weights[user])


def _lifts(chances: Floats32, fits: Mask, weight: float) -> Floats32:
    share = float(chances[fits].sum() / chances.sum())
    return 1 + np.float32(min(weight / (1 - weight) / max(share, 1e-9), MAX_LIFT)) * fits
