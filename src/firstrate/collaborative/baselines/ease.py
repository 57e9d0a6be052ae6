"""EASE (Steck, 2019): each item's column regressed on all the others, in closed form."""

from math import ceil
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.collaborative.catalogue import Catalogue, Indices, checked_cap
from firstrate.collaborative.profile import Profile, Recommender
from firstrate.collaborative.validation import Trial, draw_trials, held_out_groups, shuffled_users

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

INPUTS = ("rating", "liked", "binary")
# In units of the mean diagonal of the items' Gram matrix. At the last, EASE has all but reached
# its limit, which counts co-occurrences.
PENALTIES = tuple(3.0**power for power in range(-2, 10))
FIRST_PENALTY = 5
# The cost of a solve is cubic, and the rarer items hardly move the best penalty.
TUNING_ITEMS = 3000
# The best penalty falls steeply as profiles grow, so each of these sizes gets its own.
SIZES = (2, 5, 10, 30)
TRIALS_A_SIZE = 500
TOP = 10
# Popularity only orders the items on which the regression is silent.
POPULARITY_WEIGHT = 1e-4

Curves = dict[int, dict[float, float]]
Key = TypeVar("Key")


class Weights(NamedTuple):
    """The item x item matrix, whole or as the product `left @ right`. Its diagonal is not used."""

    left: NDArray[np.float32]
    right: csr_array | None

    def finish(self, rows: NDArray[np.floating]) -> NDArray[np.floating]:
        """Turn combinations of the rows of `left` into the same of the whole matrix."""
        return rows if self.right is None else rows @ self.right


class Regression:
    """Solves for any penalty, through the smaller of the users' and the items' Gram matrix."""

    def __init__(self, inputs: csr_array) -> None:
        self.inputs = inputs.astype(np.float64) if inputs.shape[0] < inputs.shape[1] else None
        if self.inputs is not None:
            self.gram = (self.inputs @ self.inputs.T).toarray()
        else:
            from firstrate.collaborative.baselines.gram import gram

            self.gram = gram(inputs)
        self.mean_diagonal = float(self.gram.trace()) / inputs.shape[1] or 1.0

    def solve(self, penalty: float) -> Weights:
        from scipy.linalg import inv

        inverse = self.gram.copy()
        inverse[np.diag_indices_from(inverse)] += penalty
        inverse = inv(inverse.T, overwrite_a=True, check_finite=False, assume_a="pos")
        if self.inputs is None:
            inverse /= -inverse.diagonal()
            return Weights(inverse.astype(np.float32, order="C"), None)
        left = self.inputs.T @ inverse
        leverage = self.inputs.T.multiply(left).sum(axis=1)
        return Weights(left.astype(np.float32), csr_array(self.inputs.multiply(1 / (1 - leverage))))


