"""Who is evaluated under the Given-N protocol, and which of their ratings they show."""

from typing import Literal

import numpy as np
import pandas as pd

from firstrate.datasets.data import as_written
from firstrate.datasets.store import Prepared
from firstrate.errors import InputError
from firstrate.seeds import name_keys, pair_keys


def split_users(
    prepared: Prepared, users: int | Literal["all"], folds: int, largest_given: int, seed: int
) -> pd.DataFrame:
    """Every rating of the evaluation users: `user`, `fold`, `item`, `rating`, `position`.

    At size N a user shows positions 0 to N - 1, and the rest are their test set.
    """
    ratings = prepared.ratings()
    start = np.searchsorted(ratings.user, np.arange(len(prepared.users) + 1, dtype=np.int32))
    counts = np.diff(start)
    eligible = np.flatnonzero(counts > largest_given)
    _check_enough(len(eligible), users, folds, largest_given, int(counts.max(initial=0)))

    draw = np.argsort(name_keys(seed, "evaluation users", prepared.users[eligible]))
    drawn = eligible[draw][: None if users == "all" else users * folds]
    user_keys = name_keys(seed, "shown by user", prepared.users[drawn])
    item_keys = name_keys(seed, "shown item", prepared.items)
    shuffled = [
        start[user] + np.argsort(pair_keys(item_keys[ratings.item[start[user] : end]], key))
        for user, end, key in zip(drawn, start[drawn + 1], user_keys, strict=True)
    ]
    rows = np.concatenate(shuffled)
    return pd.DataFrame(
        {
            "user": pd.array(prepared.users, "str").take(ratings.user[rows]),
            "fold": np.repeat(np.arange(len(drawn), dtype=np.int32) % folds, counts[drawn]),
            "item": pd.array(prepared.items, "str").take(ratings.item[rows]),
            "rating": as_written(ratings.value[rows]),
            "position": np.concatenate([np.arange(n, dtype=np.int32) for n in counts[drawn]]),
        },
        copy=False,
    )


def _check_enough(
    eligible: int, users: int | Literal["all"], folds: int, given: int, most_ratings: int
) -> None:
    if most_ratings < 2:
        raise InputError("no user has two ratings, one to show and one to test. Add ratings.")
    if not eligible:
        raise InputError(
            f"no user has more than {given} ratings, so none is left to test after showing "
            f"{given}. Keep `given` at {most_ratings - 1} or less."
        )
    found = f"only {eligible} users have more than {given} ratings"
    if eligible < folds:
        fix = f"Set `folds` to {eligible} or less" + ("" if users == "all" else " and `users: all`")
        raise InputError(f"{found}, too few for {folds} folds. {fix}.")
    if users != "all" and eligible < users * folds:
        asked = f"{users}" if folds == 1 else f"{users} in each of {folds} folds"
        raise InputError(
            f"{found}, but the study asks for {asked}. "
            f"Set `users` to {eligible // folds} or less, or lower `given`."
        )
