"""The hypercube paper's split: each user's sampled items, cut into test sets and pools."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.core.catalogue import has_attributes
from firstrate.core.data import Data
from firstrate.core.log import as_written
from firstrate.errors import InputError
from firstrate.seeds import generator, name_keys


def split_items(
    data: Data,
    users: int | Literal["all"],
    items_per_user: int,
    folds: int,
    users_seed: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each user, fold and sampled item.

    `role` is `test` or `train`. The training set of size ℓ is the rows with `position` below ℓ.
    """
    data = data.established()
    drawn = _draw_users(data, described_counts(data), users, items_per_user, users_seed)
    return sample_items(data, drawn, items_per_user, folds, seed)


def described_counts(data: Data) -> NDArray[np.int64]:
    """How many items with attributes each user has rated."""
    described = has_attributes(data.attributes.matrix)
    if not described.any():
        raise InputError(
            "the content protocol needs item attributes, and no item of this data set has any. "
            "Give it an `items` file, or check its `attributes` settings."
        )
    return np.bincount(data.ratings.user[described[data.ratings.item]], minlength=len(data.users))


def sample_items(
    data: Data, users: NDArray[np.int64], items_per_user: int, folds: int, seed: int
) -> pd.DataFrame:
    ratings, attributes = data.ratings, data.attributes.matrix
    starts = np.searchsorted(ratings.user, np.arange(len(data.users) + 1, dtype=np.int32))
    described = has_attributes(attributes)
    tables = []
    for user in users:
        name, rated = data.users[user], ratings.item[starts[user] : starts[user + 1]]
        rows = starts[user] + np.flatnonzero(described[rated])
        rows = generator(seed, "items", name).permutation(rows)[:items_per_user]
        width = np.full(len(rows), attributes[ratings.item[rows]].any(axis=0).sum())
        for fold, test in enumerate(np.array_split(rows, folds)):
            pool = generator(seed, "pool", name, fold).permutation(np.setdiff1d(rows, test))
            position = np.r_[np.arange(len(pool)), np.full(len(test), -1)]
            tables.append([np.r_[pool, test], np.full(len(rows), fold), position, width])
    row, fold_of, position, width = np.concatenate(tables, axis=1)
    return pd.DataFrame(
        {
            "user": data.users[ratings.user[row]],
            "fold": fold_of,
            "role": np.where(position < 0, "test", "train"),
            "position": pd.arrays.IntegerArray(position, mask=position < 0),
            "item": data.items[ratings.item[row]],
            "rating": as_written(ratings.value[row]),
            "attributes": width,
        }
    )


def _draw_users(
    data: Data,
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
    order = np.argsort(name_keys(seed, "content users", data.users[eligible]))
    return np.sort(eligible[order[:wanted]])
