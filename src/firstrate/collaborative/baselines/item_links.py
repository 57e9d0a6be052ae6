"""Item-kNN and RP3beta. Each item links to its closest, and a profile adds up its own links."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from firstrate.arrays import Floats32
from firstrate.collaborative.baselines.feedback import (
    MOST_RATINGS,
    FeedbackModel,
    checked_input,
)
from firstrate.collaborative.baselines.top_products import top_products
from firstrate.collaborative.parameters import checked_count, checked_number
from firstrate.core.training import Training
from firstrate.jit import kernel

USUAL_NEIGHBORS = 2000
MOST_LINKS = 60_000_000


class ItemLinks(FeedbackModel):
    """`links_[i, j]` is what item `i` in a profile adds to item `j`. A row has `neighbors`."""

    KIND = "item links"
    STATE: ClassVar = FeedbackModel.STATE | {"links": "links_"}

    links_: csr_array
    # Pairs grow with the square of a history, so one bot could outweigh everyone else.
    max_history = 3000

    def __init__(self, neighbors: int, input: str, max_ratings: int) -> None:
        self.neighbors = checked_count("neighbors", neighbors)
        self.input = checked_input(input)
        self.max_ratings = checked_count("max_ratings", max_ratings)

    def search_space(self, training: Training) -> dict[str, Any]:
        items = max(int(np.count_nonzero(training.item_counts >= training.min_raters)), 2)
        limit = min(items, max(MOST_LINKS // items, 2))
        most = min(limit, USUAL_NEIGHBORS)
        neighbors: dict[str, Any] = {"min": max(most // 50, 1), "max": most, "log": True}
        neighbors["limits"] = [1, limit]
        neighbors["natural"] = "both" if limit == items else "min"
        return super().search_space(training) | {"neighbors": neighbors}

    def _predict(self, inputs: csr_array) -> Floats32:
        return linked_scores(inputs, self.links_)


class ItemKNN(ItemLinks):
    """Cosine similarity of items, with `shrinkage` added to the product of their norms."""

    def __init__(
        self,
        neighbors: int = 500,
        shrinkage: float = 100,
        input: str = "graded",
        max_ratings: int = MOST_RATINGS,
    ) -> None:
        super().__init__(neighbors, input, max_ratings)
        self.shrinkage = checked_number("shrinkage", shrinkage)

    def search_space(self, training: Training) -> dict[str, Any]:
        """Shrinkage runs from all but the plain cosine to all but the count of common users."""
        most = 20.0 * max(int(training.item_counts.max()), 5)
        shrinkage = {"min": 1.0, "max": most, "log": True, "natural": "both"}
        return super().search_space(training) | {"shrinkage": shrinkage}

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        norms = np.sqrt(matrix.astype(np.float64).power(2).sum(axis=0))
        # irspack adds the same small constant, and also counts an item among its own neighbours.
        divisors = norms, norms, self.shrinkage + 1e-6
        self.links_ = top_products(matrix, matrix, self.neighbors, divisors)
        self.links_.data[self.links_.tocoo().row == self.links_.indices] = 0
        self.links_.eliminate_zeros()


class RP3beta(ItemLinks):
    """The chance of a walk from item to user to item, over the last's popularity to the `beta`."""

    def __init__(
        self,
        neighbors: int = 500,
        beta: float = 0,
        normalize: bool = False,
        input: str = "graded",
        max_ratings: int = MOST_RATINGS,
    ) -> None:
        super().__init__(neighbors, input, max_ratings)
        self.beta, self.normalize = checked_number("beta", beta), bool(normalize)

    def search_space(self, training: Training) -> dict[str, Any]:
        own = {"beta": {"min": 0.0, "max": 0.5, "limits": [0.0, 2.0]}, "normalize": [False, True]}
        return super().search_space(training) | own

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        """irspack's weights. But where it prunes each column, this prunes each row, as item-kNN.

        By columns, a popular item would keep links from the rarest items only, whose walks have
        the fewest other ends.
        """
        popularity = matrix.sum(axis=0, dtype=np.float64)
        steps_from_users = diags_array(1 / matrix.sum(axis=1)) @ matrix
        divisors = popularity, popularity**self.beta, 0.0
        self.links_ = top_products(matrix, steps_from_users, self.neighbors, divisors)
        if self.normalize:
            self.links_.data /= np.repeat(self.links_.sum(axis=1), np.diff(self.links_.indptr))


def linked_scores(inputs: csr_array, links: csr_array) -> Floats32:
    """Profiles x columns: the sum of each profile's rows of the links."""
    scores = np.zeros(inputs.shape, np.float32)
    _add_rows(
        inputs.indptr.astype(np.int64),
        inputs.indices.astype(np.int64),
        inputs.data,
        links.indptr.astype(np.int64),
        links.indices.astype(np.int32, copy=False),
        links.data,
        scores,
    )
    return scores


@kernel(nogil=True)
def _add_rows(
    starts: NDArray[np.int64],
    rows: NDArray[np.int64],
    values: Floats32,
    link_starts: NDArray[np.int64],
    targets: NDArray[np.int32],
    weights: Floats32,
    scores: Floats32,
) -> None:
    """A product of sparse matrices into a dense one, which SciPy reaches in three passes."""
    for user, sums in enumerate(scores):
        for at in range(starts[user], starts[user + 1]):
            row, value = rows[at], values[at]
            for link in range(np.uint64(link_starts[row]), np.uint64(link_starts[row + 1])):
                sums[np.uint32(targets[link])] += value * weights[link]
