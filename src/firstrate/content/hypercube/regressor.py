"""Algo1 and Algo2 of the hypercube paper as a scikit-learn regressor."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from firstrate.arrays import Floats, Integers
from firstrate.content.estimator import RatingRegressor
from firstrate.content.hypercube.inputs import as_bits, target_distances
from firstrate.content.hypercube.problem import Problem, Solution, distances
from firstrate.errors import InputError, suggest
from firstrate.scale import Scale

SOLVERS = ("fast", "scip")


class HypercubeRegressor(RatingRegressor):
    """A user as a vertex of the attribute hypercube: the nearer an item, the higher its rating.

    Parameters
    ----------
    scale : (min, max, step)
        The rating scale. Ratings may lie between its steps; predictions lie on them.
    dont_care : bool
        False is the paper's Algo1. True is Algo2, where an attribute may not matter at all.
    solver : "fast" or "scip"
        "scip" is the textbook integer program, solved by SCIP at its defaults.
    time_limit : seconds or None
        Both solvers stop at a proof or at this limit. Without one, "fast" stops after a fixed
        amount of work, so that its answer does not depend on the machine.
    random_state : int, RandomState or None
        Decides among equally good vertices in the "fast" solver.

    Attributes
    ----------
    vertex_ : array of 1 (likes), -1 (dislikes) and 0 (does not care)
    objective_ : the vertex's total error on the training ratings, in Hamming units
    lower_bound_ : no vertex has a smaller error than this
    optimal_ : whether `vertex_` is proved to be optimal
    status_ : "optimal", "work_limit" or "time_limit"

    Examples
    --------
    >>> X = [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 1, 1, 0]]
    >>> model = HypercubeRegressor(scale=(1, 5, 1)).fit(X, [5, 4, 1, 3])
    >>> model.vertex_.tolist(), model.objective_, model.optimal_
    ([1, 1, -1, -1], 0.0, True)
    >>> model.predict([[1, 1, 1, 0], [0, 0, 0, 1]])
    array([4., 2.])
    """

    def __init__(
        self,
        scale: tuple[float, float, float] = (1, 5, 1),
        dont_care: bool = False,
        solver: str = "fast",
        time_limit: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.scale = scale
        self.dont_care = dont_care
        self.solver = solver
        self.time_limit = time_limit
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to items x attributes of 0 and 1, and one rating an item."""
        items, ratings = self._training_set(X, y)
        targets = target_distances(ratings, self.scale_, items.shape[1])
        problem = Problem(as_bits(items), targets, bool(self.dont_care))
        solution = self._solve(problem, self.scale_)
        self.vertex_ = solution.vertex
        self.status_ = solution.status
        self.optimal_ = solution.status == "optimal"
        self.objective_ = problem.objective(solution.vertex)
        bound = min(solution.lower_bound, self.objective_)
        self.lower_bound_ = self.objective_ if self.optimal_ else bound
        return self

    def distances(self, X: ArrayLike) -> Integers:
        """For each item, the number of attributes on which it goes against the user's taste."""
        return distances(as_bits(self._items(X)), self.vertex_)

    def predict(self, X: ArrayLike) -> Floats:
        """Ratings on the scale's grid. A distance halfway between two gives the lower rating."""
        apart, width, scale = self.distances(X), self.n_features_in_, self.scale_
        steps_down = (2 * apart * (scale.levels - 1) + width) // (2 * width)
        return np.round(scale.max - scale.step * steps_down, 9)

    def preference(self, X: ArrayLike) -> Floats:
        """`predict` before it is rounded to the grid, so that fewer items tie."""
        apart = self.distances(X)
        return self.scale_.max - self.scale_.span * apart / self.n_features_in_

    def _solve(self, problem: Problem, scale: Scale) -> Solution:
        limit = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and limit > 0):
            raise InputError(f"time_limit must be positive seconds or None, not {limit!r}.")
        # Each solver is slow to import, and a model that only predicts needs neither.
        if self.solver == "fast":
            from firstrate.content.hypercube.fast.solver import solve_fast

            seed: Any = self.random_state
            if not isinstance(seed, Integral):
                seed = check_random_state(seed).randint(2**31)
            return solve_fast(problem, scale, int(seed) % 2**63, limit)
        if self.solver == "scip":
            from firstrate.content.hypercube.textbook import solve_textbook

            return solve_textbook(problem, limit)
        raise InputError(f"Unknown solver {self.solver!r}. {suggest(str(self.solver), SOLVERS)}")
