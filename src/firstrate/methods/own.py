"""A user's fitted method, made to answer alike whichever users came before."""

import pickle
import random
from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from firstrate.arrays import Columns, Floats
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import Profile, Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.errors import InputError
from firstrate.methods import answers
from firstrate.methods.building import seed_globals
from firstrate.methods.interfaces import takes
from firstrate.methods.snapshot import Snapshot
from firstrate.seeds import derive_seed


class OwnModel(Recommender):
    """Every call starts from the state after `fit`, with seeds that follow from the profile.

    `expand`, `predict_ratings`, `ask` and `update` are there if the user's class has them.
    """

    KIND = "own method"
    STATE: ClassVar = {"name": "name", "seed": "_seed"}

    def __init__(self, name: str, model: Any, training: Training) -> None:
        self.name, self._seed = name, derive_seed(training.fit_seed, "call", name)
        self._restore({"object": model}, training.data.catalogue)

    def state(self) -> dict[str, Any]:
        return super().state() | {"object": self._snapshot.restored()}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        model, self.items, self.scale = state["object"], catalogue.items, catalogue.scale
        self._calls = [
            call for call in ("expand", "predict_ratings", "ask") if hasattr(model, call)
        ]
        self._calls += ["update"] if takes(model, "update", 1) else []
        self._changes_itself = False
        self._snapshot = self._snapshot_of(model)

    def _snapshot_of(self, model: Any) -> Snapshot:
        try:
            return Snapshot(model)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"method '{self.name}' cannot be stored after fit(): {error}. Keep open files, "
                "connections and locks out of its attributes."
            ) from error

    history_length = 100

    @property
    def is_live(self) -> bool:
        return "update" in self._calls

    def branch(self) -> Self:
        branch = copy(self)  # It shares the snapshot, which an update replaces and never changes.
        branch._snapshot = copy(self._snapshot)
        return branch

    def _update(self, update: Update) -> None:
        model = self._snapshot.restored()
        seed_globals(derive_seed(self._seed, "update", float(update.told[-1])))
        model.update(deepcopy(update))
        self._snapshot = self._snapshot_of(model)
        vars(self).pop("_model", None)
        if len(update.new_items):
            self.items = np.append(self.items, update.new_items)
            vars(self).pop("_index", None)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_calls", ()):
            raise AttributeError(name)
        return getattr(self, f"_{name}")

    def score_many(self, profiles: Profiles) -> Floats:
        def score(model: Any, profile: Profile) -> Floats:
            return answers.read_scores(model.score(profile), self._index)

        listed = list(profiles)
        # The first user is asked twice at the start and again at the end, to find state that lies
        # outside the object.
        probe = listed[:1] if len(listed) > 1 else []
        scores = self._answers(score, [*probe, *listed, *probe])
        if probe:
            first, second, last = scores.pop(0), scores[0], scores.pop()
            repeatable = np.array_equal(first, second, equal_nan=True)
            if repeatable and not np.array_equal(first, last, equal_nan=True):
                raise InputError(
                    f"method '{self.name}': score() gave one profile other scores after it had "
                    "seen other users. It changes something outside its object, such as a global "
                    "array or `training`. Work on a copy."
                )
        return np.array(scores)

    def _expand(self, profile: Profile, count: int) -> Profile:
        def expand(model: Any, own: Profile) -> Profile:
            answer = model.expand(own, count)
            return answers.read_expansion(answer, profile, count, self.items, self.scale)

        return self._answers(expand, [profile])[0]

    def _predict_ratings(self, profile: Profile, items: Columns) -> Floats:
        def predict(model: Any, own: Profile) -> Floats:
            answer, call = model.predict_ratings(own, items.copy()), "predict_ratings()"
            ratings = answers.read_predictions(answer, len(items), call)
            return answers.on_scale(ratings, self.scale, call, slack=1)

        return self._answers(predict, [profile])[0]

    def _ask(self, profile: Profile, count: int) -> Columns:
        def ask(model: Any, own: Profile) -> Columns:
            asked = np.concatenate([profile.items, profile.unknown])
            return answers.read_items(model.ask(own, count), asked, count, self.items, "ask()")

        return self._answers(ask, [profile])[0]

    def _answers(
        self, call: Callable[[Any, Profile], Any], profiles: Sequence[Profile]
    ) -> list[Any]:
        """Restoring is dear, so it starts only once the object is seen to change."""
        try:
            if not self._changes_itself:
                try:
                    given = [self._seeded(call, self._model, profile) for profile in profiles]
                    if self._snapshot.matches(self._model):
                        return given
                except Exception:
                    if self._snapshot.matches(self._model):
                        raise
                self._changes_itself = True
            return [self._seeded(call, self._snapshot.restored(), profile) for profile in profiles]
        except InputError as error:
            raise InputError(f"method '{self.name}': {error}") from error

    def _seeded(self, call: Callable[[Any, Profile], Any], model: Any, profile: Profile) -> Any:
        seed = derive_seed(self._seed, profile.items.tolist(), profile.ratings.tolist())
        seed_globals(seed)
        for name, value in getattr(model, "__dict__", {}).items():
            if isinstance(value, np.random.Generator):
                fresh = type(value.bit_generator)(derive_seed(seed, name))
                value.bit_generator.state = fresh.state
            elif isinstance(value, np.random.RandomState | random.Random):
                value.seed(derive_seed(seed, name))
        try:
            return call(model, profile.copy())
        except Exception as error:
            if not len(profile.items):
                error.add_note(f"Method {self.name} was given the empty profile of a visitor.")
            raise

    @cached_property
    def _model(self) -> Any:
        return self._snapshot.restored()

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.items)

    def __getstate__(self) -> dict[str, Any]:
        return {k: value for k, value in vars(self).items() if k not in ("_model", "_index")}
