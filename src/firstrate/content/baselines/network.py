"""`nn`: scikit-learn's multilayer perceptron at its defaults, compiled.

The library spends nearly all of a small fit on calls between Python and NumPy. This network draws
the same random numbers and takes the same steps, so its predictions differ only by rounding.
"""

# In a kernel, `np.random` is numba's own copy of the generator that the library uses.
# ruff: noqa: NPY002

import numpy as np

from firstrate.arrays import Floats, Integers
from firstrate.content.baselines.compiled import CompiledRegressor
from firstrate.jit import kernel

UNITS = 100
PENALTY = 1e-4
BATCH = 200
EPOCHS = 200
RATE, MEAN_DECAY, SQUARE_DECAY, DAMPING = 1e-3, 0.9, 0.999, 1e-8
# Training stops after more than PATIENCE epochs in a row that lower the loss by under TOLERANCE.
PATIENCE, TOLERANCE = 10, 1e-4


class Network(CompiledRegressor):
    LIBRARY = "sklearn.neural_network:MLPRegressor"

    def _fit(self, X: Floats, y: Floats, seed: np.uint32) -> None:
        self.weights_ = _train(X, y, seed)

    def _predict(self, X: Floats) -> Floats:
        return _outputs(self.weights_, X)


# One matrix holds every weight, a column for each hidden unit. After a row for each attribute come
# the hidden biases, the output's weights, and a row whose first entry is the output's bias.
BIASES, OUTPUT, OFFSET = -3, -2, -1


@kernel()
def _train(X: Floats, y: Floats, seed: np.uint32) -> Floats:
    count, width = X.shape
    np.random.seed(seed)
    shape = width + 3, UNITS
    weights, slopes = np.zeros(shape), np.zeros(shape)
    means, squares = np.zeros(shape), np.zeros(shape)
    for row in range(width + 3):
        bound = np.sqrt(6 / (UNITS + (width if row <= width else 1)))
        for unit in range(UNITS if row < width + 2 else 1):
            weights[row, unit] = np.random.uniform(-bound, bound)

    rows, steps, lowest, stalled = np.arange(count), 0, np.inf, 0
    for _ in range(EPOCHS):
        # The library shuffles places, then takes the rows at them.
        places = np.arange(count)
        for last in range(count - 1, 0, -1):
            other = np.random.randint(0, last + 1)
            places[last], places[other] = places[other], places[last]
        for place in range(count):
            places[place] = rows[places[place]]
        rows, loss = places, 0.0
        for start in range(0, count, BATCH):
            batch = rows[start : start + BATCH]
            loss += _differentiate(weights, X, y, batch, slopes) / count
            steps += 1
            _adam(weights, slopes, 1 / len(batch), means, squares, steps)
        stalled = stalled + 1 if loss > lowest - TOLERANCE else 0
        lowest = min(lowest, loss)
        if stalled > PATIENCE:
            break
    return weights


@kernel(fastmath={"reassoc"})
def _forward(weights: Floats, item: Floats, hidden: Floats) -> float:
    for unit in range(UNITS):
        hidden[unit] = weights[BIASES, unit]
    for attribute, value in enumerate(item):
        if value:
            for unit in range(UNITS):
                hidden[unit] += value * weights[attribute, unit]
    output = weights[OFFSET, 0]
    for unit in range(UNITS):
        hidden[unit] = max(hidden[unit], 0.0)
        output += hidden[unit] * weights[OUTPUT, unit]
    return output


@kernel(fastmath={"reassoc"})
def _differentiate(weights: Floats, X: Floats, y: Floats, batch: Integers, slopes: Floats) -> float:
    """The batch's summed loss. Its gradient goes into `slopes`."""
    loss, hidden = 0.0, np.empty(UNITS)
    for row in range(len(weights)):
        penalty = 0.0 if row - len(weights) in (BIASES, OFFSET) else PENALTY
        for unit in range(UNITS):
            slopes[row, unit] = penalty * weights[row, unit]
            loss += slopes[row, unit] * weights[row, unit]
    for row in batch:
        error = _forward(weights, X[row], hidden) - y[row]
        loss += error**2
        slopes[OFFSET, 0] += error
        for unit in range(UNITS):
            slopes[OUTPUT, unit] += error * hidden[unit]
            hidden[unit] = error * weights[OUTPUT, unit] * (hidden[unit] > 0)
            slopes[BIASES, unit] += hidden[unit]
        for attribute, value in enumerate(X[row]):
            if value:
                for unit in range(UNITS):
                    slopes[attribute, unit] += value * hidden[unit]
    return loss / 2


@kernel(error_model="numpy")
def _adam(
    weights: Floats, slopes: Floats, share: float, means: Floats, squares: Floats, steps: int
) -> None:
    rate = RATE * np.sqrt(1 - SQUARE_DECAY ** float(steps)) / (1 - MEAN_DECAY ** float(steps))
    for row in range(len(weights)):
        weight, mean, square = weights[row], means[row], squares[row]
        for unit in range(UNITS):
            slope = slopes[row, unit] * share
            mean[unit] = MEAN_DECAY * mean[unit] + (1 - MEAN_DECAY) * slope
            square[unit] = SQUARE_DECAY * square[unit] + (1 - SQUARE_DECAY) * slope**2
            weight[unit] -= rate * mean[unit] / (np.sqrt(square[unit]) + DAMPING)


@kernel()
def _outputs(weights: Floats, X: Floats) -> Floats:
    ratings, hidden = np.empty(len(X)), np.empty(UNITS)
    for row in range(len(X)):
        ratings[row] = _forward(weights, X[row], hidden)
    return ratings
