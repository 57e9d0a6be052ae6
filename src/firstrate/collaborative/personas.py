"""Which training users, or groups of them, a newcomer resembles."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.residuals import SHRINKAGE, Floats, Residuals

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ACTIVITY_POWER = 0.6
SMOOTHING_PENALTY = 3
POPULARITY_SHARE = 0.2
IMAGINARY_MEMBERS = 4
RIDGE_PENALTY = 20
RATING_WEIGHT = 0.65
TEMPERS = (0.6, 0.85, 0.3)


class Personas:
    def __init__(self, data: Residuals, members: "csr_array") -> None:
        def totals(matrix: "csr_array") -> Floats:
            return np.ascontiguousarray((members @ matrix).toarray().T)

        sizes = members.sum(axis=1)
        self.activity = members @ data.activity / sizes
        self.leniency = members @ data.leniency / sizes
        prior = sizes * self.activity**ACTIVITY_POWER
        self.prior = prior / prior.sum()
        raters, taste = totals(data.rated), totals(data.taste)
        self.rated, self.liked = raters / sizes, totals(data.liked) / sizes

        popularity = (data.raters + 0.5) / (data.raters + 0.5).sum()
        item_weights = (data.raters[:, None] + SHRINKAGE) ** -0.25
        smooth = (1 - POPULARITY_SHARE) * np.maximum(self._from_others(self.rated, item_weights), 0)
        smooth += POPULARITY_SHARE * popularity[:, None] * self.activity
        smooth /= 1 + smooth
        self.smooth = smooth * (self.activity / smooth.sum(axis=0))
        trust = sizes / (sizes + IMAGINARY_MEMBERS)
        self.log_shown = np.log((trust * self.rated + (1 - trust) * self.smooth) / self.activity)
        self.taste = (taste + 2 * (1 + raters * 0.5) * self._from_others(taste / sizes, 1.0)) / (
            raters + 1
        )
        self._fit_ridge(taste / sizes + self.rated * self.leniency, sizes)

    def _from_others(self, table: Floats, item_weights: Floats | float) -> Floats:
        roots = np.sqrt(self.activity)
        scaled = table * item_weights / roots
        products = (scaled.T @ scaled).astype(np.float64)
        penalty = SMOOTHING_PENALTY * products.diagonal().mean() + 1e-9
        weights = -penalty * np.linalg.inv(products + penalty * np.eye(len(roots)))
        np.fill_diagonal(weights, 0)
        return table @ (weights / roots[:, None] * roots).astype(np.float32)

    def _fit_ridge(self, surprises: Floats, sizes: Floats) -> None:
        shares = self.prior / self.activity
        self.noise = (self.rated @ shares + RIDGE_PENALTY * shares.sum() / sizes.sum()) ** -0.5
        tokens = (
            np.stack([self.rated, RATING_WEIGHT * surprises]) * self.noise[:, None] / self.activity
        )
        tokens = tokens.reshape(-1, len(sizes))
        mean = tokens @ self.prior
        tokens = (tokens - mean[:, None]) * np.sqrt(self.prior)
        self.spectrum, self.basis = np.linalg.eigh(tokens.T @ tokens)
        self.offset = mean @ tokens
        self.tokens = tokens.reshape(2, -1, len(sizes)) * self.noise[:, None]

    def weights(self, items: NDArray[np.int64], surprises: Floats) -> Floats:
        count = max(len(items), 1)
        misses = surprises[:, None] - self.leniency - self.taste[items]
        evidence = (self.log_shown[items] - misses**2 / 2).sum(axis=0)
        logits = np.log(self.prior) + evidence * count ** (np.float32(TEMPERS)[:, None] - 1)
        posteriors = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        seen = self.tokens[0, items].sum(axis=0) + RATING_WEIGHT * surprises @ self.tokens[1, items]
        seen -= len(items) * self.offset
        shift = (
            self.basis
            @ (seen @ self.basis / (self.spectrum * (count - 1) + 1))
            * np.sqrt(self.prior)
        )
        return np.vstack([shift + self.prior * (1 - shift.sum()), posteriors])
