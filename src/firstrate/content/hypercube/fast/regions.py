"""Bounds for the whole problem, from its linear relaxation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats, Integers
from firstrate.content.hypercube.fast import simplex
from firstrate.content.hypercube.fast.groups import DISLIKE, LIKE, NEITHER, Groups
from firstrate.content.hypercube.fast.lattice import Rungs, nearest_errors, rungs_of
from firstrate.content.hypercube.fast.program import formulate
from firstrate.content.hypercube.fast.relaxation import NUDGE, dual_bound, staircases
from firstrate.content.hypercube.fast.ties import tie_breaker
from firstrate.scale import Scale

LP_WORK = 5 * 10**10
SLICE = 10**7
"""The least work between two looks at the clock."""


class Region(NamedTuple):
    """A part of the vertices: all for Algo2; for Algo1, those with an even or odd number of likes.

    In Algo1 that number fixes the parity of every distance, which tightens the relaxation.
    """

    errors: Floats
    """Items x 2: the errors at the attainable distances around each target."""
    rungs: Rungs
    bound: float
    penalties: Floats
    """Opinions x groups: how much each attribute with that opinion adds to the bound."""
    rounded: Integers
    """An answer near the relaxation's."""

    @property
    def floor(self) -> float:
        return self.rungs.at_least(self.bound)


def slice_for(basis: simplex.Basis) -> int:
    return max(SLICE, 100 * basis.tableau.size)


def split_into_regions(
    groups: Groups, dont_care: bool, scale: Scale, time_is_up: Callable[[], bool]
) -> tuple[list[Region], int]:
    """The regions, lowest bound first, and the work that they took."""
    height, width = groups.patterns.shape
    base = NEITHER if dont_care else DISLIKE
    allowed = np.zeros((3, width), bool)
    allowed[LIKE], allowed[DISLIKE] = True, dont_care
    program = formulate(groups, np.full(width, base), allowed, pooled=True)
    size = len(program.group)
    spacing = 1 if dont_care else 2
    tolerance = 20 * NUDGE * (height + len(groups.members))
    tie_row, tie_stairs = tie_breaker(program, scale)
    basis = simplex.start(program.matrix, tie_row)
    basis.stairs[-1] = tie_stairs
    regions, work = [], 0
    for parity in range(spacing):
        errors = nearest_errors(program.gaps, spacing, parity)
        relaxation = program.relaxation(errors)
        basis.stairs[:-1] = staircases(relaxation)
        while True:
            done = simplex.optimise(basis, slice_for(basis))
            work += done
            if done < slice_for(basis) or work >= LP_WORK or time_is_up():
                break

        # The items' prices alone give the bound: each group then takes its cheapest opinion.
        prices, nothing, reduced = basis.prices.copy(), np.zeros(size), np.empty(size)
        prices[size + height :] = 0
        bound = dual_bound(relaxation, prices, nothing, nothing, reduced)
        costs = np.full((3, width), np.inf)
        costs[base], costs[program.opinion, program.group] = 0, reduced
        cheapest = costs.min(axis=0)
        bound += float((cheapest * groups.sizes).sum())
        rungs = rungs_of(errors, spacing, scale.levels, tolerance)
        rounded = program.counts(basis.values[:size])
        regions.append(Region(errors, rungs, bound, costs - cheapest, rounded))
    return sorted(regions, key=lambda region: region.floor), work
