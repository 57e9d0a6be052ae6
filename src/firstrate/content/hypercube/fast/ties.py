"""The choice among equally good vertices: the one that commits least about unrated items."""

import numpy as np

from firstrate.arrays import Floats
from firstrate.content.hypercube.fast.program import EFFECTS, Program
from firstrate.content.hypercube.fast.relaxation import NUDGE
from firstrate.scale import Scale

PRIOR_RATINGS = 3
WEIGHT = 5 * NUDGE
"""Too light to outweigh any error on a rated item."""


def tie_breaker(program: Program, scale: Scale) -> tuple[Floats, Floats]:
    """One more row for the relaxation, and its staircase: an imaginary, average unrated item.

    It has each attribute with the frequency seen among the rated items, smoothed by one item of
    their density. It should get the user's mean rating, shrunk towards the typical one.
    """
    groups = program.groups
    height, width = len(groups.targets), len(groups.members)
    seen = groups.patterns.sum(axis=0)
    density = (seen @ groups.sizes) / (height * width)
    frequency = (seen + density) / (height + 1)
    adds = EFFECTS[0, :, None] * (1 - frequency) + EFFECTS[1, :, None] * frequency
    at_base = adds[program.base, np.arange(len(seen))]
    row = adds[program.opinion, program.group] - at_base[program.group]

    typical = width * (scale.max - scale.typical) / scale.span
    target = (groups.targets.sum() + PRIOR_RATINGS * typical) / (height + PRIOR_RATINGS)
    gap = target - (at_base * groups.sizes).sum()
    return row, np.array([-np.inf, -WEIGHT, gap, 0.0, gap + 1e-3, WEIGHT, np.inf])
