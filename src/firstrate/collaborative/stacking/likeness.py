"""What items' attributes say, which is all that is known of an item that nobody has met."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack

from firstrate.arrays import Floats32, Integers
from firstrate.collaborative.stacking.history import History
from firstrate.collaborative.stacking.weighted_answers import Answers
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

    def match(self, answers: Answers, weights: Floats32, items: Integers) -> Floats32:
        """How much more each user's `items` resemble their answers than they do anyone's."""
        vectors = self.vectors
        wishes = (answers.matrix(weights, vectors.shape[0]) @ vectors).toarray()
        wishes -= answers.total(weights)[:, None] * self.usual
        return _products(wishes, vectors.indptr, vectors.indices, vectors.data, items)

    def features(self, answers: Answers, candidates: Integers) -> list[Floats32]:
        ways = answers.liked, answers.known, answers.taste
        return [
            *(self.match(answers, way, candidates) for way in ways),
            self.trend_match[candidates],
        ]


@kernel()
def _products(
    wishes: Floats32,
    start: NDArray[np.integer],
    columns: NDArray[np.integer],
    values: Floats32,
    items: Integers,
) -> Floats32:
    products = np.empty(items.shape, np.float32)
    for user in range(len(items)):
        for slot, item in enumerate(items[user]):
            total = np.float32(0)
            for at in range(start[item], start[item + 1]):
                total += values[at] * wishes[user, columns[at]]
            products[user, slot] = total
    return products
