"""A model that has learned from a log's later rows."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from firstrate.arrays import Columns, Mask, Times
from firstrate.config.durations import DAY, spelled_moment
from firstrate.core.profiles import Profile
from firstrate.core.stream import Stream
from firstrate.datasets.cleaning.stray_times import few_of
from firstrate.datasets.further_rows import read_further_rows
from firstrate.datasets.reading import Reading
from firstrate.errors import warn
from firstrate.serving.served_catalogue import ServedCatalogue

# A log in local time is ahead of UTC by up to this many seconds.
FARTHEST_ZONE = 14 * 3600
CLOCK_SLACK = 300
LONGEST_PAUSE = 90 * DAY


class Learned(NamedTuple):
    """The parts of a model that an update changes."""

    recommender: Any
    catalogue: ServedCatalogue
    now: float
    rows: int = 0
    """How many rows it has learned from."""


def learned(
    before: Learned, log: Any, users: Any, reading: Reading, learning: dict[str, Any]
) -> Learned:
    """Nothing of `before` is changed. `learning` is the model's."""
    recommender, catalogue, now, _ = before
    data = read_further_rows(log, users, reading, catalogue.scale)
    if data is None:
        return before
    assert data.log.times is not None
    is_usable = ~np.isnan(data.log.times)
    if undated := len(is_usable) - int(is_usable.sum()):
        warn(f"Skipped {undated:,} rows that have no time.")
    data = data.subset(is_usable & ~_are_in_future(data.log.times, now))
    columns = np.fromiter((catalogue.rows.get(item, -1) for item in data.items), np.int64)
    if not reading.admits_new_items:
        data = data.subset(np.ones(len(data.log), bool), columns >= 0)
        columns = columns[columns >= 0]
    assert data.log.times is not None
    if not (data.log.times > now).any():
        return before
    latest = float(data.log.times.max())
    data = replace(data, min_item_ratings=learning["min_item_ratings"])
    since = np.nextafter(now, np.inf)
    stream = Stream(data, columns, len(catalogue.items), learning["relevant"], since)
    recommender = recommender.branch()
    for update in stream.updates(recommender.history_length):
        recommender.update(update)
        catalogue = catalogue.updated(update)
    return Learned(recommender, catalogue, latest, len(stream))


def _are_in_future(times: Times, now: float) -> Mask:
    """Learning from such a row would set `now` so far ahead that all real rows count as old."""
    later = np.append(now, np.sort(times[times > now]))
    # If nearly all of the latest rows are ahead of this machine's clock, that is their time zone.
    bulk, clock = later[max(len(later) - 1 - max(few_of(len(later)), 1), 0)], time.time()
    limit = np.clip(bulk, clock, clock + FARTHEST_ZONE) + CLOCK_SLACK
    # A log of the past has no clock to go by, so there a stray time shows by its gap.
    last_few = later[-1 - max(few_of(len(times)), 1) :]
    if (is_wide := np.diff(last_few) > LONGEST_PAUSE).any():
        limit = min(limit, last_few[is_wide.argmax()])
    is_future = times > limit
    if is_future.any():
        warn(
            f"Skipped {int(is_future.sum()):,} rows that are dated in the future, from "
            f"{spelled_moment(times[is_future].min())} on."
        )
    return is_future


class WithinFit:
    """An asking strategy, which knows only the first `width` items, for a model that knows more."""

    def __init__(self, strategy: Any, width: int) -> None:
        self._strategy, self._width = strategy, width

    def ask(self, profile: Profile, count: int) -> Columns:
        known = profile.keeping(profile.items < self._width)
        known = known._replace(unknown=profile.unknown[profile.unknown < self._width])
        return self._strategy.ask(known, min(count, self._width))
