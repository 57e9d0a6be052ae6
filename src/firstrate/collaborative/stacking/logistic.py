"""A logistic regression that orders candidates, and strays from a plain list only on evidence."""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Floats, Floats32, Integers, Mask
from firstrate.collaborative.stacking.history import logit
from firstrate.core.storable import Storable
from firstrate.jit import kernel

# The weight of the best plain list before any evidence. Every other feature starts at 0.
PLAIN_WEIGHT = 0.7
# Each is divided by the number of users. Cross-validation moves from the first to the best.
PENALTIES = (5, 15, 50, 150, 1000)
# Users are numbered by rehearsal, so a fold is about one period, with fashions of its own.
FOLDS = 3
NEWTON_STEPS = 10


class TrainingPairs(NamedTuple):
    """Lists of candidates, end to end. Each list has a hit and a miss."""

    features: Floats32
    """Candidates x features."""
    hits: NDArray[np.bool_]
    sizes: Integers
    users: Integers
    """Whose list each is."""


class Ranker(Storable):
    """`penalty` holds it to the feature `plain`, after learning from `users` users."""

    KIND = "newcomer ranker"
    STATE: ClassVar = {"weights": "weights", "penalty": "penalty", "users": "users"}

    def __init__(self, pairs: TrainingPairs | None, plain: int) -> None:
        self.penalty, self.users = float(max(PENALTIES)), 0
        weights = np.zeros(plain + 1) if pairs is None else self._departures(pairs, plain)
        weights[plain] += PLAIN_WEIGHT
        self.weights = weights.astype(np.float32)

    def score(self, features: Floats32, users: Mask, log_odds: Floats32) -> None:
        """Weigh features x users x candidates, for some users. BLAS would round by the batch."""
        _weigh(self.weights, features, users, log_odds)

    def _departures(self, pairs: TrainingPairs, plain: int) -> Floats:
        users, owners = np.unique(pairs.users, return_inverse=True)
        self.users, objective = len(users), LogisticLoss(pairs, plain)
        weights = objective.solve(PENALTIES[0] / self.users)
        # Near that solution the loss is quadratic, so other penalties and folds cost a solve each.
        parts = owners * FOLDS // self.users
        folds = [objective.slopes(weights, parts == fold) for fold in range(FOLDS)]
        pulls = np.array([descent + curvature @ weights for descent, curvature in folds])
        curvatures = np.array([curvature for _, curvature in folds])

        def solution(penalty: float, used: NDArray[np.bool_]) -> Floats:
            ridge = penalty / self.users * np.eye(len(weights))
            return np.linalg.solve(curvatures[used].sum(axis=0) + ridge, pulls[used].sum(axis=0))

        def held_out_loss(penalty: float) -> float:
            found = np.array([solution(penalty, used) for used in ~np.eye(FOLDS, dtype=bool)])
            return np.einsum("fi,fij,fj", found, curvatures, found) / 2 - (pulls * found).sum()

        self.penalty = float(min(PENALTIES, key=held_out_loss))
        return solution(self.penalty, np.ones(FOLDS, bool)) / objective.spread


class LogisticLoss:
    """The mean logistic loss, with a free intercept for each list so that only order is learned."""

    def __init__(self, pairs: TrainingPairs, plain: int) -> None:
        features, self.hits, self.sizes, _ = pairs
        self.start = np.append(0, np.cumsum(self.sizes))
        means = self._sums(np.ones(len(features), np.float32), features) / self.sizes[:, None]
        self.inputs = features - np.repeat(means.astype(np.float32), self.sizes, axis=0)
        self.offsets = PLAIN_WEIGHT * self.inputs[:, plain]
        self.spread = (
            np.sqrt(np.einsum("ij,ij->j", self.inputs, self.inputs) / len(features)) + 1e-3
        )
        self.inputs /= self.spread
        self.counts = np.add.reduceat(self.hits, self.start[:-1], dtype=np.float32)

    def solve(self, penalty: float) -> Floats:
        """Find the weights by Newton's method, with steps halved until they help."""
        weights = np.zeros(self.inputs.shape[1])
        loss = self.loss(weights)
        for _ in range(NEWTON_STEPS):
            descent, curvature = self.slopes(weights)
            step = np.linalg.solve(
                curvature + penalty * np.eye(len(weights)), descent - penalty * weights
            )
            for tried in weights + step * 0.5 ** np.arange(10)[:, None]:
                if (lower := self.loss(tried) + penalty / 2 * tried @ tried) < loss:
                    break
            if lower > 0.999 * loss:
                break
            weights, loss = tried, lower
        return weights

    def loss(self, weights: Floats) -> float:
        scores = self._scores(weights)
        softplus = np.maximum(scores, 0) + np.log1p(np.exp(-abs(scores)))
        return float((softplus - self.hits * scores).mean(dtype=np.float64))

    def slopes(
        self, weights: Floats, lists: NDArray[np.bool_] | None = None
    ) -> tuple[Floats, Floats]:
        """Minus the gradient, and the Hessian, of all the lists' share in the loss or of some."""
        chances = _sigmoid(self._scores(weights))
        variances = chances * (1 - chances) + np.float32(1e-7)
        totals = np.add.reduceat(variances, self.start[:-1])
        means = self._sums(variances, self.inputs) / np.sqrt(totals)[:, None]
        rows = slice(None) if lists is None else np.repeat(lists, self.sizes)
        inputs, means = self.inputs[rows], means if lists is None else means[lists]
        scaled = inputs * np.sqrt(variances[rows])[:, None]
        descent = (self.hits - chances)[rows] @ inputs
        curvature = scaled.T @ scaled - means.T @ means
        return descent / np.float64(len(chances)), curvature / np.float64(len(chances))

    def _scores(self, weights: Floats) -> Floats32:
        scores = self.inputs @ weights.astype(np.float32) + self.offsets
        shifts = logit(self.counts / self.sizes).astype(np.float32)
        for _ in range(5):
            scores += np.repeat(shifts, self.sizes)
            chances = _sigmoid(scores)
            expected, slope = np.add.reduceat(
                [chances, chances * (1 - chances)], self.start[:-1], 1
            )
            shifts = np.clip((self.counts - expected) / (slope + 1e-6), -2, 2)
        return scores + np.repeat(shifts, self.sizes)

    def _sums(self, weights: Floats32, rows: Floats32) -> Floats32:
        return csr_array((weights, np.arange(len(rows)), self.start)) @ rows


def _sigmoid(log_odds: Floats32) -> Floats32:
    return (1 + np.tanh(log_odds / 2)) / 2


@kernel(nogil=True)
def _weigh(weights: Floats32, features: Floats32, users: Mask, totals: Floats32) -> None:
    for user in range(len(users)):
        for feature in range(len(weights) if users[user] else 0):
            for place in range(features.shape[2]):
                totals[user, place] += weights[feature] * features[feature, user, place]
