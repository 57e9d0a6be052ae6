"""Someone who names only items of one rare kind is asking for that kind.

Recorded users almost never do so, so no rehearsal can teach it. It is a hypothesis with a small
fixed prior instead, and Bayes' rule keeps it silent on an ordinary profile.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.collaborative.stacking.history import Floats, History
from firstrate.collaborative.stacking.weighted_answers import Answers

# The prior odds of a theme, for each unit of its attribute's share of the ratings.
PRIOR = 0.01
# Under a theme, this share of a profile's likes have the attribute.
PURITY = 0.9
MAX_SHARE = 0.2
MIN_WEIGHT, MAX_WEIGHT = 0.02, 0.7
MAX_LIFT = 30


class Themes:
    def __init__(self, matrix: csr_array, history: History) -> None:
        self.matrix, self.members = matrix, csr_array(matrix.T)
        self.shares = (history.raters @ matrix + 1.0) / (len(history.items) + 2)

    def found(self, answers: Answers) -> Iterator[tuple[int, NDArray[np.bool_], float]]:
        """Each user who may have a theme, which items fit it, and its share of their list."""
        counts = (answers.matrix(answers.is_liked, self.matrix.shape[0]) @ self.matrix).toarray()
        others = answers.total(answers.is_liked)[:, None] - counts
        shares = self.shares
        odds = counts * np.log(PURITY / shares) + others * np.log((1 - PURITY) / (1 - shares))
        odds = np.where(shares < MAX_SHARE, odds + np.log(PRIOR * shares), -np.inf)
        weights = MAX_WEIGHT * (1 + np.tanh(odds.max(axis=1) / 2)) / 2
        start, items = self.members.indptr, self.members.indices
        for user in np.flatnonzero(weights > MIN_WEIGHT):
            fits, theme = np.zeros(self.matrix.shape[0], bool), odds[user].argmax()
            fits[items[start[theme] : start[theme + 1]]] = True
            yield int(user), fits, float(weights[user])


def lifts(chances: Floats, fits: NDArray[np.bool_], weight: float) -> Floats:
    """Factors that move `weight` of the chances to the items that fit, in proportion."""
    share = float(chances[fits].sum() / chances.sum())
    lift = min(weight / (1 - weight) / max(share, 1e-9), MAX_LIFT)
    return 1 + np.float32(lift) * fits
