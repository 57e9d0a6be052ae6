"""Lists that learn nothing from users: one that is given, and one that is drawn by chance."""

from collections.abc import Collection, Sequence
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from firstrate.arrays import Floats, Texts
from firstrate.core.profiles import Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.errors import InputError
from firstrate.ranking.lists import tie_salts
from firstrate.seeds import name_keys, pair_keys


class FixedList(Recommender):
    """Shows `items` in their order, and nothing else. Those that are new join by an update."""

    KIND = "plain list"
    STATE: ClassVar = {"scores": "scores_", "items": "items"}

    def __init__(self, items: Sequence[str | int]) -> None:
        if isinstance(items, str) or not isinstance(items, Collection) or not len(items):
            raise InputError(f"`items` is a list of item ids, such as [A1, B2], not {items!r}.")
        self.items = list(dict.fromkeys(map(str, items)))

    @property
    def is_live(self) -> bool:
        """The plain lists in model files of format 1 are bare scores, and cannot learn."""
        return hasattr(self, "items")

    def fit(self, training: Training) -> Self:
        self.scores_ = self._scores(training.items)
        return self

    def update(self, update: Update) -> None:
        if len(update.new_items):
            self.scores_ = np.append(self.scores_, self._scores(update.new_items))

    def score_many(self, profiles: Profiles) -> Floats:
        return np.tile(self.scores_, (len(profiles), 1))

    def _scores(self, ids: Texts) -> Floats:
        places = pd.Index(self.items).get_indexer(ids)
        return np.where(places >= 0, len(self.items) - places, np.nan)


class RandomList(Recommender):
    """Orders all items by chance, anew for each profile and moment."""

    KIND = "random list"
    STATE: ClassVar = {"seed": "random_state", "keys": "keys_"}

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, training: Training) -> Self:
        self.keys_ = name_keys(self.random_state, "random list", training.items)
        return self

    def update(self, update: Update) -> None:
        if len(update.new_items):
            new_keys = name_keys(self.random_state, "random list", update.new_items)
            self.keys_ = np.append(self.keys_, new_keys)

    def score_many(self, profiles: Profiles) -> Floats:
        salts = tie_salts(self.keys_, profiles.rated) + np.uint64(1)
        if profiles.moments is not None:
            salts += profiles.moments.view(np.uint64)
        return pair_keys(self.keys_, pair_keys(salts, np.uint64(0))[:, None]) / 2.0**64
