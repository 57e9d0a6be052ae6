"""A user's own protocol: one function that says who is tested on what, and what is known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from firstrate.core.cases import context_columns
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.methods.building import load_class, seed_globals
from firstrate.methods.method import PROTOCOL_SPLIT, Method
from firstrate.ranking.holdout import cases_in_order
from firstrate.ranking.rehearsals import Rehearsals, rehearse_at_random
from firstrate.seeds import derive_seed, name_keys
from firstrate.splits.given_n import all_users

COLUMNS = ["user", "item", "rating"]


def split_by_function(
    data: Data,
    folds: int,
    users: int | Literal["all"],
    largest: int,
    relevant_rating: float | None,
    seed: int,
    methods: Mapping[str, Method],
) -> pd.DataFrame:
    """Every fold's test rows, as `user`, `fold`, `item`, `rating` and `position`."""
    everything, most = all_users(data, relevant_rating, seed), None if users == "all" else users
    by_fold = [_fold(everything, fold, folds, most, largest, methods)[1] for fold in range(folds)]
    split = pd.concat(by_fold, ignore_index=True)
    name = methods[PROTOCOL_SPLIT].title
    if any(rows.empty for rows in by_fold):
        raise InputError(
            f"the protocol {name} left a fold without a user who has over {largest} items."
        )
    if split.groupby("user")["fold"].nunique().max() > 1:
        raise InputError(f"the protocol {name} tests a user in several folds. Choose one for each.")
    return split


def training_by_function(
    data: Data,
    fold: int,
    folds: int,
    relevant_rating: float | None,
    seed: int,
    methods: Mapping[str, Method],
) -> Training:
    training, _ = _fold(all_users(data, relevant_rating, seed), fold, folds, None, 0, methods)
    return replace(training, fold=fold)


def rehearse(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    more_than: int,
    test: str,
    folds: int,
    methods: Mapping[str, Method],
) -> Rehearsals:
    """Play the function inside the training data, or Given-N if it tests nobody there."""
    has_played = False
    for fold in range(min(count, folds)):
        earlier, split = _fold(training, fold, folds, users, more_than, methods)
        if len(earlier.users) and len(split):
            has_played = True
            yield earlier, cases_in_order(earlier, split, sizes, test, max(sizes))
    if not has_played:
        yield from rehearse_at_random(training, count, users, sizes, more_than, test)


def _fold(
    everything: Training,
    fold: int,
    folds: int,
    most_users: int | None,
    more_than: int,
    methods: Mapping[str, Method],
) -> tuple[Training, pd.DataFrame]:
    """Call the user's function, check its answer, and keep the users who have enough items."""
    protocol = methods[PROTOCOL_SPLIT]
    seed_globals(derive_seed(everything.seed, "protocol"))
    answer = load_class(protocol)(replace(everything), fold, folds)
    training, rows = answer if isinstance(answer, tuple) and len(answer) == 2 else (None, None)
    if not (isinstance(training, Training) and set(COLUMNS) <= set(getattr(rows, "columns", ()))):
        raise InputError(
            f"the protocol {protocol.title} must return a Training, and a data frame with the "
            "columns user, item and rating."
        )
    assert rows is not None
    rows = rows[COLUMNS].astype({"user": str, "item": str}).drop_duplicates(["user", "item"])
    if rows["user"].isin(training.users).any():
        raise InputError(
            f"the protocol {protocol.title} tests a user whom its training data knows. Leave the "
            "tested users' rows out of it."
        )
    counts = rows["user"].value_counts()
    able = counts.index[counts > more_than]
    drawn = able[np.argsort(name_keys(everything.seed, "evaluation users", able))[:most_users]]
    rows = rows[rows["user"].isin(drawn)]
    places = pd.Index(everything.users).get_indexer(rows["user"])
    context = context_columns(everything.data, pa.array(places, mask=places < 0))
    return training, rows.assign(fold=fold, position=rows.groupby("user").cumcount(), **context)
