"""What every solver is asked and what it answers."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Floats, Integers

Bits = NDArray[np.uint8]
Vertex = NDArray[np.int8]
Status = Literal["optimal", "work_limit", "time_limit"]


class Problem(NamedTuple):
    """Find the vertex whose distances to the items are nearest to the targets, in L1 norm."""

    items: Bits
    targets: Floats
    dont_care: bool

    def objective(self, vertex: Vertex) -> float:
        return float(np.abs(distances(self.items, vertex) - self.targets).sum())


class Solution(NamedTuple):
    vertex: Vertex
    lower_bound: float
    status: Status


def distances(items: Bits, vertex: Vertex) -> Integers:
    """For each item, the disliked attributes that it has plus the liked ones that it lacks.

    >>> distances(np.array([[1, 1, 0], [0, 1, 1]], np.uint8), np.array([1, 0, -1], np.int8))
    array([0, 2])
    """
    return np.count_nonzero(vertex == 1) - np.einsum("ij,j->i", items, vertex, dtype=np.int64)
