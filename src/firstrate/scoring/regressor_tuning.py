"""Tuning a content method on users whom its study does not evaluate."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firstrate.core.data import Data
from firstrate.errors import InputError
from firstrate.methods.method import Method
from firstrate.methods.own_metrics import load_metrics
from firstrate.scoring.fitted import Fitted
from firstrate.scoring.regressors import RegressorCells
from firstrate.scoring.tuning import defaults_of, search
from firstrate.seeds import derive_seed, name_keys
from firstrate.splits.content import described_counts, sample_items

TUNING_USERS = 50


def tune_regressor(
    data: Data,
    split: pd.DataFrame,
    name: str,
    methods: Mapping[str, Method],
    trials: int,
    metric: str,
    sizes: Sequence[int],
    items_per_user: int,
    folds: int,
    seed: int,
    **how: Any,
) -> Fitted:
    data, method = data.established(), methods[name]
    free = ~pd.Index(data.users).isin(split["user"].unique())
    able = np.flatnonzero(free & (described_counts(data) >= items_per_user))
    if not len(able):
        raise InputError(
            f"'{name}' is tuned on users who are not evaluated, and none is left with "
            f"{items_per_user} rated items. Lower `users`, or give its parameters under `params`."
        )
    drawn = able[np.argsort(name_keys(seed, "validation users", data.users[able]))[:TUNING_USERS]]
    rehearsal = sample_items(data, drawn, items_per_user, folds, seed).query("fold == 0")
    [judge] = load_metrics([metric], "predictions", methods)

    def merit(params: dict[str, Any]) -> float:
        tried = method._replace(params=method.params | params)
        cells = RegressorCells(data, name, tried, [judge], seed, **how).of(rehearsal, sizes)
        return judge.direction * float(cells[metric].mean())

    draw = derive_seed(seed, "tuning")
    return Fitted(None, search(name, method.space, trials, merit, draw, defaults_of(method)))
