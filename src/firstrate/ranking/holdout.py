"""Holding users out of the training data, and the order in which each shows their items."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.arrays import Texts, concatenated_ranges, offsets_of
from firstrate.core.cases import Cases, Histories, context_columns
from firstrate.core.training import Training
from firstrate.seeds import Keys, derive_seed, name_keys, pair_keys

# A rehearsal holds out one in this many of the users who qualify.
REHEARSAL_PARTS = 4


def split_rows(
    source: Training, users: NDArray[np.int64], folds: NDArray[np.int64], seed: int
) -> pd.DataFrame:
    """A row for each rating of `users`, in the order of a seeded hash, with their context.

    The index says where each rating stands in `source`.
    """
    start, items, codes, levels = source.rows
    counts = np.diff(start)[users]
    entries = concatenated_ranges(start[users], counts)
    owners = np.repeat(np.arange(len(users)), counts)
    keys = showing_keys(seed, source.users[users], source.items, owners, items[entries])
    entries = entries[np.lexsort((keys, owners))]
    columns = {
        "user": pd.array(source.users[users], "str").repeat(counts),
        "fold": np.repeat(folds.astype(np.int32), counts),
        "item": pd.array(source.items, "str").take(items[entries]),
        "rating": levels[codes[entries]],
        "position": (np.arange(len(entries)) - offsets_of(counts)[owners]).astype(np.int32),
    }
    return pd.DataFrame(columns | context_columns(source.data, users[owners]), entries, copy=False)


def showing_keys(
    seed: int, user_ids: Texts, item_ids: Texts, users: NDArray[Any], items: NDArray[Any]
) -> Keys:
    """The keys in whose order users show their items, where no time decides."""
    user_keys = name_keys(seed, "shown by user", user_ids)
    return pair_keys(name_keys(seed, "shown item", item_ids)[items], user_keys[users])


def held_out(
    training: Training, count: int, users: int, largest: int
) -> Iterator[tuple[Training, pd.DataFrame]]:
    """Up to `count` disjoint groups of training users: everyone else, and the group's split."""
    counts = np.diff(training.rows.start)
    able = np.flatnonzero(counts > largest)
    able = able[np.argsort(name_keys(training.seed, "validation users", training.users[able]))]
    size = min(len(able) // REHEARSAL_PARTS, users)
    for part in range(min(count, len(able) // size) if size else 0):
        group, others = able[part * size : (part + 1) * size], np.ones(len(counts), bool)
        others[group] = False
        split = split_rows(training, group, np.full(size, part), derive_seed(training.seed, part))
        yield training.keeping(np.repeat(others, counts)), split


def cases_in_order(
    training: Training, split: pd.DataFrame, sizes: Sequence[int], test: str, largest: int
) -> Cases:
    """At size N, each user of a split shows their first N positions."""
    histories = Histories(training, split)
    roles = [histories.in_order(size, largest if test == "fixed" else size) for size in sizes]
    return histories.cases(sizes, roles)
