"""Holding users out of the training data, and the order in which each shows their items."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.core.cases import Cases, Histories
from firstrate.core.training import Training
from firstrate.seeds import derive_seed, name_keys, pair_keys

# A rehearsal holds out one in this many of the users who qualify.
REHEARSAL_PARTS = 4


def split_rows(
    source: Training,
    users: NDArray[np.int64],
    folds: NDArray[np.int64],
    seed: int,
    in_time_order: bool = False,
) -> pd.DataFrame:
    """A row for each rating of `users`, in the order of a seeded hash, or of time and then that.

    The index says where each rating stands in `source`.
    """
    start, items, codes, levels = source.rows
    counts = np.diff(start)[users]
    user_keys = name_keys(seed, "shown by user", source.users[users])
    item_keys = name_keys(seed, "shown item", source.items)
    times = source.times if in_time_order else None
    entries = np.empty(counts.sum(), np.int64)
    offsets = np.cumsum(counts) - counts
    for first, count, key, at in zip(start[users], counts, user_keys, offsets, strict=True):
        own = slice(first, first + count)
        keys = pair_keys(item_keys[items[own]], key)
        order = np.argsort(keys) if times is None else np.lexsort((keys, times[own]))
        entries[at : at + count] = first + order
    columns = {
        "user": pd.array(source.users[users], "str").repeat(counts),
        "fold": np.repeat(folds.astype(np.int32), counts),
        "item": pd.array(source.items, "str").take(items[entries]),
        "rating": levels[codes[entries]],
        "position": (np.arange(len(entries)) - np.repeat(offsets, counts)).astype(np.int32),
    }
    timed = {} if times is None else {"time": times[entries]}
    return pd.DataFrame(columns | timed, entries, copy=False)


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
) -> dict[int, Cases]:
    """At size N, each user of a split shows their first N positions."""
    histories = Histories(training, split)
    return {size: histories.after(size, largest if test == "fixed" else size) for size in sizes}
