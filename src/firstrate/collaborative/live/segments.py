"""The segments that a model knows, numbered as the sources of its links."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from firstrate.arrays import Floats, Integers
from firstrate.collaborative.live.faded_links import Increments
from firstrate.core.catalogue import Catalogue
from firstrate.core.context import NO_SEGMENT, Context
from firstrate.core.privacy import MIN_GROUP
from firstrate.core.storable import Storable
from firstrate.core.update import Update
from firstrate.ranking.lists import LAST_KEY
from firstrate.seeds import Keys

MAX_SEGMENTS = 200_000
UNKNOWN = -1


class Segments(Storable):
    """`keys` are in the order of the sources, and `people` counts each one's arrivals."""

    KIND = "segments"
    STATE: ClassVar = {"keys": "keys", "people": "people"}

    def __init__(self) -> None:
        self.keys, self.people = np.empty(0, np.uint64), np.empty(0, np.int64)
        self._sort()

    @classmethod
    def large_ones(cls, context: Context | None) -> "Segments":
        """The segments in which nobody stands out among these users."""
        segments = cls()
        if context:
            keys, people = np.unique(context.segments, return_counts=True)
            kept = np.flatnonzero((people >= MIN_GROUP) & (keys != NO_SEGMENT))
            kept = kept[np.argsort(-people[kept], kind="stable")[:MAX_SEGMENTS]]
            segments.keys, segments.people = keys[kept], people[kept]
            segments._sort()
        return segments

    def __len__(self) -> int:
        return len(self.keys)

    def rows(self, keys: Keys) -> Integers:
        """The source of each key, or `UNKNOWN`."""
        places = self._sorted.searchsorted(keys)
        return np.where(self._sorted[places] == keys, self._rows[places], UNKNOWN)

    def welcome(self, update: Update) -> None:
        """Add the new segments of an update in the order of its rows, and count its arrivals."""
        assert update.histories.context
        segments = update.histories.context.segments
        is_new = (self.rows(segments) == UNKNOWN) & (segments != NO_SEGMENT)
        if is_new.any():
            self.keys = np.append(self.keys, pd.unique(segments[is_new]))[:MAX_SEGMENTS]
            self.people = np.pad(self.people, (0, len(self.keys) - len(self.people)))
            self._sort()
        rows = self.rows(segments[update.users[update.is_first & (update.places == 0)]])
        np.add.at(self.people, rows[rows != UNKNOWN], 1)

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self._sort()

    def _sort(self) -> None:
        """The last key is the largest that there is, so that every search ends at one."""
        order = np.argsort(self.keys)
        self._sorted, self._rows = np.append(self.keys[order], LAST_KEY), np.append(order, UNKNOWN)


def likes_by_segment(update: Update, segments: Segments, clocks: Floats) -> Increments:
    """An increment of 1 from each of a user's known segments to each of their new likes."""
    assert update.histories.context
    liked = np.flatnonzero(update.likes > 0)
    rows = segments.rows(update.histories.context.segments)[update.users[liked]]
    events = liked[np.nonzero(rows != UNKNOWN)[0]]
    weights = np.ones((len(events), 1), np.float32)
    return Increments(rows[rows != UNKNOWN], update.items[events], clocks[events], weights)
