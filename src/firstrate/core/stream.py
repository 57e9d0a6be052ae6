"""The rows of a log from some moment on, cut into updates for a method that keeps learning."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import (
    Columns,
    Integers,
    Mask,
    Times,
    batches,
    occurrences,
    offsets_of,
)
from firstrate.core.data import Data
from firstrate.core.log import Log
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.time_order import in_time_order, time_of_nth_user
from firstrate.core.update import Update
from firstrate.jit import kernel
from firstrate.seeds import name_keys, pair_keys

ROWS_AN_UPDATE = 1 << 16
_NO_USERS = np.empty(0, np.int64)
_NO_HISTORIES = Profiles.of([])


class _Rows(NamedTuple):
    """The stream's rows in the order of `told`, and their users' items in the order of meeting."""

    told: Times
    """A row's time or, if its item was not known by then, when the item became so."""
    columns: dict[str, np.ndarray]
    """The arrays of an `Update` that have one entry for each row."""
    users: NDArray[np.int32]
    places: Integers
    """Where in `met` the items end that the row's user had met before it."""
    met: Profiles


class Stream:
    """The rows of `data` from `since` until before `until`, for a model of `width` items.

    `columns` has the model's column for each item of the data, or -1. An item that it lacks becomes
    known once `min_item_ratings` users have met it. It then takes the next column, and its rows so
    far are told. So a stream gives the same columns and rows however it is cut into updates.
    """

    def __init__(
        self,
        data: Data,
        columns: Columns,
        width: int,
        relevant: float,
        since: float = -np.inf,
        until: float = np.inf,
    ) -> None:
        self._data, self.width, self._relevant = data, width, relevant
        self._since, self._until = since, until
        self.known_from = np.full(len(columns), -np.inf)
        """For each item of the data, the time after which the model knows it."""
        lacking = np.flatnonzero(columns < 0)
        if len(lacking):
            self.known_from[lacking] = self._becoming_known()[lacking]
        self.further = lacking[np.argsort(self.known_from[lacking], kind="stable")]
        """The data's items that the model lacks, in the order of the columns that they take."""
        self.columns = columns.copy()
        self.columns[self.further] = width + np.arange(len(self.further))
        self._new_from = self.known_from[self.further]
        self.final_width = width + int(np.searchsorted(self._new_from, until))

    @classmethod
    def of_all(cls, data: Data, relevant: float) -> "Stream":
        """All of a data set, for a method whose fit is a long update. Unknown times come first."""
        return cls(data, np.arange(len(data.items)), len(data.items), relevant)

    def __len__(self) -> int:
        return len(self._rows.told)

    @property
    def nbytes(self) -> int:
        return 80 * len(self)

    @property
    def histories(self) -> Profiles:
        """A profile for each user of the data, with their items in the order of meeting."""
        return self._rows.met

    def rows_before(self, moments: Times) -> Integers:
        return np.searchsorted(self._rows.told, moments)

    def updates(
        self, history_length: int, first: int = 0, end: int | None = None
    ) -> Iterator[Update]:
        """The rows `first:end` in parts of a bounded size. Rows of one time stay in one part."""
        told, end = self._rows.told, len(self) if end is None else end
        while first < end:
            last = min(first + ROWS_AN_UPDATE, end)
            if last < end:
                last = int(np.searchsorted(told, told[last - 1], "right"))
            yield self._update(first, last, history_length)
            first = last

    def _update(self, first: int, end: int, history_length: int) -> Update:
        rows, own = self._rows, slice(first, end)
        known_before = self._new_from.searchsorted(rows.told[first])
        known_now = self._new_from.searchsorted(rows.told[end - 1], "right")
        new = self.further[known_before:known_now]
        users, places, histories = _NO_USERS, _NO_USERS, _NO_HISTORIES
        if history_length:
            users, places, histories = self._histories(own, history_length)
        return Update(
            self.width + int(known_now),
            self._data.items[new],
            self._data.titles[new],
            told=rows.told[own],
            **{name: column[own] for name, column in rows.columns.items()},
            users=users,
            places=places,
            histories=histories,
        )

    def _histories(self, own: slice, length: int) -> tuple[Integers, Integers, Profiles]:
        rows, met = self._rows, self._rows.met
        owners, users, places, start, entries = _latest_entries(
            rows.users[own],
            rows.places[own],
            rows.columns["is_first"][own],
            met.rated.start,
            length,
        )
        assert met.times is not None
        histories = Profiles(
            ItemSets(start, met.rated.items[entries]),
            met.ratings[entries],
            ItemSets.empty(len(owners)),
            met.times[entries],
            met.context and met.context.take(owners),
        )
        return users, places, histories

    def _becoming_known(self) -> Times:
        """A log that is handed to a served model may have earlier rows of an item that it lacks."""
        data, log = self._data, self._data.log
        assert log.times is not None
        times = time_of_nth_user(log, data.min_item_ratings, len(data.items))
        is_early = times < self._since
        if is_early.any():
            later = is_early[log.rows.items] & (log.times >= self._since)
            times[is_early] = np.inf
            np.minimum.at(times, log.rows.items[later], log.times[later])
        return times

    @cached_property
    def _rows(self) -> _Rows:
        log = self._log_of_active_users()
        start, items, codes, levels = log.rows
        times = _known_times(log)
        told, is_first = np.maximum(times, self.known_from[items]), log.starts_of_pairs()
        is_liked = log.standing_values(self._data.is_events) >= np.float32(self._relevant)
        likes = is_liked.astype(np.int8) - (np.roll(is_liked, 1) & ~is_first)
        first_times = times[is_first][np.cumsum(is_first) - 1]

        # A seeded order among equal times, which needs no user's id and differs between baskets.
        used = np.flatnonzero(occurrences(items, len(self.columns)))
        keys = np.zeros(len(self.columns), np.uint64)
        keys[used] = name_keys(0, "order of events", self._data.items[used])
        order = in_time_order(start, told, pair_keys(keys[items], told.view(np.uint64)))
        meetings, places = order[is_first[order]], offsets_of(is_first[order])
        met = Profiles(
            ItemSets(places[start], self.columns[items[meetings]]),
            levels[codes[meetings]],
            ItemSets.empty(len(start) - 1),
            times[meetings],
            self._data.context,
        )

        new = np.flatnonzero((told >= self._since)[order])
        new = new[np.argsort(told[order[new]], kind="stable")]
        rows = order[new]
        columns = {
            "items": self.columns[items[rows]],
            "ratings": levels[codes[rows]],
            "times": times[rows],
            "is_first": is_first[rows],
            "likes": likes[rows],
            "first_times": first_times[rows],
        }
        return _Rows(told[rows], columns, log.rows.users()[rows], places[new], met)

    def _log_of_active_users(self) -> Log:
        """The rows that are told before the end, of the users who have one since the start."""
        log = self._data.log
        if log.times is None or (self._since, self._until) == (-np.inf, np.inf):
            return log
        is_due, is_new = np.empty(len(log), bool), np.empty(len(log), bool)
        for part in batches(len(log)):
            told = np.maximum(log.times[part], self.known_from[log.rows.items[part]])
            is_due[part], is_new[part] = told < self._until, told >= self._since
        counts = np.diff(log.rows.start)
        is_active = np.logical_or.reduceat(is_due & is_new, log.rows.start[:-1][counts > 0])
        return log.keeping(is_due & np.repeat(is_active, counts[counts > 0]))


