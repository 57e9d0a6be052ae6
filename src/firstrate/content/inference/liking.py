"""The hidden liking behind a rating, and how a spread of liking becomes chances of each rating."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firstrate.arrays import Floats
from firstrate.scale import Scale

# Ratings trail off towards the bottom of a scale. Stretching its top makes them symmetric.
STRETCH = 0.6
# The t distribution's scale for one standard deviation: a sharper peak and heavier tails.
PEAK = 0.8
# The odds of a level between whole stars against a whole one, and the share of users who use none.
FRACTION_ODDS = 0.8
WHOLE_STAR_USERS = 0.3
# How many uses of a level it takes to show a habit.
HABIT_RATINGS = 4.5
USUAL_SPREAD = 0.15
MAX_LEVELS = 101


def to_liking(scale: Scale, ratings: ArrayLike) -> Floats:
    """0 for the lowest rating and 1 for the highest."""
    share = (np.asarray(ratings, np.float64) - scale.min) / scale.span
    return np.expm1(STRETCH * share) / np.expm1(STRETCH)


def to_rating(scale: Scale, liking: ArrayLike) -> Floats:
    return scale.min + scale.span * np.log1p(np.clip(liking, 0, 1) * np.expm1(STRETCH)) / STRETCH


@cache
def _grid(scale: Scale) -> tuple[Scale, Floats, Floats]:
    """The scale, coarsened if it is nearly continuous, its levels, and the likings between them."""
    if scale.levels > MAX_LEVELS:
        scale = scale._replace(step=scale.span / (MAX_LEVELS - 1))
    levels = scale.snap(np.linspace(scale.min, scale.max, scale.levels))
    return scale, levels, to_liking(scale, levels[1:] - scale.step / 2)


class Habits:
    """Which levels of the scale one user reaches for."""

    def __init__(self, scale: Scale, ratings: Floats) -> None:
        self.scale, self.levels, self._edges = _grid(scale)
        uses = np.bincount(self.scale.level(ratings), minlength=len(self.levels))
        self._weights = self._whole_star_weights(uses)
        # A plain fit says how often each level would come up with no habit.
        likings, count = to_liking(scale, ratings), len(ratings)
        centre = (likings.sum() + 2 * to_liking(scale, scale.typical)) / (count + 2)
        variance = (np.square(likings - centre).sum() + 4 * USUAL_SPREAD**2) / (count + 4)
        expected = count * self.chances(np.array([centre]), np.array([variance]))[0]
        self._weights *= (uses + HABIT_RATINGS) / (expected + HABIT_RATINGS)

    def _whole_star_weights(self, uses: NDArray[np.intp]) -> Floats:
        fractions = self.levels % 1 != 0
        odds = FRACTION_ODDS
        if fractions.any() and not uses[fractions].any():
            share = odds / (1 + odds)
            by_chance = (1 - WHOLE_STAR_USERS) * (1 - share) ** uses.sum()
            share *= by_chance / (by_chance + WHOLE_STAR_USERS)
            odds = max(share / (1 - share), 1e-6)
        return np.where(fractions, odds, 1.0)

    def chances(self, liking: Floats, variance: Floats) -> Floats:
        """Items x levels: the probability of each rating."""
        t = (self._edges - liking[:, None]) / (PEAK * np.sqrt(variance))[:, None]
        # Student's distribution function, which is this simple at four degrees of freedom.
        u = t / np.sqrt(4 + t * t)
        below = np.zeros((len(liking), len(self.levels) + 1))
        below[:, 1:-1] = 0.5 + 0.25 * u * (3 - u * u)
        below[:, -1] = 1
        weighted = (below[:, 1:] - below[:, :-1] + 1e-12) * self._weights
        return weighted / weighted.sum(axis=1, keepdims=True)

    def median(self, chances: Floats, reach: float = 0.4999) -> Floats:
        """The rating with the least expected absolute error, once rounded to the grid.

        Its place within the level says how close the call was, so that items seldom tie.
        It lies at most `reach` steps above the level, since half a step would round up.
        """
        above = np.cumsum(chances, axis=1) - 0.5
        rows, level = np.arange(len(chances)), (above >= 0).argmax(axis=1)
        within = 0.5 - above[rows, level] / chances[rows, level]
        ratings = self.levels[level] + self.scale.step * np.minimum(within, reach)
        return np.clip(ratings, self.scale.min, self.scale.max)

    def deviation(self, chances: Floats) -> Floats:
        gaps = self.levels - (chances @ self.levels)[:, None]
        return np.sqrt((chances * gaps**2).sum(axis=1))
