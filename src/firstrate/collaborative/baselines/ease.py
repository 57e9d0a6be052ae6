"""EASE (Steck, 2019): each item's column regressed on all the others, in closed form."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from firstrate.arrays import Floats32
from firstrate.collaborative.baselines.ease_scores import score_by_items, score_by_users
from firstrate.collaborative.baselines.feedback import (
    FeedbackModel,
    checked_input,
)
from firstrate.collaborative.baselines.gram import gram
from firstrate.collaborative.baselines.inverse import ridge_inverse
from firstrate.collaborative.baselines.item_links import linked_scores
from firstrate.collaborative.parameters import checked_count, checked_number
from firstrate.collaborative.sharing import shared
from firstrate.core.training import Training

# The best penalty falls as profiles grow, so each of these sizes has its own.
SIZES = np.array([2, 5, 10, 30])
# With fewer users than this for each item, the users' Gram matrix is the quicker way.
FEW_USERS = 0.4
# The cost of a solve is cubic, and the rarer items hardly move the best penalty.
CORE_ITEMS = 3000
# Where that halves its size, a solution keeps only this many weights for each rating behind it.
WEIGHTS_A_RATING, FEWEST_WEIGHTS = 25, 200


class Ease(FeedbackModel):
    """EASE over the `max_items` most met items.

    `penalty` is for a profile of two items, in units of the mean diagonal of the Gram matrix of
    the `CORE_ITEMS`. It is divided by `taper` at each further one of `SIZES`, but never to below 1.
    """

    KIND = "ease"
    STATE: ClassVar = FeedbackModel.STATE | {
        "weights": "weights_",
        "weights_by_size": "levels_",
        "feedback": "feedback_",
    }

    trial_caps: ClassVar = {"max_items": CORE_ITEMS}

    def __init__(
        self, max_items: int = 6000, penalty: float = 1024, taper: float = 4, input: str = "graded"
    ) -> None:
        self.max_items = checked_count("max_items", max_items)
        self.penalty = checked_number("penalty", penalty, 0.01)
        self.taper = checked_number("taper", taper, 1)
        self.input = checked_input(input)

    def search_space(self, training: Training) -> dict[str, Any]:
        """Powers of 4, so that trials share their solutions. At the last, EASE counts pairs."""
        penalties = [4**power for power in range(-3, 9)]
        return super().search_space(training) | {
            "penalty": {"choices": penalties, "min": 1, "natural": "max"},
            # At the last, any penalty falls to its floor in one step.
            "taper": {"choices": [1, 4, 16, 256, 4**8], "max": 16, "natural": "both"},
        }

    @property
    def holds_histories(self) -> bool:  # type: ignore[override]
        return getattr(self, "feedback_", None) is not None

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        tapered = self.penalty / self.taper ** np.arange(len(SIZES))
        penalties, self.levels_ = np.unique(tapered.clip(min(self.penalty, 1)), return_inverse=True)
        by_users = matrix.shape[0] < FEW_USERS * matrix.shape[1]
        products = shared((*key, "gram"), lambda: gram(matrix.T.tocsr() if by_users else matrix))
        core = min(matrix.shape[1], CORE_ITEMS)
        diagonal = matrix[:, :core].data ** 2 if by_users else products.diagonal()[:core]
        unit = float(diagonal.sum(dtype=np.float64)) / core
        solve = partial(_by_users, matrix) if by_users else partial(_by_items, matrix.nnz)
        self.feedback_ = matrix.tocsc() if by_users else None
        self.weights_ = [
            shared((*key, "weights", penalty), partial(solve, products, penalty * unit))
            for penalty in penalties
        ]

    def _predict(self, inputs: csr_array) -> Floats32:
        nearest = np.searchsorted(np.sqrt(SIZES[1:] * SIZES[:-1]), np.diff(inputs.indptr))
        levels, scores = self.levels_[nearest], np.empty(inputs.shape, np.float32)
        shown = inputs.indptr, inputs.indices, inputs.data
        for level in np.unique(levels):
            alike, weights = np.flatnonzero(levels == level), self.weights_[level]
            if isinstance(weights, csr_array):
                scores[alike] = linked_scores(inputs[alike], weights)
            elif (fed := self.feedback_) is None:
                score_by_items(shown, alike, weights, scores)
            else:
                score_by_users(shown, alike, weights, (fed.indptr, fed.indices, fed.data), scores)
        return scores


def _by_items(ratings: int, products: Floats32, penalty: float) -> Floats32 | csr_array:
    """The item x item weights."""
    weights = ridge_inverse(products, penalty)
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    width, kept = len(weights), max(WEIGHTS_A_RATING * ratings // len(weights), FEWEST_WEIGHTS)
    if 4 * kept > width:  # A sparse weight takes twice the room.
        return weights
    columns = np.sort(np.argpartition(-abs(weights), kept, axis=1)[:, :kept], axis=1)
    values, start = np.take_along_axis(weights, columns, 1), np.arange(width + 1) * kept
    return csr_array(
        (values.ravel(), columns.astype(np.int32).ravel(), start.astype(np.int32)), weights.shape
    )


def _by_users(matrix: csr_array, products: Floats32, penalty: float) -> Floats32:
    """Items x users, and a last column. Off the diagonal, the weights are `those @ matrix * it`."""
    left = matrix.T @ ridge_inverse(products, penalty)
    leverage = matrix.T.multiply(left).sum(axis=1)
    return np.column_stack([left, 1 / (1 - leverage)])
