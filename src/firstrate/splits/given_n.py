"""The HOPE paper's split: established users show N random ratings, and the rest are the test."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from firstrate.arrays import batches
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.ranking.holdout import split_rows
from firstrate.seeds import name_keys, pair_keys


def all_users(data: Data, relevant_rating: float | None, seed: int) -> Training:
    return Training.of(data.established(), relevant_rating, seed)


def split_users(
    data: Data,
    users: int | Literal["all"],
    folds: int,
    largest: int,
    users_seed: int,
    seed: int,
    key: str = "given",
) -> pd.DataFrame:
    """Every rating of the evaluation users: `user`, `fold`, `item`, `rating`, `position`.

    At size N a user shows positions 0 to N - 1.
    """
    everyone = all_users(data, None, seed)
    counts = np.diff(everyone.rows.start)
    eligible = np.flatnonzero(counts > largest)
    _check_enough(len(eligible), users, folds, largest, int(counts.max(initial=0)), key)
    draw = np.argsort(name_keys(users_seed, "evaluation users", everyone.users[eligible]))
    drawn = eligible[draw][: None if users == "all" else users * folds]
    return split_rows(everyone, drawn, np.arange(len(drawn)) % folds, seed)


def other_users(
    data: Data,
    split: pd.DataFrame,
    fold: int,
    training_share: float,
    relevant_rating: float | None,
    seed: int,
    min_raters: int = 1,
) -> Training:
    """The others' ratings whose hash falls below the share, so a larger share only adds some."""
    everyone = all_users(data, relevant_rating, seed)
    others = ~pd.Index(everyone.users).isin(split["user"].unique())
    if not others.any():
        raise InputError(
            f"all {len(others)} users are evaluated at once, which leaves no ratings to train on. "
            "Lower `users`, or use `users: all` with `folds: 2` or more."
        )
    start, items = everyone.rows.start, everyone.rows.items
    user_keys = name_keys(seed, "training user", everyone.users)
    item_keys = name_keys(seed, "training item", everyone.items)
    kept = np.repeat(others, np.diff(start))
    for part in batches(len(items)):
        raters = np.repeat(user_keys, np.diff(start.clip(part.start, part.stop)))
        draws = pair_keys(raters, item_keys[items[part]]) >> np.uint64(11)
        kept[part] &= draws < training_share * 2.0**53
    if not kept.any():
        raise InputError(
            f"a `training_share` of {training_share:g} leaves no ratings to train on. "
            "Raise it, or lower `users`."
        )
    return replace(everyone.keeping(kept), fold=fold, min_raters=min_raters)


def _check_enough(
    eligible: int, users: int | Literal["all"], folds: int, given: int, most_ratings: int, key: str
) -> None:
    if most_ratings < 2:
        raise InputError("no user has two ratings, one to show and one to test. Add ratings.")
    if not eligible:
        raise InputError(
            f"no user has more than {given} ratings, so none is left to test after showing "
            f"{given}. Keep `{key}` at {most_ratings - 1} or less."
        )
    found = f"only {eligible} users have more than {given} ratings"
    if eligible < folds:
        fix = f"Set `folds` to {eligible} or less" + ("" if users == "all" else " and `users: all`")
        raise InputError(f"{found}, too few for {folds} folds. {fix}.")
    if users != "all" and eligible < users * folds:
        asked = f"{users}" if folds == 1 else f"{users} in each of {folds} folds"
        raise InputError(
            f"{found}, but the study asks for {asked}. "
            f"Set `users` to {eligible // folds} or less, or lower `{key}`."
        )
