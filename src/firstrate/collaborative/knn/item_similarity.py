"""Cosine similarity between items, a row at a time and in bounded memory."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.knn.postings import Postings, postings_of
from firstrate.core.log import Rows
from firstrate.core.training import Training
from firstrate.jit import kernel

STORED_BYTES = 256 << 20
CACHED_BYTES = 256 << 20
# A row is stored if it takes this many products for each number in it.
WORTH_STORING = 32
# Users whose ratings stay in the processor's cache while every row takes its products from them.
SEATS_AT_ONCE = 16_384


class ItemSimilarity:
    """`row(item)` is an item's similarity to every item: stored, cached or computed.

    `fit` stores the rows that take longest to compute, which every shard would otherwise repeat.
    """

    def __init__(self, stored_bytes: int = STORED_BYTES) -> None:
        self.stored_bytes = stored_bytes

    def fit(self, training: Training, postings: Postings | None = None) -> Self:
        self.rows_, self.postings_ = training.rows, postings or postings_of(training)
        count = len(training.items)
        products = _count_products(training.rows, np.zeros(count, np.int64))
        dearest = np.argsort(-products, kind="stable")[: self.stored_bytes // (8 * count)]
        items = dearest[products[dearest] >= WORTH_STORING * count]
        self.stored_, self.places_ = self._compute(items), np.full(count, -1)
        self.places_[items] = np.arange(len(items))
        return self

    def row(self, item: int) -> NDArray[np.float64]:
        place = self.places_[item]
        return self.stored_[place] if place >= 0 else self._computed(item)

    @cached_property
    def _computed(self) -> Callable[[int], NDArray[np.float64]]:
        remember = lru_cache(CACHED_BYTES // (8 * len(self.places_)))
        return remember(lambda item: self._compute(np.array([item]))[0])

    def _compute(self, items: NDArray[np.int64]) -> NDArray[np.float64]:
        postings = self.postings_
        similarities = np.zeros((len(items), len(postings.item_norm)))
        _fill_rows(self.rows_, postings, items, postings.start[items], similarities)
        return similarities

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_computed"}


@kernel()
def _count_products(rows: Rows, products: NDArray[np.int64]) -> NDArray[np.int64]:
    for user in range(len(rows.start) - 1):
        rated = rows.items[rows.start[user] : rows.start[user + 1]]
        for item in rated:
            products[item] += len(rated)
    return products


@kernel(error_model="numpy")
def _fill_rows(
    rows: Rows,
    postings: Postings,
    items: NDArray[np.int64],
    cursors: NDArray[np.int64],
    similarities: NDArray[np.float64],
) -> None:
    levels = rows.levels
    for first_seat in range(0, len(postings.user), SEATS_AT_ONCE):
        for row, item in enumerate(items):
            sums, at, end = similarities[row], cursors[row], postings.start[item + 1]
            while at < end and postings.seats[at] < first_seat + SEATS_AT_ONCE:
                user, rating = postings.user[postings.seats[at]], levels[postings.codes[at]]
                for other in range(np.uint64(rows.start[user]), np.uint64(rows.start[user + 1])):
                    sums[rows.items[other]] += rating * levels[rows.codes[other]]
                at += 1
            cursors[row] = at
    for row, item in enumerate(items):
        for other, norm in enumerate(postings.item_norm):
            if similarities[row, other]:
                similarities[row, other] /= postings.item_norm[item] * norm
