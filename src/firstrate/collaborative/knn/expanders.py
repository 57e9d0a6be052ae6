"""How each kind of expander ranks its candidates, and the rating that it gives them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.collaborative.knn.search import NOISE, lower_bound
from firstrate.collaborative.knn.user_knn import Neighbourhood
from firstrate.core.log import Rows
from firstrate.core.profiles import Profile
from firstrate.core.training import Training
from firstrate.jit import kernel

# Similarities that add up to less than this are rounding noise around a true zero.
NO_SIMILARITY = 1e-12


class Candidates(NamedTuple):
    items: NDArray[np.int64]
    scores: NDArray[np.float64]
    ratings: NDArray[np.float64]


class Affinity(NamedTuple):
    """For every item, sums over the profile."""

    scores: NDArray[np.float64]
    """The sum of similarity times rating."""
    weights: NDArray[np.float64]
    """The sum of absolute similarities. One is negative only on a scale with negative ratings."""


def affinity(training: Training, similarity: ItemSimilarity, profile: Profile) -> Affinity:
    scores, weights = np.zeros((2, len(training.items)))
    for item, rating in zip(profile.items.tolist(), profile.ratings.tolist(), strict=True):
        _add_row(scores, weights, similarity.row(item), rating)
    return Affinity(scores, weights)


def item_global(training: Training, sums: Affinity) -> Candidates:
    """IG: any item like the profile's, rated as item-kNN would predict."""
    items = np.flatnonzero(sums.weights > NO_SIMILARITY)
    scores = sums.scores[items]
    ratings = (scores / sums.weights[items]).clip(training.scale.min, training.scale.max)
    return Candidates(items, scores, ratings)


def most_rated(near: Neighbourhood) -> Candidates:
    """MR: the neighbours' items, by how many of them rated each."""
    return Candidates(near.items, near.raters, near.means)


def local_neighbours(near: Neighbourhood, sums: Affinity) -> Candidates:
    """LN: the neighbours' items, by their similarity to the profile's."""
    return Candidates(near.items, sums.scores[near.items], near.means)


def local_clustering(training: Training, near: Neighbourhood, profile: Profile) -> Candidates:
    """LC: the neighbours' items, by how often they rated each with the profile's."""
    slots = np.full(len(training.items), -1, np.int32)
    slots[near.items] = np.arange(len(near.items))
    scores = _association(training.rows, near.users, slots, len(near.items), profile.items)
    return Candidates(near.items, scores, near.means)


@kernel()
def _add_row(
    scores: NDArray[np.float64],
    weights: NDArray[np.float64],
    row: NDArray[np.float64],
    rating: float,
) -> None:
    for item in range(len(row)):
        scores[item] += rating * row[item]
        weights[item] += abs(row[item])


@kernel(error_model="numpy")
def _association(
    rows: Rows,
    users: NDArray[np.int64],
    slots: NDArray[np.int32],
    count: int,
    profile_items: NDArray[np.int64],
) -> NDArray[np.float64]:
    """For each candidate j, the sum over the profile of c(i,j) / (c(i,i) + c(j,j) - c(i,j))."""
    squares, products, scores = np.zeros(count), np.zeros(count), np.zeros(count)
    for user in users:
        for at in range(rows.start[user], rows.start[user + 1]):
            squares[slots[rows.items[at]]] += rows.levels[rows.codes[at]] ** 2
    for item in profile_items:
        if slots[item] < 0 or squares[slots[item]] <= NOISE:
            continue
        for user in users:
            first, end = rows.start[user], rows.start[user + 1]
            place = lower_bound(rows.items, first, end, item)
            if place < end and rows.items[place] == item:
                rating = rows.levels[rows.codes[place]]
                for at in range(np.uint64(first), np.uint64(end)):
                    products[np.uint32(slots[rows.items[at]])] += (
                        rating * rows.levels[rows.codes[at]]
                    )
        own = squares[slots[item]]
        for slot in range(count):
            scores[slot] += products[slot] / (own + squares[slot] - products[slot])
            products[slot] = 0.0
    return scores
