"""The training ratings by item, laid out for the neighbour search.

Users sit on a ring, in the order of a seeded hash of their ids. A user's place on it is their
seat, and each item lists its raters by seat.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from firstrate.core.log import Rows
from firstrate.core.training import Training
from firstrate.jit import kernel
from firstrate.seeds import name_keys

FULL_SHARE = 255
# Adding a dense row takes about as long as adding a list of one user in this many.
DENSE_FROM = 32
DENSE_BYTES = 256 << 20


class Postings(NamedTuple):
    start: NDArray[np.int64]
    """Item `i` holds `start[i]:start[i + 1]` of the next three arrays."""
    seats: NDArray[np.uint32]
    codes: NDArray[np.unsignedinteger]
    shares: NDArray[np.uint8]
    """The rating's size over its user's norm, in 255ths, rounded up."""
    dense_row: NDArray[np.int64]
    """Each item's row of `dense_shares`, or -1."""
    dense_shares: NDArray[np.uint8]
    """The shares of the most rated items again, one for every seat."""
    user: NDArray[np.int64]
    """Each seat's row of the training matrix."""
    user_mean: NDArray[np.float64]
    user_norm: NDArray[np.float64]
    item_norm: NDArray[np.float64]


_known: WeakKeyDictionary[Training, Postings] = WeakKeyDictionary()


def postings_of(training: Training) -> Postings:
    """Built once, however many models are fitted while they are tuned."""
    if training not in _known:
        _known[training] = _build(training)
    return _known[training]


def _build(training: Training) -> Postings:
    rows, counts, users = training.rows, training.item_counts, len(training.users)
    most_rated = np.argsort(-counts, kind="stable")[: DENSE_BYTES // max(users, 1)]
    dense = most_rated[counts[most_rated] * DENSE_FROM > users]
    dense_row = np.full(len(counts), -1)
    dense_row[dense] = np.arange(len(dense))
    postings = Postings(
        start=np.concatenate([[0], np.cumsum(counts)]),
        seats=np.empty(len(rows.items), np.uint32),
        codes=np.empty(len(rows.items), rows.codes.dtype),
        shares=np.empty(len(rows.items), np.uint8),
        dense_row=dense_row,
        dense_shares=np.zeros((len(dense), users), np.uint8),
        user=np.argsort(name_keys(training.seed, "neighbour ties", training.users)),
        user_mean=np.zeros(users),
        user_norm=np.zeros(users),
        item_norm=np.zeros(len(counts)),
    )
    _fill(rows, postings, postings.start[:-1].copy())
    np.sqrt(postings.item_norm, out=postings.item_norm)
    return postings


@kernel()
def _fill(rows: Rows, postings: Postings, free: NDArray[np.int64]) -> None:
    for seat, user in enumerate(postings.user):
        first, end = rows.start[user], rows.start[user + 1]
        total = squares = 0.0
        for at in range(first, end):
            rating = rows.levels[rows.codes[at]]
            total += rating
            squares += rating * rating
        postings.user_mean[seat] = total / max(end - first, 1)
        postings.user_norm[seat] = np.sqrt(squares)
        to_share = FULL_SHARE / np.sqrt(squares) if squares else 0.0
        for at in range(first, end):
            item, rating = rows.items[at], rows.levels[rows.codes[at]]
            share = np.uint8(min(np.ceil(abs(rating) * to_share), FULL_SHARE))
            postings.seats[free[item]] = seat
            postings.codes[free[item]] = rows.codes[at]
            postings.shares[free[item]] = share
            free[item] += 1
            postings.item_norm[item] += rating * rating
            if postings.dense_row[item] >= 0:
                postings.dense_shares[postings.dense_row[item], seat] = share
