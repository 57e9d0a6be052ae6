"""Cosine similarity between items, a row at a time and in bounded memory."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.knn.postings import Postings, postings_of
from firstrate.collaborative.training import Rows, Training, map_arrays, save_arrays
from firstrate.jit import kernel

STORED_BYTES = 256 << 20
CACHED_BYTES = 256 << 20
# A row is stored if it takes this many products for each number in it.
WORTH_STORING = 32
# Users whose ratings stay in the processor's cache while every row takes its products from them.
SEATS_AT_ONCE = 16_384


class Similarities(NamedTuple):
    items: NDArray[np.int64]
    rows: NDArray[np.float64]


class ItemSimilarity:
    """`row(item)` is an item's similarity to every item: from the index, a cache, or computed."""

    def __init__(self, training: Training) -> None:
        folder = training.folder
        items, rows = map_arrays(folder, Similarities) if folder else ((), ())
        self._stored = {int(item): row for item, row in zip(items, rows, strict=True)}
        self._computed = lru_cache(CACHED_BYTES // (8 * len(training.items)))(
            lambda item: _compute(training, np.array([item]))[0]
        )

    def row(self, item: int) -> NDArray[np.float64]:
        return self._stored[item] if item in self._stored else self._computed(item)


def store_dearest_rows(training: Training, folder: Path) -> None:
    """Save the rows that take longest to compute, which every shard would otherwise repeat."""
    count = len(training.items)
    products = _count_products(training.rows, np.zeros(count, np.int64))
    dearest = np.argsort(-products, kind="stable")[: STORED_BYTES // (8 * count)]
    items = dearest[products[dearest] >= WORTH_STORING * count]
    save_arrays(folder, Similarities(items, _compute(training, items)))


def _compute(training: Training, items: NDArray[np.int64]) -> NDArray[np.float64]:
    similarities = np.zeros((len(items), len(training.items)))
    postings = postings_of(training)
    _fill_rows(training.rows, postings, items, postings.start[items], similarities)
    return similarities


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
