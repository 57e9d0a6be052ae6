"""Every rating or event of a data set, in compact arrays."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import (
    AnyFloats,
    Floats,
    Floats32,
    Integers,
    Integers32,
    Mask,
    Times,
    batches,
    occurrences,
    offsets_of,
    starts_of_runs,
)

SORTED_AT_ONCE = 1 << 19


class Rows(NamedTuple):
    """Each user's ratings, sorted by item. User `u` holds `start[u]:start[u + 1]`."""

    start: Integers
    items: NDArray[np.uint32]
    codes: NDArray[np.unsignedinteger]
    levels: Floats
    """The distinct ratings. A code is a position here, which one byte usually holds."""

    def users(self) -> Integers32:
        """The user of each rating."""
        return np.repeat(np.arange(len(self.start) - 1, dtype=np.int32), np.diff(self.start))


@dataclass(frozen=True, eq=False)
class Log:
    """Rows of user, item, value and time, sorted in the order user, item, time.

    A user may have several rows for one item. Such a user and item are a *pair*.
    """

    rows: Rows
    times: Times | None
    """NaN where a row's time is not known."""

    @classmethod
    def of_rows(
        cls,
        owners: NDArray[Any],
        items: NDArray[Any],
        values: AnyFloats,
        times: Times | None,
        users: int,
    ) -> tuple["Log", Integers]:
        """The log of some unsorted rows, and where each of its rows stood among them."""
        order = log_order(owners, items, times)
        start = offsets_of(np.bincount(owners, minlength=users))
        rows = Rows(
            start, items[order].astype(np.uint32), *encode(values[order].astype(np.float32))
        )
        return cls(rows, None if times is None else times[order]), order

    def __len__(self) -> int:
        return len(self.rows.items)

    def starts_of_pairs(self) -> Mask:
        """Whether each row is the first of its pair."""
        is_first = starts_of_runs(self.rows.items)
        is_first[self.rows.start[:-1][np.diff(self.rows.start) > 0]] = True
        return is_first

    def keeping(self, kept: Mask) -> "Log":
        """The log of some rows. Nothing tells of the others, not even a value only they had."""
        start, items, codes, levels = self.rows
        counts = np.zeros(len(start) - 1, np.int64)
        for part in batches(len(self)):
            kept_so_far = offsets_of(kept[part])
            counts += np.diff(kept_so_far[start.clip(part.start, part.stop) - part.start])
        codes = codes[kept]
        is_used = occurrences(codes, len(levels)) > 0
        if not is_used.all():
            codes, levels = (np.cumsum(is_used) - 1).astype(codes.dtype)[codes], levels[is_used]
        rows = Rows(offsets_of(counts), items[kept], codes, levels)
        return Log(rows, None if self.times is None else self.times[kept])

    def merged(self, is_events: bool) -> "Log":
        """One row for each pair, with its first time and with the value that stands in the end."""
        is_first = self.starts_of_pairs()
        if is_first.all():
            return self
        final_values = self.standing_values(is_events)[np.roll(is_first, -1)]
        firsts = self.keeping(is_first)
        codes, levels = encode(final_values)
        return Log(firsts.rows._replace(codes=codes, levels=levels), firsts.times)

    def standing_values(self, is_events: bool) -> Floats32:
        """The value of each row's pair, once that row has come."""
        is_first = self.starts_of_pairs()
        if is_first.all():
            return self.rows.levels.astype(np.float32)[self.rows.codes]
        from firstrate.core.repeats import standing_values  # Data without repeats needs no numba.

        times = np.zeros(len(self)) if self.times is None else self.times
        return standing_values(is_first, self.rows.codes, self.rows.levels, times, is_events)


def log_order(users: NDArray[Any], items: NDArray[Any], times: Times | None) -> Integers:
    """The order in which a log holds these rows. Rows that are alike in all three keep theirs.

    >>> log_order(np.array([1, 0, 0]), np.array([7, 7, 7]), np.array([1.0, np.nan, 2.0]))
    array([2, 1, 0])
    """
    # Sorting a block of users at a time keeps the time linear and the memory small.
    block_of_user = np.cumsum(occurrences(users, users.max(initial=0) + 1)) // SORTED_AT_ONCE
    blocks = block_of_user.astype(np.uint16)[users]
    order = np.argsort(blocks, kind="stable")
    for block in np.split(order, np.cumsum(occurrences(blocks, block_of_user[-1] + 1))[:-1]):
        pairs = users[block].astype(np.int64) << 32 | items[block]
        by_pair = np.argsort(pairs)
        block[:], pairs = block[by_pair], pairs[by_pair]
        is_first = starts_of_runs(pairs)
        is_repeated = ~(is_first & np.roll(is_first, -1))
        rows = block[is_repeated]
        keys = [rows] if times is None else [rows, times[rows]]
        block[is_repeated] = rows[np.lexsort([*keys, pairs[is_repeated]])]
    return order


def encode(values: NDArray[Any]) -> tuple[NDArray[np.unsignedinteger], Floats]:
    """The `codes` and `levels` of some values."""
    found = (np.unique(values[part]) for part in batches(len(values)))
    distinct = np.unique(np.concatenate([values[:0], *found]))
    codes: NDArray[Any] = np.empty(len(values), np.uint8 if len(distinct) <= 256 else np.uint32)
    for part in batches(len(values)):
        codes[part] = np.searchsorted(distinct, values[part])
    levels = as_written(distinct) if values.dtype == np.float32 else distinct.astype(np.float64)
    return codes, levels


def as_written(values: AnyFloats) -> Floats:
    """Ratings that were held in 32 bits, in 64, so that 4.1 is 4.1 again and not 4.0999999."""
    return values.astype(np.float64).round(5)
