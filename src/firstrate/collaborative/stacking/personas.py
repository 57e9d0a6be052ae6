"""A Bayesian mixture: which training users, or groups of them, does a newcomer resemble?

A persona with m ratings shows each of them with a chance in proportion to 1/m, so a profile tells
how active its owner is, as well as what they watch and how they rate.
"""

from typing import TYPE_CHECKING

import numpy as np

from firstrate.collaborative.catalogue import Indices
from firstrate.collaborative.stacking.residuals import Floats, Residuals

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# An active user is evidence about many items, and so counts for more in the prior.
ACTIVITY_POWER = 0.6
SMOOTHING_PENALTY = 3
POPULARITY_SHARE = 0.15
IMAGINARY_MEMBERS = 4
# Nobody is exactly like a persona, so the log-likelihood of N ratings is divided by a power of N.
# Each row gives one posterior: that power, the weight of the ratings' values, and a further power
# of activity in the prior. The first is the best alone. The others are sharp, lean to active
# users, and lean on the ratings.
VIEWS = np.array([[0.4, 1, 0], [0.15, 1, -0.3], [0.4, 0, 1], [0.6, 4, 0]], np.float32)


class Personas:
    """Each table is items x personas."""

    def __init__(self, data: Residuals, members: "csr_array") -> None:
        sizes = members.sum(axis=1)

        def means(matrix: "csr_array") -> Floats:
            return (members @ matrix).T.toarray(order="C") / sizes

        self.activity = members @ data.activity / sizes
        self.leniency = members @ data.leniency / sizes
        prior = sizes * self.activity**ACTIVITY_POWER
        self.prior = prior / prior.sum()
        self.rated, self.liked = means(data.rated), means(data.liked)

        self.expected = self._expected(data)
        trust = sizes / (sizes + IMAGINARY_MEMBERS)
        self.log_shown = np.log((trust * self.rated + (1 - trust) * self.expected) / self.activity)

        taste, raters = means(data.taste), self.rated * sizes
        self.taste = (taste * sizes + (2 + raters) * self._from_others(taste, taste)) / (1 + raters)

    def posteriors(self, items: Indices, surprises: Floats) -> Floats:
        """Views x personas."""
        damping, rating_weight, activity_power = VIEWS.T[:, :, None]
        misses = surprises[:, None] - self.leniency - self.taste[items]
        evidence = self.log_shown[items].sum(axis=0) - rating_weight * (misses**2).sum(axis=0) / 2
        logs = np.log(self.prior) + activity_power * np.log(self.activity)
        logs += evidence / max(len(items), 1) ** damping
        # The floor avoids subnormal numbers, which are slow.
        weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -30))
        return weights / weights.sum(axis=1, keepdims=True)

    def _expected(self, data: Residuals) -> Floats:
        """The chance that someone like each persona rates each item. It is never 0."""
        others = self._from_others(self.rated, self.rated * data.item_weights)
        popularity = (data.raters[:, None] + 0.5) / (data.raters + 0.5).sum()
        odds = (1 - POPULARITY_SHARE) * np.maximum(others, 0)
        odds += POPULARITY_SHARE * popularity * self.activity
        chances = odds / (1 + odds)
        return chances * (self.activity / chances.sum(axis=0))

    def _from_others(self, table: Floats, basis: Floats) -> Floats:
        """Each column of `table` from the others, by a ridge regression among those of `basis`."""
        roots = np.sqrt(self.activity)
        products = (basis.T @ basis / roots / roots[:, None]).astype(np.float64)
        penalty = SMOOTHING_PENALTY * products.diagonal().mean() + 1e-9
        weights = -penalty * np.linalg.inv(products + penalty * np.eye(len(roots)))
        np.fill_diagonal(weights, 0)
        return table @ (weights / roots[:, None] * roots).astype(np.float32)
