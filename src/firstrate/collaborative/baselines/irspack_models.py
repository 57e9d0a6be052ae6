"""Any of irspack's models, as a method."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
from irspack import BaseRecommenderWithEarlyStopping, BaseSimilarityRecommender
from irspack.optimization import parameter_range as ranges
from irspack.recommenders import BaseRecommender
from scipy.sparse import csr_array, csr_matrix

from firstrate.arrays import Floats32
from firstrate.collaborative.baselines.feedback import FeedbackModel, checked_input
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.running_step import lent_cores


def check(source: Any) -> None:
    if not isinstance(source, type):
        raise InputError(
            f"an irspack model holds its own data. Pass the class {type(source).__name__}, with "
            "its arguments under `params`."
        )
    if source.get_score_cold_user is BaseRecommender.get_score_cold_user:  # type: ignore[attr-defined]
        raise InputError(
            f"{source.__name__} scores only the users whom it was trained on, and every study "
            "judges new users. Choose a model that has get_score_cold_user."
        )


class Adapter(FeedbackModel):
    """`params` are those of the class `source`."""

    def __init__(self, source: Any, seed: int, input: str = "graded", **params: Any) -> None:
        self.source, self.seed, self.params = source, seed, params
        self.input = checked_input(input)

    def search_space(self, training: Training) -> dict[str, Any]:
        own = {
            tuned.name: _options(tuned) for tuned in getattr(self.source, "default_tune_range", [])
        }
        return super().search_space(training) | own

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        offered = {"n_threads": lent_cores(), "random_seed": self.seed % 2**31}
        # Only these are known to give the same numbers on any number of threads.
        if not self.source.__module__.endswith((".ials", ".knn", ".p3", ".rp3")):
            offered["n_threads"] = 1
        taken = {
            name: options
            for name, options in offered.items()
            if name in signature(self.source).parameters
        }
        self.model_ = self.source(csr_matrix(matrix), **taken | self.params)
        if isinstance(self.model_, BaseRecommenderWithEarlyStopping):
            # Its own loop would print a progress bar.
            self.model_.start_learning()
            for _ in range(self.model_.train_epochs):
                self.model_.run_epoch()
        else:
            self.model_.learn()

    def _predict(self, inputs: csr_array) -> Floats32:
        score: Callable[[Any], Any] = self.model_.get_score_cold_user
        if isinstance(self.model_, BaseSimilarityRecommender):
            return np.asarray(score(csr_matrix(inputs)), np.float32)
        # The others' scores for one user vary with the rest of the batch.
        return np.vstack([score(row) for row in csr_matrix(inputs, dtype=float)], dtype=np.float32)


def _options(given: Any) -> Any:
    if isinstance(given, ranges.CategoricalRange):
        return list(given.choices)
    whole = isinstance(given, ranges.UniformIntegerRange | ranges.LogUniformIntegerRange)
    number = int if whole else float
    log = isinstance(given, ranges.LogUniformFloatRange | ranges.LogUniformIntegerRange)
    return {"min": number(given.low), "max": number(given.high), "log": log}
