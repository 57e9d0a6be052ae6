"""The integer program over groups: how many attributes leave their group's base opinion."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Floats, Integers
from firstrate.content.hypercube.fast.groups import Groups
from firstrate.content.hypercube.fast.relaxation import Relaxation

EFFECTS = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
"""What each opinion adds to the distance of an item without the attribute, and of one with it."""


class Program(NamedTuple):
    """Variable k moves attributes of `group[k]` from its `base` opinion to `opinion[k]`."""

    groups: Groups
    base: Integers
    group: Integers
    opinion: Integers
    seconds: Integers
    """The variables that share a group with the one before them."""
    matrix: Floats
    capacities: Integers
    gaps: Floats
    """The targets less the distances when nothing has moved."""

    def relaxation(self, errors: Floats) -> Relaxation:
        height = len(self.gaps)
        knots = np.zeros((len(self.matrix), 2))
        knots[:height, 0] = np.rint(self.gaps - errors[:, 0])
        knots[:height, 1] = np.rint(self.gaps + errors[:, 1])
        knots[height:, 1] = self.capacities
        return Relaxation(self.matrix, self.groups.sizes[self.group].astype(float), knots, errors)

    def counts(self, values: Floats) -> Integers:
        """A feasible answer near any values of the variables."""
        sizes, seconds = self.groups.sizes[self.group], self.seconds
        moved = np.fmin(np.fmax(np.rint(values), 0), sizes).astype(np.int64)
        excess = np.maximum(moved[seconds - 1] + moved[seconds] - sizes[seconds], 0)
        moved[seconds - 1] -= excess // 2
        moved[seconds] -= excess - excess // 2
        counts = np.zeros((3, len(self.base)), np.int64)
        counts[self.opinion, self.group] = moved
        counts[self.base, np.arange(len(self.base))] = self.groups.sizes - counts.sum(axis=0)
        return counts


def formulate(
    groups: Groups, base: Integers, allowed: NDArray[np.bool_], pooled: bool = False
) -> Program:
    """`allowed` marks, as opinions x groups, the alternatives to the base opinions.

    Two variables of one group need a row that keeps their sum within its size. When all groups have
    two, one `pooled` row over them all gives the same linear relaxation, though no valid integers.
    """
    group, opinion = np.nonzero(allowed.T)
    seconds = np.flatnonzero(group[1:] == group[:-1]) + 1
    capacities = groups.sizes[group[seconds]]
    if pooled and len(seconds):
        capacities = capacities.sum(keepdims=True)
    height = len(groups.targets)
    matrix = np.zeros((height + len(capacities), len(group)))
    if_lacked, if_had = EFFECTS[:, opinion] - EFFECTS[:, base[group]]
    groups.patterns.take(group, axis=1, out=matrix[:height], mode="clip")
    matrix[:height] *= if_had - if_lacked
    matrix[:height] += if_lacked
    if pooled:
        matrix[height:] = 1
    else:
        rows = height + np.arange(len(seconds))
        matrix[rows, seconds - 1] = matrix[rows, seconds] = 1
    unmoved = np.where(np.arange(3)[:, None] == base, groups.sizes, 0)
    gaps = groups.targets - groups.distances(unmoved)
    return Program(groups, base, group, opinion, seconds, matrix, capacities, gaps)
