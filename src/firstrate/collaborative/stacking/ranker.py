"""A small neural network that orders a list of candidates.

It is written on numpy because its loss compares the candidates of one list, which scikit-learn's
networks cannot do, and because loading a model must not wait for a large library.
"""

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.stacking.adam import Adam
from firstrate.collaborative.stacking.residuals import Floats, logit, sigmoid

HIDDEN_UNITS = 32
EPOCHS = 5
BATCH_LISTS = 32
WEIGHT_DECAY = 2e-4


class Ranker:
    """Learns a correction to the first feature, which is a guess at the log-odds of a hit.

    `features` is lists x candidates x features, and `hits` is lists x candidates.
    """

    def __init__(
        self, features: Floats, hits: NDArray[np.bool_], random: np.random.Generator
    ) -> None:
        width = features.shape[-1]
        self.low, self.high = features.min(axis=(0, 1)), features.max(axis=(0, 1))
        self.mean = features.mean(axis=1).mean(axis=0)
        self.spread = np.sqrt(((features - self.mean) ** 2).mean(axis=1).mean(axis=0)) + 1e-3
        self.inner = random.standard_normal((width, HIDDEN_UNITS), np.float32) / width**0.5
        self.bias, self.outer = np.zeros((2, HIDDEN_UNITS), np.float32)
        self.direct = np.zeros(width, np.float32)

        order = np.concatenate([random.permutation(len(hits)) for _ in range(EPOCHS)])
        batches = np.split(order, range(BATCH_LISTS, len(order), BATCH_LISTS))
        adam = Adam([self.inner, self.bias, self.outer, self.direct], len(batches))
        for batch in batches:
            pairs = zip(self._gradients(features[batch], hits[batch]), adam.parameters, strict=True)
            adam.step([gradient + WEIGHT_DECAY * values for gradient, values in pairs])

    def corrections(self, features: Floats) -> Floats:
        """One a candidate. A feature never counts for more than it did in training."""
        return self._forward((np.clip(features, self.low, self.high) - self.mean) / self.spread)[1]

    def _forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        hidden = np.maximum(inputs @ self.inner + self.bias, 0)
        return hidden, hidden @ self.outer + inputs @ self.direct

    def _gradients(self, features: Floats, hits: NDArray[np.bool_]) -> list[Floats]:
        """Of the logistic loss, given each list's share of hits, so that only order is learned."""
        inputs = (features.reshape(hits.size, -1) - self.mean) / self.spread
        hidden, corrections = self._forward(inputs)
        scores = features[..., 0] + corrections.reshape(hits.shape)
        share = hits.mean(axis=1, keepdims=True, dtype=np.float32)
        errors = sigmoid(scores - scores.mean(axis=1, keepdims=True) + logit(share)) - hits
        errors = (errors - errors.mean(axis=1, keepdims=True)).ravel() / hits.size
        active = (hidden > 0) * errors[:, None]
        inner, bias = inputs.T @ active * self.outer, active.sum(axis=0) * self.outer
        return [inner, bias, errors @ hidden, errors @ inputs]
