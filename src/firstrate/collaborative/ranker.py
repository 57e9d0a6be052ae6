"""A small neural network that orders a list of candidates.

It is written on numpy because its loss compares the candidates of one list, which scikit-learn's
networks cannot do, and because loading a model must not wait for a large library.
"""

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.residuals import Floats

HIDDEN_UNITS = 32
EPOCHS = 5
BATCH_LISTS = 32
LEARNING_RATE = 0.01
WEIGHT_DECAY = 3e-4


class Ranker:
    """Learns a correction to the first feature, which is a guess at the log-odds of a hit.

    `features` is lists x candidates x features, and `hits` lists x candidates.
    """

    def __init__(
        self, features: Floats, hits: NDArray[np.bool_], random: np.random.Generator
    ) -> None:
        width = features.shape[-1]
        self.low, self.high = features.min(axis=(0, 1)), features.max(axis=(0, 1))
        self.mean = features.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
        self.spread = np.sqrt(((features - self.mean) ** 2).mean(axis=(0, 1))) + 1e-3
        self.inner = random.standard_normal((width, HIDDEN_UNITS), np.float32) / width**0.5
        self.bias, self.outer = np.zeros((2, HIDDEN_UNITS), np.float32)
        self.direct = np.zeros(width, np.float32)
        self._train(features, hits, random)

    def __call__(self, features: Floats) -> Floats:
        """Scores that compare within a list. A feature never counts for more than in training."""
        inputs = (np.clip(features, self.low, self.high) - self.mean) / self.spread
        return features[:, 0] + self._forward(inputs)[1]

    def _forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        hidden = np.maximum(inputs @ self.inner + self.bias, 0)
        return hidden, hidden @ self.outer + inputs @ self.direct

    def gradients(self, features: Floats, hits: NDArray[np.bool_]) -> list[Floats]:
        """Of the logistic loss, given each list's share of hits, so that only the order is learned."""
        inputs = (features.reshape(hits.size, -1) - self.mean) / self.spread
        hidden, corrections = self._forward(inputs)
        scores = features[..., 0] + corrections.reshape(hits.shape)
        share = (hits.sum(axis=1, keepdims=True, dtype=np.float32) + 0.1) / (hits.shape[1] + 0.2)
        scores += np.log(share / (1 - share)) - scores.mean(axis=1, keepdims=True)
        errors = (1 + np.tanh(scores / 2)) / 2 - hits
        errors = (errors - errors.mean(axis=1, keepdims=True)).ravel() / hits.size
        active = (hidden > 0) * errors[:, None]
        return [
            inputs.T @ active * self.outer,
            active.sum(axis=0) * self.outer,
            errors @ hidden,
            errors @ inputs,
        ]

    def _train(
        self, features: Floats, hits: NDArray[np.bool_], random: np.random.Generator
    ) -> None:
        """Adam, with a learning rate that falls to 0."""
        parameters = [self.inner, self.bias, self.outer, self.direct]
        moments = [np.zeros((2, *values.shape), np.float32) for values in parameters]
        order = np.concatenate([random.permutation(len(hits)) for _ in range(EPOCHS)])
        batches = np.split(order, range(BATCH_LISTS, len(order), BATCH_LISTS))
        for step, batch in enumerate(batches, 1):
            rate = LEARNING_RATE * (1 - step / len(batches))
            rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            gradients = self.gradients(features[batch], hits[batch])
            for values, gradient, (mean, square) in zip(
                parameters, gradients, moments, strict=True
            ):
                slope = gradient + WEIGHT_DECAY * values
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                values[:] -= rate * mean / (np.sqrt(square) + 1e-8)
