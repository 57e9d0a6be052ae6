"""The default solver."""

import numpy as np
from pyscipopt import Model, quicksum

from firstrate.content.hypercube.problem import Problem, Solution


def solve_fast(problem: Problem, levels: int, seed: int, time_limit: float | None) -> Solution:
    patterns, group, sizes = np.unique(
        problem.items, axis=1, return_inverse=True, return_counts=True
    )
    model = Model()
    model.hideOutput()
    model.setParam("limits/nodes", 20)
    if time_limit is not None:
        model.setParam("limits/time", time_limit)
    likes = [model.addVar(vtype="I", ub=size) for size in sizes.tolist()]
    dislikes = [model.addVar(vtype="I", ub=size) for size in sizes.tolist()]
    for like, dislike, size in zip(likes, dislikes, sizes.tolist(), strict=True):
        model.addCons(like + dislike <= size if problem.dont_care else like + dislike == size)
    for item, target in zip(patterns.tolist(), problem.targets.tolist(), strict=True):
        distance = quicksum(dislikes[j] if has else likes[j] for j, has in enumerate(item))
        error = model.addVar(obj=1)
        model.addCons(error >= distance - target)
        model.addCons(error >= target - distance)
    model.optimize()
    vertex = np.full(len(group), -1, np.int8)
    random = np.random.default_rng(seed)
    for index in range(len(sizes) if model.getNSols() else 0):
        members = random.permutation(np.flatnonzero(group == index))
        liked, disliked = (round(model.getVal(side[index])) for side in (likes, dislikes))
        vertex[members[disliked:]] = 0
        vertex[members[disliked : disliked + liked]] = 1
    bound = max(0.0, model.getDualbound())
    if model.getStatus() == "optimal":
        return Solution(vertex, bound, "optimal")
    return Solution(
        vertex, bound, "time_limit" if model.getStatus() == "timelimit" else "work_limit"
    )
