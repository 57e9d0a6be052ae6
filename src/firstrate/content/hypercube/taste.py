"""The likes and dislikes that a user's ratings support."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from firstrate.content.estimator import on_scale
from firstrate.content.hypercube.fast.groups import COORDINATES
from firstrate.content.hypercube.fast.program import EFFECTS
from firstrate.content.hypercube.fast.solver import QUICK_ROUNDS, Search
from firstrate.content.hypercube.fast.ties import PRIOR_RATINGS
from firstrate.content.hypercube.inputs import as_bits, target_distances
from firstrate.content.hypercube.problem import Problem, Vertex
from firstrate.content.hypercube.regressor import HypercubeRegressor
from firstrate.errors import InputError
from firstrate.scale import Scale

MOST_PROBES = 60
PROBING_WORK = 2 * 10**9


class Opinion(NamedTuple):
    attribute: int
    """A column of X."""
    strength: float
    """Roughly how many stars above or below their usual the user rates items that have it."""


class Taste(NamedTuple):
    """Strongest first. Either list may be empty: a few ratings often pin nothing down."""

    likes: list[Opinion]
    dislikes: list[Opinion]


def taste(model: HypercubeRegressor, X: ArrayLike, y: ArrayLike, limit: int = 10) -> Taste:
    """At most `limit` likes and dislikes of a model that was fitted to `X` and `y`.

    An opinion is shown if the rated items that have the attribute lean that way, and if every
    vertex that fits the ratings as well is proved to share it.

    >>> X, y = [[1, 0, 0], [0, 1, 0], [1, 1, 0]], [5, 1, 4]
    >>> found = taste(HypercubeRegressor().fit(X, y), X, y)
    >>> [like.attribute for like in found.likes], [dislike.attribute for dislike in found.dislikes]
    ([0], [1])
    """
    check_is_fitted(model, "vertex_")
    items, ratings, scale = as_bits(X), np.asarray(y, dtype=np.float64), model.scale_
    if ratings.ndim != 1 or items.shape != (len(ratings), len(model.vertex_)):
        raise InputError("Pass taste() the X and y that the model was fitted to.")
    targets = target_distances(on_scale(ratings, scale), scale, items.shape[1])
    prover = _Prover(Problem(items, targets, bool(model.dont_care)), scale, model.vertex_)

    usual = (ratings.sum() + PRIOR_RATINGS * scale.typical) / (len(ratings) + PRIOR_RATINGS)
    # One more item at the usual rating keeps a single rating from looking like a pattern.
    lean = ((ratings - usual) @ items) / (items.sum(axis=0) + 1)
    strengths = np.round(lean * model.vertex_, 9)
    found = Taste([], [])
    for attribute in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths > 0)]:
        side = found.likes if model.vertex_[attribute] == 1 else found.dislikes
        if len(side) < limit and prover.is_forced(attribute):
            side.append(Opinion(int(attribute), float(strengths[attribute])))
    return found


class _Prover:
    """Proves that a vertex gets worse with another opinion on an attribute, however it adapts."""

    def __init__(self, problem: Problem, scale: Scale, vertex: Vertex) -> None:
        self._problem, self._scale, self._vertex = problem, scale, vertex
        search = Search(problem, scale, seed=0, time_limit=None)
        self._as_good = problem.objective(vertex) + search.regions[0].rungs.tolerance
        sizes, members = search.groups.sizes, search.groups.members
        self._group = np.empty_like(members)
        self._group[members] = np.repeat(np.arange(len(sizes)), sizes)
        self._bounds = np.min(
            [region.bound + region.penalties for region in search.regions], axis=0
        )
        self._probes_left = min(MOST_PROBES, PROBING_WORK // search.relaxation_work)
        self._verdicts: dict[int, bool] = {}

    def is_forced(self, attribute: int) -> bool:
        group, held = int(self._group[attribute]), self._vertex[attribute]
        if group not in self._verdicts:
            unanimous = bool((self._vertex[self._group == group] == held).all())
            self._verdicts[group] = unanimous and all(
                bound > self._as_good or self._probe(attribute, opinion)
                for opinion, bound in enumerate(self._bounds[:, group])
                if COORDINATES[opinion] != held
            )
        return self._verdicts[group]

    def _probe(self, attribute: int, opinion: int) -> bool:
        """Solve again with the opinion imposed, where the first bound was too weak to tell."""
        items, targets, dont_care = self._problem
        rest = targets - EFFECTS[items[:, attribute], opinion]
        if items.shape[1] == 1:
            return bool(np.abs(rest).sum() > self._as_good)
        if self._probes_left <= 0:
            return False
        self._probes_left -= 1
        others = Problem(np.delete(items, attribute, axis=1), rest, dont_care)
        search = Search(others, self._scale, seed=0, time_limit=None)
        search.run_round(*QUICK_ROUNDS[0])
        return search.solution().lower_bound > self._as_good
