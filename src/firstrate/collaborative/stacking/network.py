"""A network that predicts all that a user liked from a few ratings drawn from their history."""

import numpy as np

from firstrate.collaborative.catalogue import Indices
from firstrate.collaborative.stacking.adam import Adam
from firstrate.collaborative.stacking.residuals import SHRINKAGE, Floats, Residuals, logit, sigmoid

HIDDEN_UNITS = 64
DROPOUT = 0.3
BATCH_USERS = 128
PASSES = 20
MIN_STEPS, MAX_STEPS = 250, 4000
# Divided by the number of users: more data needs less restraint.
WEIGHT_DECAY = 0.01
SIZES = (1, 2, 3, 5, 7, 10, 20)
# The ratings' values meet only this many of the item features.
RATED_FEATURES = 14


class Network:
    """Predicts the first `outputs` items. `factors` are the users' main directions of taste."""

    def __init__(
        self, data: Residuals, factors: Floats, outputs: int, random: np.random.Generator
    ) -> None:
        self.features = _item_features(data, factors)
        width = self._inputs(
            np.zeros(1, np.int64), np.zeros(1, np.float32), np.zeros(1, np.int64)
        ).size
        self.inner = 0.1 * random.standard_normal((width, HIDDEN_UNITS), np.float32)
        self.inner_bias = np.zeros(HIDDEN_UNITS, np.float32)
        self.outer = np.zeros((HIDDEN_UNITS, outputs), np.float32)
        # Users with a few ratings have little to hide, and teach little.
        weights = np.clip(data.activity - 1, 1e-3, max(SIZES))
        self.outer_bias = logit((weights @ data.liked)[:outputs] / weights.sum())
        self._train(data, weights / weights.sum(dtype=np.float64), random)

    def chances(self, items: Indices, surprises: Floats) -> Floats:
        if not len(items):
            return sigmoid(self.outer_bias)
        inputs = self._inputs(items, surprises, np.zeros(1, np.int64))[0]
        return sigmoid(
            np.maximum(inputs @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias
        )

    def _inputs(self, items: Indices, surprises: Floats, starts: Indices) -> Floats:
        """One row a profile, for profiles laid end to end that begin at `starts`."""
        features, surprises = self.features[items], surprises[:, None]
        terms: list[np.ndarray] = [
            np.ones_like(surprises),
            features,
            surprises,
            surprises / 2 * features[:, :RATED_FEATURES],
        ]
        sums = np.add.reduceat(np.hstack(terms), starts)
        counts = sums[:, :1].copy()
        # A longer profile than any in training is read as a cleaner one of the longest size.
        sizes = np.minimum(counts, max(SIZES))
        sums *= sizes / counts / (sizes + 1) ** 0.75
        sums[:, :1] = np.log(sizes) - 1.5
        return sums

    def _train(self, data: Residuals, chances: np.ndarray, random: np.random.Generator) -> None:
        ratings, outputs = data.ratings, len(self.outer_bias)
        liked, decay = data.liked[:, :outputs], WEIGHT_DECAY / len(chances)
        steps = min(max(PASSES * int(1 / chances.max()) // BATCH_USERS, MIN_STEPS), MAX_STEPS)
        adam = Adam([self.inner, self.inner_bias, self.outer, self.outer_bias], steps)
        for users in random.choice(len(chances), (steps, BATCH_USERS), p=chances):
            rows, entries = _draw_entries(ratings.indptr, users, random)
            items = ratings.indices[entries]
            surprises = data.norms.surprises(items, ratings.data[entries])
            inputs = self._inputs(items, surprises, np.searchsorted(rows, np.arange(BATCH_USERS)))
            sums = inputs @ self.inner + self.inner_bias
            gates = ((sums > 0) & (random.random(sums.shape, np.float32) > DROPOUT)) / np.float32(
                1 - DROPOUT
            )
            hidden: np.ndarray = sums * gates
            errors = sigmoid(hidden @ self.outer + self.outer_bias) - liked[users].toarray()
            errors[rows[items < outputs], items[items < outputs]] = 0
            errors /= errors.size
            back = errors @ self.outer.T * gates
            inner, outer = (
                inputs.T @ back + decay * self.inner,
                hidden.T @ errors + decay * self.outer,
            )
            adam.step([inner, back.sum(axis=0), outer, errors.sum(axis=0)])


def _item_features(data: Residuals, factors: Floats) -> Floats:
    """Each item's fame, its bias and the mean direction of its raters."""
    directions = (
        data.rated.T @ (factors / data.activity[:, None]) / (data.raters[:, None] + SHRINKAGE)
    )
    shares = data.raters / data.raters.sum()
    directions -= shares @ directions
    spreads = np.sqrt(shares @ directions**2) + 1e-6
    directions /= np.sqrt(spreads * spreads[:2].max())
    features = np.column_stack([np.log1p(data.raters), 2 * data.norms.biases, directions])
    return features - shares @ features


def _draw_entries(
    starts: Indices, users: Indices, random: np.random.Generator
) -> tuple[Indices, Indices]:
    """A few distinct entries of each user: their place in `users`, and in the matrix's data."""
    counts = starts[users + 1] - starts[users]
    sizes = np.minimum(random.choice(SIZES, len(users)), np.maximum(counts - 1, 1))
    rows = np.repeat(np.arange(len(users)), sizes)
    entries = starts[users][rows] + random.integers(counts[rows])
    total = int(starts[-1])
    return np.divmod(np.unique(rows * total + entries), total)