def _known_times(log: Log) -> Times:
    if log.times is None:
        return np.zeros(len(log))
    is_unknown = np.isnan(log.times)
    return np.where(is_unknown, np.nanmin(log.times), log.times) if is_unknown.any() else log.times


@kernel(nogil=True)
def _latest_entries(
    owners: NDArray[np.int32], places: Integers, is_first: Mask, start: Integers, length: int
) -> tuple[Integers, Integers, Integers, Integers, Integers]:
    """The distinct owners of some rows, and each row's user and place among them.

    Then their histories: where each starts, and their entries among those of everyone's.
    """
    numbers, users = {np.int32(-1): -1}, np.empty(len(owners), np.int64)
    distinct = np.empty(len(owners), np.int64)
    firsts, ends = np.empty_like(distinct), np.empty_like(distinct)
    for row, owner in enumerate(owners):
        if owner not in numbers:
            user = numbers[owner] = len(numbers) - 1
            distinct[user], firsts[user] = owner, max(start[owner], places[row] - length)
        users[row] = numbers[owner]
        ends[users[row]] = places[row] + is_first[row]
    count = len(numbers) - 1
    offsets = np.zeros(count + 1, np.int64)
    for user in range(count):
        offsets[user + 1] = offsets[user] + ends[user] - firsts[user]
    entries, own_places = np.empty(offsets[-1], np.int64), np.empty(len(owners), np.int64)
    for user in range(count):
        for entry in range(firsts[user], ends[user]):
            entries[offsets[user] + entry - firsts[user]] = entry
    for row in range(len(users)):
        own_places[row] = places[row] - firsts[users[row]]
    return distinct[:count], users, own_places, offsets, entries
