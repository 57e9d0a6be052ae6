"""The lists of a replay: when each is made, what its user shows by then, and what is relevant."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firstrate.arrays import (
    Floats,
    Integers,
    Times,
    concatenated_ranges,
    offsets_of,
    starts_of_runs,
)
from firstrate.config.durations import seconds_in
from firstrate.core.cases import Cases, Replay
from firstrate.core.data import Data
from firstrate.core.log import as_written
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.stream import Stream
from firstrate.core.time_order import in_time_order, time_of_nth_user
from firstrate.core.training import Training
from firstrate.ranking.holdout import showing_keys


class Timelines:
    """Some users' items in the order of meeting, each with all that they did with it later.

    `users` are rows of the data, in their order. An *entry* is one user's item.
    """

    def __init__(self, data: Data, users: Integers, relevant: float, seed: int) -> None:
        is_chosen = np.zeros(len(data.user_table), bool)
        is_chosen[users] = True
        log = data.log.keeping(np.repeat(is_chosen, np.diff(data.log.rows.start)))
        assert log.times is not None
        self._row_times, self._values = log.times, as_written(log.standing_values(data.is_events))
        is_first = log.starts_of_pairs()
        first_rows = np.flatnonzero(is_first)
        last_rows = np.append(first_rows[1:], len(log)) - 1

        self.ids = data.user_table["user"].take(users).to_numpy()
        self.start = np.searchsorted(first_rows, np.append(log.rows.start[users], len(log)))
        owners = np.repeat(np.arange(len(users)), np.diff(self.start))
        items, times = log.rows.items[first_rows], log.times[first_rows]
        order = in_time_order(
            self.start, times, showing_keys(seed, self.ids, data.items, owners, items)
        )
        self.items, self.times = items[order].astype(np.int64), times[order]
        self._first_rows, self._last_rows = first_rows[order], last_rows[order]

        # A like dates from the time since which it has stood.
        is_liked = self._values >= relevant
        ends_time = np.roll(is_first | starts_of_runs(log.times), -1)
        is_restart = is_first | np.roll(ends_time & ~is_liked, 1)
        since = np.flatnonzero(is_restart)[np.cumsum(is_restart)[self._last_rows] - 1]
        self.like_times = np.where(is_liked[self._last_rows], log.times[since], np.nan)

    def reaching(self, size: int) -> tuple[Integers, Times]:
        """The users who come to this many items, and when. For 0, that is their arrival."""
        users = np.flatnonzero(np.diff(self.start) >= size)
        return users, self.times[self.start[users] + max(size - 1, 0)]

    def shown_counts(self, users: Integers, sizes: Integers, same_time: str) -> Integers:
        """How many items each of some users shows at a size that they reach."""
        if same_time == "split":
            return sizes
        is_start = starts_of_runs(self.times)
        is_start[self.start[:-1]] = True
        ends = np.append(np.flatnonzero(is_start), len(is_start))
        last = self.start[users] + sizes - 1
        return np.where(
            sizes > 0, ends[np.searchsorted(ends, last, "right")] - self.start[users], 0
        )

    def ratings_at(self, entries: Integers, moments: Times) -> Floats:
        """The values that entries had at some moments, by a binary search among their rows."""
        low, high = self._first_rows[entries], self._last_rows[entries]
        while len(open_ := np.flatnonzero(low < high)):
            middle = (low[open_] + high[open_] + 1) // 2
            has_come = self._row_times[middle] <= moments[open_]
            low[open_[has_come]], high[open_[~has_come]] = middle[has_come], middle[~has_come] - 1
        return self._values[low]

    def entries(self, users: Integers, first: Integers, end: Integers) -> ItemSets:
        """For each of some users, their entries at the positions from `first` to before `end`."""
        counts = end - first
        return ItemSets(offsets_of(counts), concatenated_ranges(self.start[users] + first, counts))


def replayed_cases(
    training: Training,
    data: Data,
    users: Integers,
    period: tuple[float, float],
    sizes: Sequence[int],
    largest: int,
    rules: Mapping[str, Any],
) -> Cases:
    """The lists of `users` whose moments lie in a period, for a fit at its start, in time order.

    `rules` are the study's `refresh`, `same_time`, `test` and `horizon`.
    """
    timelines = Timelines(data, users, training.relevant, training.seed)
    owners, list_sizes, moments = _lists(timelines, period, sizes, largest, rules["test"])
    shown_counts = hidden_counts = timelines.shown_counts(owners, list_sizes, rules["same_time"])
    if rules["test"] == "fixed":
        at_largest = np.full(len(owners), largest)
        hidden_counts = timelines.shown_counts(owners, at_largest, rules["same_time"])
    relevant = _relevant(timelines, owners, hidden_counts, moments, rules)
    scored = np.flatnonzero(relevant.sizes)
    owners, moments, shown_counts = owners[scored], moments[scored], shown_counts[scored]

    width, nothing = len(training.items), np.zeros(len(scored), np.int64)
    known_columns = pd.Index(training.items).get_indexer(data.items)
    stream = Stream(data, known_columns, width, training.relevant, *period)

    def in_columns(entries: ItemSets) -> ItemSets:
        return ItemSets(entries.start, stream.columns[timelines.items[entries.items]])

    entries = timelines.entries(owners, nothing, shown_counts)
    shown = Profiles(
        in_columns(entries),
        timelines.ratings_at(entries.items, moments[entries.owners]),
        ItemSets.empty(len(scored)),
        timelines.times[entries.items],
        data.context and data.context.take(users[owners]),
        moments,
    )
    items = timelines.items[entries.items]
    return Cases(
        timelines.ids[owners],
        list_sizes[scored],
        shown.keeping(shown.rated.items < width),
        in_columns(timelines.entries(owners, nothing, hidden_counts[scored])),
        in_columns(relevant.part(scored)),
        data.items[stream.further],
        shown_counts,
        _replay(data, stream, shown, items, period[0], rules["refresh"], training.min_raters),
    )


def _lists(
    timelines: Timelines, period: tuple[float, float], sizes: Sequence[int], largest: int, test: str
) -> tuple[Integers, Integers, Times]:
    """The user, the size and the moment of each list."""
    reached = [timelines.reaching(size) for size in sizes]
    users, moments = (np.concatenate(column) for column in zip(*reached, strict=True))
    list_sizes = np.repeat(np.asarray(sizes, np.int64), [len(some) for some, _ in reached])
    is_due = (period[0] <= moments) & (moments < period[1])
    if test == "fixed":
        is_due &= np.diff(timelines.start)[users] > largest
    due = np.flatnonzero(is_due)
    due = due[np.argsort(moments[due], kind="stable")]
    return users[due], list_sizes[due], moments[due]


def _relevant(
    timelines: Timelines,
    users: Integers,
    first: Integers,
    moments: Times,
    rules: Mapping[str, Any],
) -> ItemSets:
    """Each list's relevant entries, among its user's from the position `first` on."""
    entries = timelines.entries(users, first, np.diff(timelines.start)[users])
    owners, like_times = entries.owners, timelines.like_times[entries.items]
    is_relevant = like_times <= moments[owners] + seconds_in(rules["horizon"])
    if rules["test"] == "next":
        earliest = np.full(len(users), np.inf)
        np.fmin.at(earliest, owners, like_times)
        is_relevant &= like_times == earliest[owners]
    return entries.keeping(is_relevant)


def _replay(
    data: Data,
    stream: Stream,
    shown: Profiles,
    items: Integers,
    start: float,
    refresh: str,
    min_raters: int,
) -> Replay | None:
    """`items` are those of the data for each entry of `shown`."""
    if (interval := seconds_in(refresh)) == np.inf:
        return None
    assert shown.moments is not None
    ticks = np.maximum(np.floor(shown.moments / interval) * interval, start)
    tick_of_entry = ticks[shown.rated.owners]
    is_known = stream.known_from[items] < tick_of_entry
    is_rare = time_of_nth_user(data.log, min_raters, len(data.items))[items] >= tick_of_entry
    return Replay(stream, ticks, shown.keeping(is_known), is_rare[is_known])
