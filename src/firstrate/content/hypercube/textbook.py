"""The paper's integer program as one would first write it, solved by SCIP at its defaults."""

import numpy as np
from pyscipopt import Expr, quicksum

from firstrate.content.hypercube.problem import Problem, Solution
from firstrate.content.hypercube.scip import optimise, quiet_model


def solve_textbook(problem: Problem, time_limit: float | None) -> Solution:
    """One binary an attribute (two with "don't care") and one error variable a rating."""
    width = problem.items.shape[1]
    model = quiet_model(seconds=time_limit)
    likes = [model.addVar(vtype="B") for _ in range(width)]
    dislikes: list[Expr]
    if problem.dont_care:
        dislikes = [model.addVar(vtype="B") for _ in range(width)]
        for like, dislike in zip(likes, dislikes, strict=True):
            model.addCons(like + dislike <= 1)
    else:
        dislikes = [1 - like for like in likes]
    for item, target in zip(problem.items.tolist(), problem.targets.tolist(), strict=True):
        distance = quicksum(dislikes[j] if has else likes[j] for j, has in enumerate(item))
        error = model.addVar(obj=1)
        model.addCons(error >= distance - target)
        model.addCons(error >= target - distance)
    status = optimise(model)

    vertex = np.full(width, -1, np.int8)  # The answer if time ran out before SCIP had one.
    if model.getNSols():
        vertex[:] = [
            round(model.getVal(like)) - round(model.getVal(dislike))
            for like, dislike in zip(likes, dislikes, strict=True)
        ]
    bound = max(0.0, model.getDualbound())
    return Solution(vertex, bound, "optimal" if status == "optimal" else "time_limit")
