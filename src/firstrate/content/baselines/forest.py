"""`rf`: scikit-learn's random forest, compiled for attributes of 0 and 1.

The library spends nearly all of a small fit on setting up its trees. This forest draws the same
random numbers and does the same arithmetic, so its predictions are the same to the last bit.
"""

# In a kernel, `np.random` is numba's own copy of the generator that the library uses.
# ruff: noqa: NPY002

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Floats
from firstrate.content.baselines.compiled import CompiledRegressor
from firstrate.jit import kernel

TREES = 100
SEEDS = 2**31 - 1
EPSILON = float(np.finfo(np.float64).eps)
LEAF = -1


class Forest(CompiledRegressor):
    LIBRARY = "sklearn.ensemble:RandomForestRegressor"

    def _covers(self, X: Floats, y: Floats) -> bool:
        # Sums of such ratings are exact in any order. With others, rounding decides the ties.
        exact = np.abs(y).max() <= 1000 and (y * 64 % 1 == 0).all()
        return bool(exact and ((X == 0) | (X == 1)).all())

    def _fit(self, X: Floats, y: Floats, seed: np.uint32) -> None:
        self.trees_ = _grow_forest(X, y, seed)

    def _predict(self, X: Floats) -> Floats:
        return _average(self.trees_, X)


class Trees(NamedTuple):
    """Trees x nodes."""

    attribute: NDArray[np.int32]
    child: NDArray[np.int32]
    """Where items without the attribute go. Those with it go to the node after."""
    rating: Floats


@kernel()
def _grow_forest(X: Floats, y: Floats, seed: np.uint32) -> Trees:
    shape = TREES, 2 * len(y)
    trees = Trees(np.empty(shape, np.int32), np.empty(shape, np.int32), np.empty(shape))
    np.random.seed(seed)
    seeds = [np.random.randint(0, SEEDS) for _ in range(TREES)]
    for tree, tree_seed in enumerate(seeds):
        np.random.seed(tree_seed)
        weights = np.zeros(len(y))
        for _ in range(len(y)):
            weights[np.random.randint(0, len(y))] += 1
        np.random.seed(tree_seed)
        state = max(np.random.randint(0, SEEDS), 1)
        _grow_tree(X, y, weights, state, trees, tree)
    return trees


@kernel(error_model="numpy")
def _grow_tree(X: Floats, y: Floats, weights: Floats, state: int, trees: Trees, tree: int) -> None:
    width = X.shape[1]
    rows, order = np.empty(len(y), np.int64), np.empty(width, np.uint32)
    counts, totals, merits = np.empty(width), np.empty(width), np.empty(width)
    drawn = 0
    for row in range(len(y)):
        rows[drawn] = row
        drawn += weights[row] > 0
    for attribute in range(width):
        order[attribute] = attribute

    nodes, waiting = 1, [(0, 0, drawn, 0)]
    while waiting:
        node, start, end, constants = waiting.pop()
        count, total, variance = _moments(y, weights, rows[start:end])
        trees.attribute[tree, node], trees.rating[tree, node] = LEAF, total / count
        if variance <= EPSILON:
            continue
        counts[:] = totals[:] = 0
        for row in rows[start:end]:
            weight, weighted = weights[row], weights[row] * y[row]
            for attribute in range(width):
                counts[attribute] += weight * X[row, attribute]
                totals[attribute] += weighted * X[row, attribute]
        for attribute in range(width):
            some, their = counts[attribute], totals[attribute]
            # NaN, from 0 / 0, where the attribute divides nothing.
            merits[attribute] = (total - their) ** 2 / (count - some) + their**2 / some
        best, constants, state = _first_best(merits, order, constants, state)
        if best == LEAF:
            continue

        middle = start
        for place in range(start, end):
            if X[rows[place], best] == 0:
                rows[middle], rows[place] = rows[place], rows[middle]
                middle += 1
        left, _, left_variance = _moments(y, weights, rows[start:middle])
        right, _, right_variance = _moments(y, weights, rows[middle:end])
        gain = variance - right / count * right_variance - left / count * left_variance
        # A split that gains nothing is made too, unless rounding makes it look like a loss.
        if count / len(y) * gain + EPSILON >= 0:
            trees.attribute[tree, node], trees.child[tree, node] = best, nodes
            waiting.append((nodes + 1, middle, end, constants))
            waiting.append((nodes, start, middle, constants))
            nodes += 2


@kernel(error_model="numpy")
def _moments(y: Floats, weights: Floats, rows: NDArray[np.int64]) -> tuple[float, float, float]:
    count = total = squares = 0.0
    for row in rows:
        count += weights[row]
        total += weights[row] * y[row]
        squares += weights[row] * y[row] ** 2
    return count, total, squares / count - (total / count) ** 2


@kernel(error_model="numpy")
def _first_best(
    merits: Floats, order: NDArray[np.uint32], known: int, state: int
) -> tuple[int, int, int]:
    """Shuffle the attributes as the library does, and take the first with the highest merit.

    `order` starts with the `known` attributes that divide nothing, and gains those found here.
    Returns the attribute, how many divide nothing, and the random generator's new state.
    """
    skipped, constants, unseen = 0, known, len(order)
    best, highest = LEAF, -np.inf
    for choices in range(len(order), 0, -1):
        if unseen == constants:
            break
        state ^= (state << 13) & 0xFFFFFFFF
        state ^= state >> 17
        state ^= (state << 5) & 0xFFFFFFFF
        draw = skipped + np.int64(np.uint32(state & SEEDS) % np.uint32(choices))
        if draw < known:
            skipped += 1
            continue
        # Most of a fit is spent here: unsigned places and no further branch halve the time.
        place = np.uint64(draw + constants - known)
        attribute = order[place]
        merit = merits[attribute]
        idle = np.isnan(merit)
        target = np.uint64(constants if idle else unseen - 1)
        order[place], order[target] = order[target], attribute
        constants, unseen = constants + idle, unseen - 1 + idle
        if merit > highest:
            best, highest = attribute, merit
    return best, constants, state


@kernel()
def _average(trees: Trees, X: Floats) -> Floats:
    ratings = np.zeros(len(X))
    for row in range(len(X)):
        for tree in range(TREES):
            node = 0
            while trees.attribute[tree, node] != LEAF:
                node = trees.child[tree, node] + (X[row, trees.attribute[tree, node]] > 0.5)
            ratings[row] += trees.rating[tree, node]
        ratings[row] /= TREES
    return ratings
