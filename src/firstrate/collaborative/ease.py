"""EASE (Steck, 2019): each item's column regressed on all the others, in closed form."""

from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.collaborative import validation
from firstrate.collaborative.profile import Profile
from firstrate.errors import InputError

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

INPUTS = ("liked", "rating", "binary")
# Penalties, in units of the mean diagonal of the Gram matrix. At the last, EASE has all but
# reached its limit, which counts co-occurrences.
PENALTIES = tuple(3.0**power for power in range(-2, 10))
FIRST_PENALTY = 6
VALIDATION_SHARE = 0.3
VALIDATION_USERS = 2000
VALIDATION_SIZES = (2, 5, 10)
TRIALS = 1500
TOP = 10
# Popularity only orders the items on which the regression is silent.
POPULARITY_WEIGHT = 1e-5


class Weights(NamedTuple):
    """The item x item matrix, whole or as the product `left @ right`. Its diagonal is not used."""

    left: NDArray[np.float32]
    right: csr_array | None

    def rows(self, combined: NDArray[np.float32]) -> NDArray[np.floating]:
        """Finish the product for combinations of the rows of `left`."""
        return combined if self.right is None else combined @ self.right


class Regression:
    """Solves for any penalty, through the smaller of the users' and the items' Gram matrix."""

    def __init__(self, inputs: csr_array) -> None:
        self.unit = max(float(inputs.data @ inputs.data) / inputs.shape[1], 1e-6)
        self.inputs = inputs.astype(np.float64) if inputs.shape[0] < inputs.shape[1] else None
        if self.inputs is not None:
            self.gram = (self.inputs @ self.inputs.T).toarray()
        else:
            from firstrate.collaborative.gram import gram

            self.gram = gram(inputs)

    def solve(self, penalty: float) -> Weights:
        from scipy.linalg import inv

        inverse = self.gram.copy()
        inverse[np.diag_indices_from(inverse)] += penalty * self.unit
        inverse = inv(inverse, overwrite_a=True, check_finite=False, assume_a="pos")
        if self.inputs is None:
            inverse /= -inverse.diagonal()
            return Weights(inverse.astype(np.float32, order="C"), None)
        left = self.inputs.T @ inverse
        leverage = self.inputs.T.multiply(left).sum(axis=1)
        return Weights(left.astype(np.float32), csr_array(self.inputs.multiply(1 / (1 - leverage))))


class Ease:
    """EASE over the `max_items` most rated items, tuned on validation users.

    `input_` and `penalty_` hold the choice, and `validation_` the score of each setting tried.
    """

    def __init__(self, max_items: int = 6000) -> None:
        if not isinstance(max_items, int) or max_items < 1:
            raise InputError(f"max_items must be a whole number from 1, not {max_items!r}.")
        self.max_items = max_items

    def fit(self, training: "Training") -> "Ease":
        self.scale_, self.relevant_ = training.scale, training.relevant
        rated, liked = validation.item_counts(training)
        self.popularity_ = (liked + rated / (1 + rated)) / (1 + liked.max(initial=0))
        self.items_ = validation.most_rated(training, np.maximum(rated, 1), self.max_items)
        self.columns_ = np.full(len(rated), -1)
        self.columns_[self.items_] = np.arange(len(self.items_))

        users = validation.shuffled_users(training)
        self.input_, penalty = self._tune(training, users)
        regression = Regression(self._inputs(training, users, self.input_))
        self.penalty_ = penalty * regression.unit
        self.weights_ = regression.solve(penalty)
        return self

    def score(self, profile: Profile) -> NDArray[np.float64]:
        columns, values = self._known(profile, self.input_)
        modelled = self.weights_.rows(values @ self.weights_.left[columns])
        modelled[columns] = 0
        scores = POPULARITY_WEIGHT * self.popularity_
        scores[self.items_] += modelled / (np.abs(modelled).max() or 1)
        return scores

    def _values(self, ratings: NDArray[np.floating], kind: str) -> NDArray[np.float32]:
        if kind == "rating":
            # Above 0 on any scale, and proportional to the stars on the usual ones.
            scale = self.scale_
            return (ratings.astype(np.float32) - scale.min + scale.step) / (scale.span + scale.step)
        return (ratings >= (self.relevant_ if kind == "liked" else -np.inf)).astype(np.float32)

    def _known(self, profile: Profile, kind: str) -> tuple[validation.Indices, NDArray[np.float32]]:
        columns = self.columns_[profile.items]
        return columns[columns >= 0], self._values(profile.ratings[columns >= 0], kind)

    def _inputs(self, training: "Training", users: validation.Indices, kind: str) -> csr_array:
        inputs = training.matrix[users][:, self.items_]
        inputs.data = self._values(inputs.data, kind)
        inputs.eliminate_zeros()
        return inputs

    def _tune(self, training: "Training", users: validation.Indices) -> tuple[str, float]:
        able = validation.able_to_validate(training, users)
        held_out = able[: min(int(VALIDATION_SHARE * len(able)), VALIDATION_USERS)]
        repeats = min(ceil(TRIALS / len(VALIDATION_SIZES) / max(len(held_out), 1)), 5)
        trials = validation.draw_trials(training, held_out, VALIDATION_SIZES * repeats)
        self.validation_: dict[tuple[str, float], float] = {}
        if not trials:
            return INPUTS[0], PENALTIES[FIRST_PENALTY]
        others = users[~np.isin(users, held_out)]
        for kind in INPUTS:
            self._climb(Regression(self._inputs(training, others, kind)), kind, trials)
        return max(self.validation_, key=self.validation_.__getitem__)

    def _climb(self, regression: Regression, kind: str, trials: list[validation.Trial]) -> None:
        """Try penalties outwards from the first, until the best has two worse ones on each side."""
        tried: dict[int, float] = {}
        waiting = [FIRST_PENALTY]
        while waiting:
            penalty = PENALTIES[waiting[0]]
            quality = self._quality(regression.solve(penalty), kind, trials)
            tried[waiting[0]] = self.validation_[kind, penalty] = quality
            best = max(tried, key=tried.__getitem__)
            near = (best - 1, best + 1, best - 2, best + 2)
            waiting = [at for at in near if 0 <= at < len(PENALTIES) and at not in tried]

    def _quality(self, weights: Weights, kind: str, trials: list[validation.Trial]) -> float:
        """Precision in the top ten, discounted by rank: like P@5, with less noise."""
        known = [self._known(trial.profile, kind) for trial in trials]
        scores = weights.rows(np.array([values @ weights.left[at] for at, values in known]))
        popularity = POPULARITY_WEIGHT * self.popularity_[self.items_]
        top = min(TOP, len(self.items_))
        discounts = 1 / np.log2(2 + np.arange(top))
        total = 0.0
        for trial, (columns, _), modelled in zip(trials, known, scores, strict=True):
            modelled[columns] = 0
            row = modelled / (np.abs(modelled).max() or 1) + popularity
            row[columns] = -np.inf
            best = np.argpartition(-row, top - 1)[:top]
            listed = self.items_[best[np.argsort(-row[best])]]
            total += discounts @ (listed[:, None] == trial.liked).any(axis=1)
        return float(total / discounts.sum() / len(trials))
