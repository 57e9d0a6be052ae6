"""Depth-first branch and bound on a relaxation, which can stop and resume."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Floats, Integers
from firstrate.content.hypercube.fast.lattice import Rungs, cutoff_under
from firstrate.content.hypercube.fast.relaxation import Relaxation, dual_bound
from firstrate.content.hypercube.fast.simplex import HIGH, LOW, Basis, optimise
from firstrate.jit import kernel

WHOLE = 1e-5
DEPTH = 300
PIVOTS = 1000
"""At most about this many for a node."""


class Tree(NamedTuple):
    boxes: Floats
    """The stack of open nodes: nodes x (lower, upper) x variables."""
    origins: Floats
    """For each open node: its parent's bound, the variable branched on, and its signed move."""
    gains: Floats
    """Pseudo-costs: (down, up) x (bound gained a unit moved, times tried) x variables."""
    is_second: NDArray[np.bool_]
    """Whether a variable shares its upper limit with the one before it."""
    gaps: Floats
    rungs: Rungs
    best: Floats


def plant(
    relaxation: Relaxation, seconds: Integers, gaps: Floats, rungs: Rungs, bound: float
) -> Tree:
    """A tree whose one open node is the whole relaxation, with a `bound` known for it."""
    width = len(relaxation.upper)
    boxes = np.empty((DEPTH, 2, width))
    boxes[0] = np.zeros(width), relaxation.upper
    origins, is_second = np.zeros((DEPTH, 3)), np.zeros(width, bool)
    origins[0, 0], is_second[seconds] = bound, True
    return Tree(boxes, origins, np.ones((2, 2, width)), is_second, gaps, rungs, np.zeros(width))


@kernel(error_model="numpy")
def explore(
    relaxation: Relaxation, basis: Basis, tree: Tree, size: int, error: float, allowance: int
) -> tuple[int, float, int]:
    """Look for answers with less than `error`, and leave the best one in `tree.best`.

    `size` is the number of open nodes. Returns that number (0: the search is complete, -1: it
    cannot be completed), the least error now known and the work done.
    """
    width, cells = len(tree.best), basis.tableau.size
    reduced, point = np.empty(width), np.empty(width)
    cutoff, work = cutoff_under(tree.rungs, error), 0
    while size and work < allowance:
        size -= 1
        before, branched, moved = (
            tree.origins[size, 0],
            tree.origins[size, 1],
            tree.origins[size, 2],
        )
        if before > cutoff:
            continue
        lower, upper = tree.boxes[size, 0], tree.boxes[size, 1]
        for k in range(width):
            basis.stairs[k, LOW], basis.stairs[k, HIGH] = lower[k], upper[k]
        work += optimise(basis, PIVOTS * (cells + 2000)) + 3 * cells
        bound = dual_bound(relaxation, basis.prices, lower, upper, reduced)
        if moved:
            tree.gains[int(moved > 0), 0, int(branched)] += max(bound - before, 0.0) / abs(moved)
            tree.gains[int(moved > 0), 1, int(branched)] += 1
        if bound > cutoff:
            continue
        found = _round(relaxation, tree, basis.values, point)
        if found <= cutoff:
            error, cutoff = found, cutoff_under(tree.rungs, found)
            for k in range(width):
                tree.best[k] = point[k]
            if bound > cutoff:
                continue
        _tighten(lower, upper, reduced, cutoff - bound)
        if size + 2 > DEPTH or not _split(tree, size, basis.values, bound):
            return -1, error, work
        size += 2
    return size, error, work


@kernel(error_model="numpy")
def _round(relaxation: Relaxation, tree: Tree, values: Floats, point: Floats) -> float:
    """Fill `point` with a feasible whole point near `values`, and return its error."""
    for k in range(len(point)):
        room = relaxation.upper[k] - (point[k - 1] if tree.is_second[k] else 0.0)
        point[k] = min(np.rint(values[k]), room) if values[k] > 0 else 0.0
    error = 0.0
    for i, gap in enumerate(tree.gaps):
        distance = 0.0
        for k in range(len(point)):
            distance += relaxation.matrix[i, k] * point[k]
        error += abs(distance - gap)
    return error


@kernel(error_model="numpy")
def _tighten(lower: Floats, upper: Floats, reduced: Floats, slack: float) -> None:
    """Drop the values whose reduced cost alone would use up the slack under the cutoff."""
    for k, cost in enumerate(reduced):
        if abs(cost) * (upper[k] - lower[k]) > slack:
            room = np.floor(slack / abs(cost))
            if cost > 0:
                upper[k] = lower[k] + room
            else:
                lower[k] = upper[k] - room


@kernel(error_model="numpy")
def _split(tree: Tree, node: int, values: Floats, bound: float) -> bool:
    """Split a node on the fractional variable that promises most. The nearer half goes on top."""
    boxes, gains = tree.boxes, tree.gains
    chosen, top = -1, 0.0
    for k in range(len(tree.best)):
        lower, upper = boxes[node, 0, k], boxes[node, 1, k]
        boxes[node + 1, 0, k], boxes[node + 1, 1, k] = lower, upper
        part = values[k] - np.floor(values[k])
        if lower < values[k] < upper and WHOLE < part < 1 - WHOLE:
            down, up = gains[0, 0, k] / gains[0, 1, k], gains[1, 0, k] / gains[1, 1, k]
            score = part * down * (1 - part) * up
            if score > top:
                chosen, top = k, score
    if chosen < 0:
        return False
    value = values[chosen]
    below, above = (node, node + 1) if value - np.floor(value) > 0.5 else (node + 1, node)
    for child, side, end in ((below, 1, np.floor(value)), (above, 0, np.ceil(value))):
        boxes[child, side, chosen] = end
        tree.origins[child, 0], tree.origins[child, 1] = bound, chosen
        tree.origins[child, 2] = end - value
    return True
