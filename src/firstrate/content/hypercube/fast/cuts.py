"""SCIP on what is left of a hard problem. Its cutting planes close gaps that branching does not."""

from typing import NamedTuple

import numpy as np
from pyscipopt import quicksum

from firstrate.arrays import Floats
from firstrate.content.hypercube.fast.relaxation import Relaxation
from firstrate.content.hypercube.scip import optimise, quiet_model


class Outcome(NamedTuple):
    values: Floats | None
    """The best answer under the cutoff, if any was found."""
    finished: bool


def branch_and_cut(
    relaxation: Relaxation, cutoff: float, nodes: int, seconds: float | None
) -> Outcome:
    """Look for the least error under `cutoff`."""
    matrix, upper, knots, errors = relaxation
    model = quiet_model(nodes, seconds)
    moves = [model.addVar(vtype="I", ub=limit) for limit in upper.tolist()]
    for index, (row, (low, high)) in enumerate(zip(matrix, knots.tolist(), strict=True)):
        total = quicksum(row[k] * moves[k] for k in np.flatnonzero(row))
        if index >= len(errors):
            model.addCons(total <= high)
            continue
        # In whole steps from the lower knot, so that SCIP sees the parity too.
        spacing, (at_low, at_high) = high - low, errors[index]
        under, over = (model.addVar(vtype="I", obj=spacing) for _ in range(2))
        across = model.addVar(vtype="B", obj=at_high - at_low)
        model.addCons(total == low + spacing * (across + over - under))
    model.addObjoffset(errors[:, 0].sum())
    model.setObjlimit(cutoff)
    status = optimise(model)
    values = None
    if model.getNSols():
        values = np.array([model.getVal(move) for move in moves])
    return Outcome(values, status in ("optimal", "infeasible"))
