"""Any of Cornac's next-item models, as a method."""

from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from typing import Any, Self

import numpy as np
import pandas as pd
from cornac.data import SequentialDataset
from cornac.models.recommender import NextItemRecommender

from firstrate.arrays import Floats
from firstrate.collaborative.live.personal_trend import stream_of
from firstrate.collaborative.live.trend import visitors_list
from firstrate.core.profiles import Profile
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.errors import NEURAL_EXTRA, InputError

# For the parameters that a class has. The learning rate ranges around the class's own.
RANGES: dict[str, Any] = {
    "n_epochs": {"min": 3, "max": 15, "limits": [1, 60], "log": True, "costly": True},
    "embedding_dim": [32, 64, 128],
    "layers": [(32,), (64,), (128,)],
    "dropout": {"min": 0.0, "max": 0.5},
    "dropout_p_hidden": {"min": 0.0, "max": 0.5},
}
# A newcomer shows few items, and the cost grows with the longest history that a model reads.
DEFAULTS = {"max_len": 20, "batch_size": 128, "n_sample": 512}


def check(source: Any) -> None:
    if not isinstance(source, type):
        raise InputError(
            f"pass the class {type(source).__name__}, with its arguments under `params`."
        )
    if not issubclass(source, NextItemRecommender):
        raise InputError(
            f"{source.__name__} is no next-item model, and only those score a history that they "
            "have not seen. Choose one such as cornac.models.SASRec."
        )
    if "device" in signature(source).parameters and not find_spec("torch"):
        raise InputError(f"{source.__name__} needs PyTorch. {NEURAL_EXTRA}")


class Adapter(Recommender):
    """Each user's items are one session. `params` are those of the class `source`."""

    def __init__(self, source: Any, seed: int, **params: Any) -> None:
        self.source, self.seed, self.params = source, seed, params

    def search_space(self, training: Training) -> dict[str, Any]:
        accepted = signature(self.source).parameters
        space = {name: options for name, options in RANGES.items() if name in accepted}
        if "learning_rate" in accepted:
            usual = accepted["learning_rate"].default
            rates = {"min": usual / 3, "max": usual * 5, "limits": [usual / 100, usual * 30]}
            space["learning_rate"] = rates | {"log": True}
        return space

    def fit(self, training: Training) -> Self:
        self.fallback_ = visitors_list(training)
        met = stream_of(training).histories.rated
        met = met.keeping(~training.is_rare[met.items])
        met = met.keeping(met.sizes[met.owners] > 1)
        items, self.items_ = pd.factorize(met.items)
        self.columns_ = np.full(len(training.items), -1)
        self.columns_[self.items_] = np.arange(len(self.items_))
        if not len(items):
            return self
        # Cornac numbers the items as they first appear, as `factorize` does. Places serve as times.
        rows = list(zip(met.owners.tolist(), items.tolist(), range(len(items)), strict=True))
        accepted = signature(self.source).parameters
        offered = DEFAULTS | {"seed": self.seed}
        taken = {name: value for name, value in offered.items() if name in accepted}
        self.model_ = self.source(**taken | self.params)
        self._use_one_thread()
        try:
            self.model_.fit(SequentialDataset.build(rows, "SIT", seed=self.seed))
        except ModuleNotFoundError as error:
            raise InputError(f"{self.source.__name__} needs {error.name}. {NEURAL_EXTRA}") from None
        self.model_.train_set = None  # It would put every history into the model file.
        return self

    def score(self, profile: Profile) -> Floats:
        """Items that the model lacks follow in the order of the trend."""
        history = self.columns_[profile.items]
        if not (history >= 0).any():
            return self.fallback_.astype(np.float64)
        self._use_one_thread()
        found = np.ravel(self.model_.score(0, history_items=history[history >= 0].tolist()))
        scores = self.fallback_.astype(np.float64) + found.min() - 2
        scores[self.items_] = found[: len(self.items_)]
        return scores

    def _use_one_thread(self) -> None:
        """PyTorch rounds differently with each number of threads."""
        if "device" in signature(self.source).parameters:
            import_module("torch").set_num_threads(1)
