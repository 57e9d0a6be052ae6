"""A long-step simplex method for sums of convex piecewise linear costs.

It minimises the costs of the variables x and of the rows A x. Each cost has two knots, and the
graph of its slope is a staircase, stored as the constant coordinate of each of its seven pieces:

    -inf, left slope, low knot, middle slope, high knot, right slope, +inf

Piece s runs from `stairs[s - 1]` to `stairs[s + 1]`. Every variable sits on one piece, which fixes
its value (even s) or its price (odd s) and leaves the other coordinate free. The tableau gives the
free coordinates of its lines from the fixed ones of its columns, and its negated transpose does the
reverse. Columns stay within their pieces, and each step brings one line back to its own.

Nothing here tells values from prices. So the same code is the dual simplex method when the lines
are the rows of A, and the primal one when they are x. Long steps cross many columns at once, so
`start` makes the longer side the columns.
"""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats, Integers
from firstrate.jit import kernel

LEFT, LOW, MIDDLE, HIGH, RIGHT = 1, 2, 3, 4, 5
FEASIBLE = 1e-9
SMALLEST_PIVOT = 1e-7


class Basis(NamedTuple):
    """The method's whole state. Edit `stairs` and call `optimise` again for a warm start."""

    stairs: Floats
    """One staircase for each of x, then for each row."""
    tableau: Floats
    lines: Integers
    columns: Integers
    piece: Integers
    values: Floats
    prices: Floats


def start(*blocks: Floats) -> Basis:
    """A first basis for the matrix that these rows make. The caller fills in its `stairs`."""
    matrix = np.vstack(blocks)
    height, width = matrix.shape
    variables, rows = np.arange(width), np.arange(width, width + height)
    piece = np.full(width + height, MIDDLE)
    piece[:width] = LOW
    stairs, point = np.empty((width + height, 7)), np.zeros((2, width + height))
    if height <= width:
        return Basis(stairs, matrix, rows, variables, piece, *point)
    return Basis(stairs, np.negative(matrix.T, order="C"), variables, rows, piece, *point)


@kernel(error_model="numpy")
def optimise(basis: Basis, allowance: int) -> int:
    """Set `values` and `prices`, and return the work done: `allowance` or more if unfinished."""
    stairs, tableau, lines, columns, piece, values, prices = basis
    height, width = tableau.shape
    across, down = np.zeros(width), np.zeros(height)
    _place(basis, across, down)
    weights = np.ones(height)
    reach, order = np.empty(width), np.empty(width, np.int64)
    work = 3 * tableau.size + 20 * (height + width)
    while work < allowance:
        line, way, worst = -1, 0, 0.0
        for i in range(height):
            s = piece[lines[i]]
            over, under = down[i] - stairs[lines[i], s + 1], stairs[lines[i], s - 1] - down[i]
            excess = max(over, under)
            if excess > FEASIBLE and excess * excess > worst * weights[i]:
                line, way, worst = i, 1 if over > under else -1, excess * excess / weights[i]
        if line < 0:
            break
        column = _long_step(basis, across, down, line, way, reach, order)
        work += 30 * (height + width)
        if column == -2:  # Only rounding errors lead here. The caller verifies what it gets.
            break
        if column >= 0:
            _pivot(basis, across, down, weights, line, column, way)
            work += tableau.size
    for members, free in ((lines, down), (columns, across)):
        for position, k in enumerate(members):
            fixed = stairs[k, piece[k]]
            values[k], prices[k] = (
                (free[position], fixed) if piece[k] % 2 else (fixed, free[position])
            )
    return work


@kernel(error_model="numpy")
def _place(basis: Basis, across: Floats, down: Floats) -> None:
    """Compute all free coordinates, moving each column to the piece that holds its own."""
    stairs, tableau, lines, columns, piece, _, _ = basis
    for i, k in enumerate(lines):
        fixed = stairs[k, piece[k]]
        for j in range(len(columns)):
            across[j] -= tableau[i, j] * fixed
    for j, k in enumerate(columns):
        while piece[k] < HIGH and across[j] > stairs[k, piece[k] + 1] + 1e-12:
            piece[k] += 2
        while piece[k] > LOW and across[j] < stairs[k, piece[k] - 1] - 1e-12:
            piece[k] -= 2
        fixed = stairs[k, piece[k]]
        if fixed != 0:
            for i in range(len(lines)):
                down[i] += tableau[i, j] * fixed


