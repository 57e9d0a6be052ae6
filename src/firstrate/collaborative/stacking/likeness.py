"""What items' attributes say, which is all that is known of an item that nobody has met."""

from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack

from firstrate.arrays import Floats32, Integers, Sparse
from firstrate.collaborative.stacking.history import History
from firstrate.collaborative.stacking.weighted_answers import KNOWN, LIKED, TASTE, Answers
from firstrate.core.storable import Storable
from firstrate.jit import kernel

BLOCK_ITEMS = 4096
# The work of matching the newest items to one profile, in attributes.
NEWEST_ENTRIES = 30_000


def attribute_matrix(attributes: NDArray[np.uint8], history: History) -> csr_array:
    """Items by popularity x the attributes that they share. There is always one column at least."""
    shared = np.flatnonzero(attributes.sum(axis=0) > 1)
    if not len(shared):
        return csr_array((len(attributes), 1), dtype=np.float32)
    blocks = np.split(history.by_popularity, range(BLOCK_ITEMS, len(attributes), BLOCK_ITEMS))
    return vstack([csr_array(attributes[block][:, shared]) for block in blocks]).astype(np.float32)


class Likeness(Storable):
    """Cosines between items' attributes, of which a rare one counts for more."""

    KIND = "newcomer attributes"
    STATE: ClassVar = {
        "vectors": "vectors",
        "mean_vector": "usual",
        "trend_match": "trend_match",
        "newest": "newest",
    }

    def __init__(
        self, matrix: csr_array, history: History, trend: Floats32, ages: Floats32
    ) -> None:
        popularity = history.raters / np.float32(len(history.items))
        shares = np.minimum(popularity @ matrix, 1)
        vectors = matrix @ diags_array((shares * (1 - shares) + 0.01) ** -0.25)
        vectors = diags_array(1 / np.sqrt(vectors.power(2).sum(axis=1) + 1e-9)) @ vectors
        self.vectors = csr_array(vectors, dtype=np.float32).sorted_indices()
        self.usual = popularity @ self.vectors
        liked = trend * (history.raters > 0)
        self.trend_match = self.vectors @ (liked @ self.vectors / liked.sum() - self.usual)
        sizes = np.diff(self.vectors.indptr)
        newest = np.lexsort((-self.trend_match, history.raters, ages))
        newest = newest[(sizes[newest] > 0) & (history.raters[newest] <= history.raters[newest[0]])]
        self.newest = newest[np.cumsum(sizes[newest]) <= NEWEST_ENTRIES]

    @cached_property
    def _parts(self) -> tuple[Sparse, Floats32]:
        """The vectors, and how much each resembles anyone's items."""
        vectors = self.vectors
        arrays = vectors.indptr.astype(np.int64), vectors.indices.astype(np.int32), vectors.data
        return arrays, (vectors @ self.usual).astype(np.float32)

    def match(self, answers: Answers, ways: tuple[int, ...], items: Integers) -> Floats32:
        """Ways x users x `items`: how much more each resembles the answers than anyone's."""
        return _match(*self._parts, self.vectors.shape[1], answers, np.array(ways), items)

    def features(self, answers: Answers, candidates: Integers) -> list[Floats32]:
        is_fitted = candidates < len(self.trend_match)
        trend_match = self.trend_match.take(candidates, mode="clip") * is_fitted
        return [*self.match(answers, (LIKED, KNOWN, TASTE), candidates), trend_match]


@kernel(nogil=True)
def _match(
    vectors: Sparse, usual: Floats32, width: int, answers: Answers, ways: Integers, items: Integers
) -> Floats32:
    start, columns, values = vectors
    products, wishes = np.zeros((len(ways), *items.shape), np.float32), np.empty(width, np.float32)
    for user in range(len(items) if len(values) else 0):
        for number, way in enumerate(ways):
            wishes[:], weights = 0, np.float32(0)
            for answer in range(answers.start[user], answers.start[user + 1]):
                weight, item = answers.weights[answer, way], answers.items[answer]
                weights += weight
                for at in range(start[item], start[item + 1]):
                    wishes[columns[at]] += weight * values[at]
            for place, item in enumerate(items[user]):
                if 0 <= item < len(usual):
                    total = -weights * usual[item]
                    for at in range(start[item], start[item + 1]):
                        total += values[at] * wishes[columns[at]]
                    products[number, user, place] = total
    return products
