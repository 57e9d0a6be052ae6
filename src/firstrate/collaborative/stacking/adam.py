"""The Adam optimiser (Kingma and Ba, 2015), with a learning rate that falls to 0."""

import numpy as np

from firstrate.collaborative.stacking.residuals import Floats

LEARNING_RATE = 0.01


class Adam:
    """Updates `parameters` in place, over `steps` steps."""

    def __init__(self, parameters: list[Floats], steps: int) -> None:
        self.parameters, self.steps, self.taken = parameters, steps, 0
        self.moments = [np.zeros((2, *values.shape), np.float32) for values in parameters]

    def step(self, gradients: list[Floats]) -> None:
        rate = LEARNING_RATE * (1 - self.taken / self.steps)
        self.taken += 1
        rate *= (1 - 0.99**self.taken) ** 0.5 / (1 - 0.9**self.taken)
        for at, gradient in enumerate(gradients):
            mean, square = self.moments[at]
            mean += 0.1 * (gradient - mean)
            # The constant also keeps idle units from decaying into slow subnormal numbers.
            square += 0.01 * (gradient**2 + 1e-18 - square)
            self.parameters[at] -= rate * mean / np.sqrt(square)
