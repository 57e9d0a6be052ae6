"""Item-kNN and RP3beta. irspack learns the links between items, and a profile adds up its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix

from firstrate.collaborative.baselines.feedback import (
    MOST_RATINGS,
    FeedbackModel,
    Floats,
    checked_count,
    checked_input,
    checked_number,
)
from firstrate.collaborative.training import Training
from firstrate.cores import lent_cores
from firstrate.jit import kernel

MOST_NEIGHBORS = 2000
MOST_LINKS = 60_000_000


class ItemLinks(FeedbackModel):
    """`links_[i, j]` is what item `i` in a profile adds to item `j`. A column has `neighbors`."""

    def __init__(self, neighbors: int, input: str, max_ratings: int) -> None:
        self.neighbors = checked_count("neighbors", neighbors)
        self.input = checked_input(input)
        self.max_ratings = checked_count("max_ratings", max_ratings)

    def search_space(self, training: Training) -> dict[str, Any]:
        items = max(int(np.count_nonzero(training.item_counts)), 2)
        most = min(items, MOST_NEIGHBORS, max(MOST_LINKS // items, 2))
        neighbors = {"min": max(most // 50, 1), "max": most, "log": True}
        return super().search_space(training) | {
            "neighbors": neighbors | ({"natural": "max"} if most == items else {})
        }

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        top_k = min(self.neighbors, matrix.shape[1])
        model = self._model(csr_matrix(matrix), top_k=top_k, n_threads=lent_cores()).learn()
        self.links_ = csr_array(model.W, dtype=np.float32)

    def _model(self, matrix: csr_matrix, **settings: Any) -> Any:
        raise NotImplementedError

    def _predict(self, inputs: csr_array) -> Floats:
        scores, links = np.zeros(inputs.shape, np.float32), self.links_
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
        """At the most shrinkage, similarity has all but become the count of common users."""
        most = 20.0 * max(int(training.item_counts.max()), 5)
        shrinkage = {"min": 1.0, "max": most, "log": True, "natural": "max"}
        return super().search_space(training) | {"shrinkage": shrinkage}

    def _model(self, matrix: csr_matrix, **settings: Any) -> Any:
        from irspack import CosineKNNRecommender

        return CosineKNNRecommender(matrix, self.shrinkage, normalize=True, **settings)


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
        own = {"beta": {"min": 0.0, "max": 0.5}, "normalize": [False, True]}
        return super().search_space(training) | own

    def _model(self, matrix: csr_matrix, **settings: Any) -> Any:
        from irspack import RP3betaRecommender

        return RP3betaRecommender(
            matrix, beta=self.beta, normalize_weight=self.normalize, **settings
        )


@kernel(nogil=True)
def _add_rows(
    starts: NDArray[np.int64],
    rows: NDArray[np.int64],
    values: Floats,
    link_starts: NDArray[np.int64],
    targets: NDArray[np.int32],
    weights: Floats,
    scores: Floats,
) -> None:
    """A product of sparse matrices into a dense one, which SciPy reaches in three passes."""
    for user, sums in enumerate(scores):
        for at in range(starts[user], starts[user + 1]):
            row, value = rows[at], values[at]
            for link in range(np.uint64(link_starts[row]), np.uint64(link_starts[row + 1])):
                sums[np.uint32(targets[link])] += value * weights[link]
