"""Who is evaluated under the content protocol, and on which items."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.datasets.data import as_written
from firstrate.datasets.store import Prepared
from firstrate.errors import InputError
from firstrate.seeds import generator, name_keys


def split_items(
    prepared: Prepared,
    described: NDArray[np.bool_],
    users: int | Literal["all"],
    items_per_user: int,
    folds: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each user, fold and sampled item.

    `role` is `test` or `train`. The training set of size ℓ is the rows with `position` below ℓ.
    """
    if not described.any():
        raise InputError(
            "the content protocol needs item attributes, and no item of this data set has any. "
            "Give it an `items` file, or check its `attributes` settings."
        )
    ratings = prepared.ratings()
    starts = np.searchsorted(ratings.user, np.arange(len(prepared.users) + 1, dtype=np.int32))
    usable = described[ratings.item]
    counts = np.bincount(ratings.user[usable], minlength=len(prepared.users))
    tables = []
    for user in _draw_users(prepared, counts, users, items_per_user, seed):
        name = prepared.users[user]
        rows = starts[user] + np.flatnonzero(usable[starts[user] : starts[user + 1]])
        rows = generator(seed, "items", name).permutation(rows)[:items_per_user]
        for fold, test in enumerate(np.array_split(rows, folds)):
            pool = generator(seed, "pool", name, fold).permutation(np.setdiff1d(rows, test))
            position = np.r_[np.arange(len(pool)), np.full(len(test), -1)]
            tables.append([np.r_[pool, test], np.full(len(rows), fold), position])
    row, fold_of, position = np.concatenate(tables, axis=1)
    return pd.DataFrame(
        {
            "user": prepared.users[ratings.user[row]],
            "fold": fold_of,
            "role": np.where(position < 0, "test", "train"),
            "position": pd.arrays.IntegerArray(position, mask=position < 0),
            "item": prepared.items[ratings.item[row]],
            "rating": as_written(ratings.value[row]),
        }
    )


def _draw_users(
    prepared: Prepared,
    counts: NDArray[np.int64],
    users: int | Literal["all"],
    items_per_user: int,
    seed: int,
) -> NDArray[np.int64]:
    eligible = np.flatnonzero(counts >= items_per_user)
    wanted = max(len(eligible), 1) if users == "all" else users
    if len(eligible) < wanted:
        fixes = [f"users: {len(eligible)}"] if len(eligible) else []
        if wanted <= len(counts) and (most := np.sort(counts)[-wanted]) >= 2:
            fixes.append(f"items_per_user: {most}")
        raise InputError(
            f"the study asks for {users} users, but {len(eligible)} have {items_per_user} or more "
            f"rated items with attributes. Set {' or '.join(fixes) or 'both numbers lower'}."
        )
    order = np.argsort(name_keys(seed, "content users", prepared.users[eligible]))
    return np.sort(eligible[order[:wanted]])
