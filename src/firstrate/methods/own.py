"""A user's collaborative method, made to answer alike whichever users came before."""

import random
from typing import Any

import numpy as np

from firstrate.collaborative.profile import Profile
from firstrate.methods.building import seed_globals
from firstrate.seeds import derive_seed

_CALLS = ("score", "expand", "predict_ratings")


class Repeatable:
    """Seeds the global generators, and the model's own, from the profile before each call."""

    def __init__(self, model: Any, seed: int) -> None:
        self._model, self._seed = model, seed

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._model, name)

        def call(profile: Profile, *arguments: Any) -> Any:
            self._reseed(derive_seed(self._seed, profile.items.tolist(), profile.ratings.tolist()))
            return found(profile, *arguments)

        return call if name in _CALLS else found

    def _reseed(self, seed: int) -> None:
        seed_globals(seed)
        for name, value in getattr(self._model, "__dict__", {}).items():
            if isinstance(value, np.random.Generator):
                fresh = type(value.bit_generator)(derive_seed(seed, name))
                value.bit_generator.state = fresh.state
            elif isinstance(value, np.random.RandomState | random.Random):
                value.seed(derive_seed(seed, name))
