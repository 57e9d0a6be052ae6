"""One rating for each user and item: the latest, or else the mean."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.datasets.collect import Collected, Keys, checked
from firstrate.datasets.source import Source
from firstrate.datasets.times import read_times


class Merged(NamedTuple):
    positions: NDArray[np.intp]
    """Where the pairs that had differing ratings are among the keys."""
    levels: NDArray[np.float64]
    """Their levels, which replace those in the keys and may be fractions."""
    changes: dict[str, int]


def merge_duplicates(ratings: Collected, source: Source, date_format: str | None) -> Merged:
    """Sort the keys, and leave one for each pair of user and item."""
    ratings.keys.sort()
    keys, bits = ratings.keys, ratings.level_bits
    repeats = np.zeros(len(keys), bool)
    for start, chunk in ratings.chunks():
        later = keys[start + 1 : start + 1 + len(chunk)]
        repeats[start + 1 : start + 1 + len(later)] = (later ^ chunk[: len(later)]) < 1 << bits
    if not repeats.any():
        return Merged(np.empty(0, np.intp), np.empty(0), {})
    at = np.flatnonzero(repeats)
    disputed = np.unique(keys[at[keys[at] != keys[at - 1]]] >> bits)
    first = np.searchsorted(keys, disputed << bits)
    sizes = np.searchsorted(keys, (disputed + 1) << bits) - first
    group = np.repeat(np.arange(len(disputed)), sizes)
    rows = np.arange(len(group)) + (first - (np.cumsum(sizes) - sizes))[group]
    levels = ratings.level_of(keys[rows])
    if len(disputed) and source.has_times:
        group, levels = _latest(ratings, source, disputed, date_format)
    ratings.keys = keys[~repeats]
    # Levels are integers, so their sum does not depend on the order.
    means = np.bincount(group, levels) / np.bincount(group)
    changes = {
        "repeated the same rating of the same item": len(at) - len(rows) + len(disputed),
        "replaced by the user's later rating of the same item": len(rows) - len(group),
        "averaged with the user's other rating of the same item, as no time tells which is later": (
            len(group) - len(disputed)
        ),
    }
    return Merged(np.searchsorted(ratings.keys, disputed << bits), means, changes)


def _latest(
    ratings: Collected, source: Source, disputed: Keys, date_format: str | None
) -> tuple[Keys, Keys]:
    """The group and level of each rating that no other is known to follow.

    Times are read only now, in a second pass, since most data never needs them.
    """
    groups, levels, times = [], [], []
    keys = disputed << ratings.level_bits
    users, items = (np.unique(part(keys)) for part in (ratings.user_of, ratings.item_of))
    user_ids, item_ids = ratings.users.take(users), ratings.items.take(items)
    for batch in source.ratings(True):
        rated, level, _ = checked(batch, ratings.scale)
        user, item = rated.columns[0].rows_in(user_ids), rated.columns[1].rows_in(item_ids)
        rows = np.flatnonzero((user >= 0) & (item >= 0))
        pairs = ratings.pair(users[user[rows]], items[item[rows]])
        group = np.searchsorted(disputed, pairs).clip(max=len(disputed) - 1)
        found = disputed[group] == pairs
        groups.append(group[found])
        levels.append(level[rows[found]])
        times.append(read_times(rated.take(rows[found]), 3, date_format))
    group, time = np.concatenate(groups), np.concatenate(times)
    last = np.full(len(disputed), -np.inf)
    with np.errstate(invalid="ignore"):
        np.maximum.at(last, group, time)  # One missing time (NaN) leaves the pair's order open.
    standing = ~(time < last[group])
    return group[standing], np.concatenate(levels)[standing].astype(np.int64)
