"""The hypercube paper's questions: items whose ratings would pin down a taste for attributes."""

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns
from firstrate.asking.plain import FixedOrder, in_front
from firstrate.core.training import Training

# The paper assumes that a user can rate any item. Hardly anyone can rate those beyond this rank.
POOL = 100
# Each check is an integer program. These limits keep a fit short, and may leave the set larger.
CHECKS, NODES = 10, 200


class HypercubeSet(FixedOrder):
    """A resolving set among the most rated items, the best known first. The others follow."""

    def _order(self, training: Training) -> Columns:
        return resolving_first(training.by_popularity, training.attributes, training.seed)


def resolving_first(order: Columns, attributes: NDArray[np.uint8], seed: int) -> Columns:
    """The order with a resolving set of its first items moved to the front."""
    # Only fitting needs the solver, so a saved model loads without it.
    from firstrate.content.hypercube.resolving import resolving_set

    found = resolving_set(attributes[order[:POOL]], seed, CHECKS, NODES)
    return in_front(order, np.sort(found.items))
