"""What one user's ratings say about their taste: a mixture of Gaussian processes over items.

Every constant is in units of liking, which runs from 0 to 1 on any scale.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from firstrate.arrays import Floats
from firstrate.content.inference.liking import Habits, to_liking
from firstrate.scale import Scale

# Prior standard deviations: of a user's overall generosity, of one rating, and of their taste for
# an item's attributes, alone and beside other users' aggregates.
GENEROSITY = 0.088
NOISE = 0.172
TASTE = 0.13
TASTE_BESIDE_PRIOR = 0.095
# Items with few attributes are less distinctive than their cosine would say.
UNSEEN_ATTRIBUTES = 5
# Among richly tagged items, the better liked collect more tags. It fades below RICH_FROM tags.
RICHNESS_SLOPE = 0.14
RICHNESS_DOUBT = 0.07
RICH_FROM = 20


def _hypotheses() -> tuple[Floats, Floats, Floats]:
    """Kinds of user: their noise variance, the weight of their taste, and how common they are."""
    spreads = {0.15: 0.002, 0.35: 0.02, 0.6: 0.18, 1.0: 0.62, 1.6: 0.17, 2.5: 0.008}
    strengths = {0.08: 0.06, 0.6: 0.5, 1.8: 0.41, 8.0: 0.025, 50.0: 0.005}
    spread, strength = (grid.ravel() for grid in np.meshgrid(list(spreads), list(strengths)))
    share = np.outer(list(strengths.values()), list(spreads.values())).ravel()
    return (NOISE * spread) ** 2, spread**2 * strength, np.log(share)


_NOISES, _STRENGTHS, _LOG_SHARES = _hypotheses()


class Described(NamedTuple):
    """Items as the model sees them. The covariance of two likings is their features' product."""

    features: Floats
    liking: Floats
    """What to expect before any rating."""
    doubt: Floats
    """The variance of `liking` that no other item shares."""


def _richness(counts: Floats) -> Floats:
    return np.log(np.hypot(counts, RICH_FROM))


def usual_richness(attributes: ArrayLike) -> float:
    counts = np.count_nonzero(attributes, axis=1)
    return float(_richness(counts).mean()) if len(counts) else float(np.log(RICH_FROM))


def describe(
    attributes: ArrayLike, prior: Floats | None, typical: float, richness: float
) -> Described:
    """Without `prior`, an item of the usual `richness` starts from the liking `typical`."""
    rows = np.asarray(attributes, np.float64)
    counts = np.einsum("ij,ij->i", rows, rows)
    taste = TASTE if prior is None else TASTE_BESIDE_PRIOR
    features = rows * (taste / np.sqrt(counts + UNSEEN_ATTRIBUTES))[:, None]
    if prior is not None:
        return Described(np.hstack([features, prior[:, 2:]]), prior[:, 0], prior[:, 1])
    extra = _richness(counts) - richness
    features = np.hstack([features, RICHNESS_DOUBT * extra[:, None]])
    return Described(features, typical + RICHNESS_SLOPE * extra, np.zeros(len(rows)))


class Belief:
    """The posterior after some ratings. `prior` is `Prior.rows` of the same items, or None."""

    def __init__(
        self, scale: Scale, attributes: ArrayLike, ratings: ArrayLike, prior: Floats | None = None
    ) -> None:
        ratings = np.asarray(ratings, np.float64)
        self.habits = Habits(scale, ratings)
        self._anchor = float(to_liking(scale, scale.typical)), usual_richness(attributes)
        rated = describe(attributes, prior, *self._anchor)
        self._features = rated.features

        # In the covariance's eigenbasis every hypothesis is diagonal, but for the generosity,
        # which is one more unknown. Arrays below are hypotheses x ratings.
        covariance = rated.features @ rated.features.T + np.diag(rated.doubt)
        eigenvalues, self._basis = np.linalg.eigh(covariance)
        surprises = (to_liking(scale, ratings) - rated.liking) @ self._basis
        ones = self._basis.sum(axis=0)
        precisions = 1 / (_STRENGTHS[:, None] * np.maximum(eigenvalues, 0) + _NOISES[:, None])
        self._generosity_variance = 1 / (GENEROSITY**-2 + precisions @ ones**2)
        pull = precisions @ (ones * surprises)
        self._generosity = pull * self._generosity_variance

        misfit = precisions @ surprises**2 - pull * self._generosity
        volume = np.log(precisions).sum(axis=1) + np.log(self._generosity_variance)
        evidence = _LOG_SHARES + (volume - misfit) / 2
        shares = np.exp(evidence - evidence.max())
        self._shares = shares / shares.sum()
        self._gains = _STRENGTHS[:, None] * precisions
        self._weights = self._gains * (surprises - self._generosity[:, None] * ones)
        self._ones = ones

    def liking(self, attributes: ArrayLike, prior: Floats | None = None) -> tuple[Floats, Floats]:
        """The mean and variance of the liking that each item's rating would show."""
        items = describe(attributes, prior, *self._anchor)
        shared = items.features @ self._features.T @ self._basis
        own = np.einsum("ij,ij->i", items.features, items.features) + items.doubt
        means = items.liking[:, None] + self._generosity + shared @ self._weights.T
        variances = (
            _NOISES
            + _STRENGTHS * (own[:, None] - shared**2 @ self._gains.T)
            + (1 - (shared * self._ones) @ self._gains.T) ** 2 * self._generosity_variance
        )
        mean = means @ self._shares
        return mean, (variances + (means - mean[:, None]) ** 2) @ self._shares

    def chances(self, attributes: ArrayLike, prior: Floats | None = None) -> Floats:
        """Items x `habits.levels`: the probability of each rating."""
        return self.habits.chances(*self.liking(attributes, prior))

    def predict(self, attributes: ArrayLike, prior: Floats | None = None) -> tuple[Floats, Floats]:
        """Each rating's median and standard deviation."""
        chances = self.chances(attributes, prior)
        return self.habits.median(chances), self.habits.deviation(chances)

    def preference(self, attributes: ArrayLike, prior: Floats | None = None) -> Floats:
        """The medians, where those just under a half step are told apart too."""
        return self.habits.median(self.chances(attributes, prior), reach=0.5)