@kernel(error_model="numpy")
def _long_step(
    basis: Basis, across: Floats, down: Floats, line: int, way: int, reach: Floats, order: Integers
) -> int:
    """Move a line's fixed coordinate for as long as that helps, flipping the columns on the way.

    Returns the column that blocks, -1 if the line got to its next piece first, or -2 if neither.
    """
    stairs, tableau, lines, columns, piece, _, _ = basis
    leaving, rates = lines[line], tableau[line]
    edge = stairs[leaving, piece[leaving] + way]
    length = abs(stairs[leaving, piece[leaving] + 2 * way] - stairs[leaving, piece[leaving]])
    count = 0
    for j, k in enumerate(columns):
        rate = -way * rates[j]
        if abs(rate) > SMALLEST_PIVOT:
            reach[count] = (stairs[k, piece[k] + (1 if rate > 0 else -1)] - across[j]) / rate
            order[count] = j
            count += reach[count] < length
    for top in range(count // 2 - 1, -1, -1):
        _sift(reach, order, top, count)

    blocking = -1
    while count and reach[0] < length:
        j = order[0]
        k, rate = columns[j], -way * rates[j]
        turn = 1 if rate > 0 else -1
        jump = stairs[k, piece[k] + 2 * turn] - stairs[k, piece[k]]
        if rate * jump >= way * (down[line] - edge):
            blocking, length = j, max(reach[0], 0.0)
            break
        piece[k] += 2 * turn
        for i in range(len(lines)):
            down[i] += tableau[i, j] * jump
        reach[0] = (stairs[k, piece[k] + turn] - across[j]) / rate
        _sift(reach, order, 0, count)
    if length == np.inf:
        return -2
    for j in range(len(columns)):
        across[j] -= way * length * rates[j]
    if blocking < 0:
        piece[leaving] += 2 * way
    else:
        across[blocking] = stairs[leaving, piece[leaving]] + way * length
    return blocking


@kernel(error_model="numpy")
def _sift(keys: Floats, payload: Integers, top: int, count: int) -> None:
    """Restore a binary min-heap below `top`."""
    key, load = keys[top], payload[top]
    while 2 * top + 1 < count:
        child = 2 * top + 1
        child += child + 1 < count and keys[child + 1] < keys[child]
        if keys[child] >= key:
            break
        keys[top], payload[top] = keys[child], payload[child]
        top = child
    keys[top], payload[top] = key, load


@kernel(error_model="numpy")
def _pivot(
    basis: Basis, across: Floats, down: Floats, weights: Floats, line: int, column: int, way: int
) -> None:
    """Exchange a line and a column, and update the Devex weights that rank the lines."""
    stairs, tableau, lines, columns, piece, _, _ = basis
    leaving, entering = lines[line], columns[column]
    source = tableau[line]
    pivot = source[column]
    shift = (stairs[leaving, piece[leaving] + way] - down[line]) / pivot
    weight = weights[line] / (pivot * pivot)
    source[column] = -1.0
    for j in range(len(columns)):
        source[j] *= -1.0 / pivot
    for i in range(len(lines)):
        factor = tableau[i, column]
        if i != line:
            tableau[i, column] = 0.0
            if abs(factor) > 1e-12:
                down[i] += factor * shift
                weights[i] = max(weights[i], factor * factor * weight)
                target = tableau[i]
                for j in range(len(columns)):
                    target[j] += factor * source[j]
    down[line] = stairs[entering, piece[entering]] + shift
    weights[line] = max(weight, 1.0)
    piece[leaving] += way
    piece[entering] += 1 if way * pivot < 0 else -1
    lines[line], columns[column] = entering, leaving