class Ease(Recommender):
    """EASE over the `max_items` most rated items, tuned on validation users.

    `input_` holds the chosen input and `penalties_` the penalty for each size of profile.
    `validation_[input][size][penalty]` is the quality of each setting tried.
    """

    def __init__(self, max_items: int = 6000) -> None:
        self.max_items = checked_cap(max_items)

    def fit(self, training: "Training") -> Self:
        self.scale_, self.relevant_ = training.scale, training.relevant
        self.catalogue_ = Catalogue(training, self.max_items)
        users = shuffled_users(training)
        self.input_, self.penalties_ = self._tune(training, users)
        regression = self._regression(self.catalogue_.ratings(training, users), self.input_)
        penalties = sorted(set(self.penalties_.values()))
        self.weights_ = {penalty: regression.solve(penalty) for penalty in penalties}
        return self

    def score(self, profile: Profile) -> NDArray[np.float64]:
        known = self.catalogue_.known(profile)
        weights = self._weights(profile)
        modelled = weights.finish(self._combined(weights, self.input_, known))
        scores = POPULARITY_WEIGHT * self.catalogue_.popularity
        scores[self.catalogue_.items] += _normalised(modelled, known)
        return scores

    def _weights(self, profile: Profile) -> Weights:
        """Those tuned for the nearest size, by ratio."""
        count = max(len(profile.items), 1)
        nearest = min(self.penalties_, key=lambda size: max(size / count, count / size))
        return self.weights_[self.penalties_[nearest]]

    def _values(self, ratings: NDArray[np.floating], kind: str) -> NDArray[np.floating]:
        ratings, scale = ratings.astype(np.float32, copy=False), self.scale_
        if kind == "rating":
            # Above 0 on any scale, and proportional to the stars on the usual ones.
            return (ratings - scale.min + scale.step) / (scale.span + scale.step)
        return (ratings >= (self.relevant_ if kind == "liked" else -np.inf)).astype(np.float32)

    def _regression(self, ratings: csr_array, kind: str) -> Regression:
        entries = self._values(ratings.data, kind), ratings.indices, ratings.indptr
        return Regression(csr_array(entries, ratings.shape))

    def _combined(self, weights: Weights, kind: str, known: Profile) -> NDArray[np.floating]:
        return self._values(known.ratings, kind) @ weights.left[known.items]

    def _tune(self, training: "Training", users: Indices) -> tuple[str, dict[int, float]]:
        self.validation_: dict[str, Curves] = {}
        held_out = next(iter(held_out_groups(training, users, folds=3)), users[:0])
        repeats = min(ceil(TRIALS_A_SIZE / max(len(held_out), 1)), 5)
        trials: dict[int, list[Trial]] = {}
        for profile, liked in draw_trials(training, held_out, SIZES * repeats):
            columns, values, _ = self.catalogue_.known(profile)
            known = Profile(columns[columns < TUNING_ITEMS], values[columns < TUNING_ITEMS])
            trials.setdefault(len(profile.items), []).append(Trial(known, liked))
        if not trials:
            return INPUTS[0], {SIZES[0]: max(len(users), 1)}
        ratings = self.catalogue_.ratings(training, users[~np.isin(users, held_out)], TUNING_ITEMS)
        for kind in INPUTS:
            self.validation_[kind] = self._climb(self._regression(ratings, kind), kind, trials)
        kind = _best(
            {
                kind: sum(max(curve.values()) * len(trials[size]) for size, curve in curves.items())
                for kind, curves in self.validation_.items()
            }
        )
        # The Gram matrix grows when the validation users return, so the penalty must too.
        growth = int(self.catalogue_.raters[:TUNING_ITEMS].sum()) / max(ratings.nnz, 1)
        return kind, {size: growth * _best(curve) for size, curve in self.validation_[kind].items()}

    def _climb(self, regression: Regression, kind: str, trials: dict[int, list[Trial]]) -> Curves:
        """Widen the search until each size's best penalty has two worse ones on each side."""
        grid = [penalty * regression.mean_diagonal for penalty in PENALTIES]
        curves: Curves = {size: {} for size in sorted(trials)}
        tried: set[float] = set()
        waiting = {grid[FIRST_PENALTY]}
        while waiting:
            for penalty in sorted(waiting):
                weights = regression.solve(penalty)
                for size, curve in curves.items():
                    curve[penalty] = self._quality(weights, kind, trials[size])
            tried |= waiting
            peaks = [grid.index(_best(curve)) for curve in curves.values()]
            waiting = set(grid[max(min(peaks) - 2, 0) : max(peaks) + 3]) - tried
        return curves

    def _quality(self, weights: Weights, kind: str, trials: list[Trial]) -> float:
        """Precision in the top ten, discounted by rank: like P@5, with less noise."""
        items = self.catalogue_.items[:TUNING_ITEMS]
        popularity = POPULARITY_WEIGHT * self.catalogue_.popularity[items]
        rows = weights.finish(
            np.array([self._combined(weights, kind, known) for known, _ in trials])
        )
        top = min(TOP, len(items))
        discounts = 1 / np.log2(2 + np.arange(top))
        total = 0.0
        for (known, liked), modelled in zip(trials, np.ascontiguousarray(rows), strict=True):
            scores = _normalised(modelled, known) + popularity
            scores[known.items] = -np.inf
            best = np.argpartition(-scores, top - 1)[:top]
            listed = items[best[np.argsort(-scores[best])]]
            total += discounts @ (listed[:, None] == liked).any(axis=1)
        return float(total / discounts.sum() / len(trials))


def _best(qualities: dict[Key, float]) -> Key:
    return max(qualities, key=qualities.__getitem__)


def _normalised(modelled: NDArray[np.floating], known: Profile) -> NDArray[np.floating]:
    """At most 1 in size, because a large penalty would leave scores that round to 0."""
    modelled[known.items] = 0
    return modelled / (np.abs(modelled).max() or 1)
