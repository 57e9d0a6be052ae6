"""The hypercube paper's questions: items whose ratings would pin down a taste for attributes."""

from typing import TYPE_CHECKING

import numpy as np

from firstrate.asking.plain import BestKnown, by_fame, in_front
from firstrate.collaborative.profile import Columns

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

# The paper assumes that a user can rate any item. Hardly anyone can rate those beyond this rank.
POOL = 100
# Each check is an integer program. These limits keep a fit short, and may leave the set larger.
CHECKS, NODES = 10, 200


class HypercubeSet(BestKnown):
    """A resolving set among the most rated items, the best known first. The others follow."""

    def _order(self, training: "Training") -> Columns:
        # Only fitting needs the solver, so a saved model loads without it.
        from firstrate.content.hypercube.resolving import resolving_set

        order = by_fame(training)
        found = resolving_set(training.attributes[order[:POOL]], training.seed, CHECKS, NODES)
        return in_front(order, np.sort(found.items))
