"""The linear relaxation, and bounds from its prices that hold however inexact those are."""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats
from firstrate.content.hypercube.fast.simplex import HIGH, LEFT, LOW, MIDDLE, RIGHT
from firstrate.jit import kernel

NUDGE = 1e-8
"""Knots are shifted by about this much, and costs by less, so that the simplex cannot cycle."""


class Relaxation(NamedTuple):
    """Minimise the cost of `matrix @ x` over 0 <= x <= `upper`.

    The first rows are the items. Each one's cost is its error, with the tip cut off by the chord
    between the two attainable distances around the target. Any further rows are capacities.
    """

    matrix: Floats
    upper: Floats
    knots: Floats
    """Rows x 2: the ends of the chord, or 0 and the capacity."""
    errors: Floats
    """Items x 2: the cost at the knots."""


@kernel(error_model="numpy")
def staircases(relaxation: Relaxation) -> Floats:
    """The costs as the simplex method wants them. Limits become slopes too steep to climb."""
    matrix, upper, knots, errors = relaxation
    height, width = matrix.shape
    stairs = np.empty((width + height, 7))
    for k in range(width + height):
        nudge = NUDGE * (1 + k * k * 0.6180339887498949 % 1)
        i = k - width
        if i < 0:
            low, high, slope, steep = 0.0, upper[k], nudge / 100, 8.0 * height
        elif i < len(errors):
            low, high, steep = knots[i, 0] + nudge, knots[i, 1] + nudge, 1.0
            slope = (errors[i, 1] - errors[i, 0]) / (knots[i, 1] - knots[i, 0])
        else:
            low, high, slope, steep = -1.0, knots[i, 1] + nudge, 0.0, 3.0 * height
        stairs[k, 0], stairs[k, 6] = -np.inf, np.inf
        stairs[k, LEFT], stairs[k, MIDDLE], stairs[k, RIGHT] = -steep, slope, steep
        stairs[k, LOW], stairs[k, HIGH] = low, high
    return stairs


@kernel(error_model="numpy")
def dual_bound(
    relaxation: Relaxation, prices: Floats, lower: Floats, upper: Floats, reduced: Floats
) -> float:
    """The Lagrangian bound for lower <= x <= upper. It also fills in the `reduced` costs.

    It is computed from the problem's own data, so any prices give a valid bound.
    """
    matrix, _, knots, errors = relaxation
    height, width = matrix.shape
    reduced[:] = 0.0
    bound = 0.0
    for i in range(height):
        price = prices[width + i]
        if i < len(errors):
            price = min(price, 1.0) if price > -1 else -1.0
            bound += min(errors[i, 0] - price * knots[i, 0], errors[i, 1] - price * knots[i, 1])
        else:
            price = min(price, 3.0 * height) if price > 0 else 0.0
            bound -= price * knots[i, 1]
        for k in range(width):
            reduced[k] += price * matrix[i, k]
    for k in range(width):
        bound += reduced[k] * (lower[k] if reduced[k] > 0 else upper[k])
    return bound
