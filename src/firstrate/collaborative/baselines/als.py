"""Implicit ALS (Hu, Koren and Volinsky, 2008). irspack learns the items' factors."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix

from firstrate.arrays import Floats32
from firstrate.collaborative.baselines.feedback import (
    MOST_RATINGS,
    FeedbackModel,
    checked_input,
)
from firstrate.collaborative.parameters import checked_count, checked_number
from firstrate.core.training import Training
from firstrate.running_step import lent_cores

POWER_STEPS = 8
MOST_FACTORS = 1024


class ALS(FeedbackModel):
    """`unobserved` weighs every pair of user and item, against at most 1 for one that was met.

    `penalty` is a share of the penalty at which all factors would vanish, so that one range
    suits any data. `reg_` is what that comes to in irspack's terms.

    A new user's factors are the exact minimum of the same loss, with the items' held fixed.
    """

    KIND = "als"
    STATE: ClassVar = FeedbackModel.STATE | {
        "unobserved": "unobserved",
        "penalty": "reg_",
        "spread": "spread_",
        "item_factors": "factors_",
    }

    def __init__(
        self,
        factors: int = 64,
        unobserved: float = 0.3,
        penalty: float = 0.15,
        epochs: int = 5,
        input: str = "graded",
        max_ratings: int = MOST_RATINGS,
        random_state: int = 0,
    ) -> None:
        self.factors = checked_count("factors", factors)
        self.unobserved = checked_number("unobserved", unobserved, 1e-6)
        self.penalty = checked_number("penalty", penalty, 1e-6)
        self.epochs = checked_count("epochs", epochs)
        self.input = checked_input(input)
        self.max_ratings = checked_count("max_ratings", max_ratings)
        self.random_state = random_state

    def search_space(self, training: Training) -> dict[str, Any]:
        # More factors than the matrix has rows or columns add nothing.
        rank = max(min(len(training.users), int((~training.is_rare).sum())), 16)
        factors = {"min": 8, "max": min(rank, 256), "limits": [1, min(rank, MOST_FACTORS)]}
        natural = "both" if rank <= MOST_FACTORS else "min"
        return super().search_space(training) | {
            "factors": factors | {"log": True, "natural": natural, "costly": True},
            "unobserved": {"min": 0.03, "max": 3.0, "log": True, "limits": [1e-4, 1e3]},
            "penalty": {
                "min": 0.02,
                "max": 0.6,
                "log": True,
                "limits": [1e-4, 1.0],
                "natural": "max",
            },
        }

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        from irspack import IALSRecommender

        self.reg_ = self.penalty * _fatal_penalty(matrix, self.unobserved)
        model = IALSRecommender(
            csr_matrix(matrix),
            n_components=self.factors,
            alpha0=self.unobserved,
            reg=self.reg_,
            random_seed=self.random_state % 2**31,
            n_threads=lent_cores(),
        )
        # Its own loop would print a progress bar.
        model.start_learning()
        for _ in range(self.epochs):
            model.run_epoch()
        factors = model.get_item_embedding().astype(np.float64)
        # In these axes, all of a user's normal equations but their own items' part is diagonal.
        spread, axes = np.linalg.eigh(factors.T @ factors)
        self.spread_, self.factors_ = spread.clip(0), (factors @ axes).astype(np.float32)

    def _predict(self, inputs: csr_array) -> Floats32:
        sizes = np.diff(inputs.indptr)
        users = np.zeros((len(sizes), 1, len(self.spread_)), np.float32)
        for size in np.unique(sizes[sizes > 0]):
            alike = np.flatnonzero(sizes == size)
            entries = inputs.indptr[alike, None] + np.arange(size)
            users[alike] = self._placed(inputs.indices[entries], inputs.data[entries])
        # One product a user, because a matrix product rounds differently in each size of batch.
        return (users @ self.factors_.T)[:, 0]

    def _placed(self, items: NDArray[np.integer], weights: Floats32) -> NDArray[np.float64]:
        """The factors of users who have equally many items, by the smaller of two systems."""
        size, roots = items.shape[1], np.sqrt(weights, dtype=np.float64)[:, :, None]
        penalty = self.reg_ * (self.unobserved * len(self.factors_) + size)
        scales = (self.unobserved * self.spread_ + penalty) ** -0.5
        own = self.factors_[items] * scales * roots
        if size <= len(self.spread_):
            return np.linalg.solve(own @ own.mT + np.eye(size), roots).mT @ own * scales
        return np.linalg.solve(own.mT @ own + np.eye(len(self.spread_)), own.mT @ roots).mT * scales


def _fatal_penalty(matrix: csr_array, unobserved: float) -> float:
    """The largest singular value, with each row and column scaled as its penalty is."""
    users, items = matrix.shape
    by_user = (unobserved * items + np.diff(matrix.indptr)).astype(np.float32)
    by_item = (unobserved * users + np.bincount(matrix.indices, minlength=items)).astype(np.float32)
    vector = np.ones(items, np.float32)
    for _ in range(POWER_STEPS):
        vector = (matrix @ (vector / vector.max()) / by_user) @ matrix / by_item
    return float(vector.max()) ** 0.5
