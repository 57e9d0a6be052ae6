"""Counts of events for each item, in which old events fade, and the items that lead by them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from firstrate.arrays import Columns, Floats, Integers, Mask, Times, with_room
from firstrate.core.catalogue import Catalogue
from firstrate.core.storable import Storable
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, drain, replace_worst, shortlist

# Beyond this many halvings a count shrinks only slowly, so that it never rounds to 0.
MOST_HALVINGS = 500


class Tallies(NamedTuple):
    """`FadedCounts` as compiled code takes them. Row 0 is for all items together."""

    sums: Floats
    """(1 + items) x channels, as they stood at each row's `latest`."""
    latest: Times
    half_lives: Floats
    leaders: Columns
    """Channels x places: the items with the highest counts, the earlier column first in a tie."""
    width: int


class FadedCounts(Storable):
    """Each *channel* counts events of its own, which lose half their weight every half-life.

    An event costs the same whatever the catalogue's size, and so does the head of a list. The first
    `led` channels keep their `length` leading items.
    """

    KIND = "faded counts"
    STATE: ClassVar = {"half_lives": "half_lives", "leaders": "_leaders"}

    def __init__(self, half_lives: Sequence[float], length: int, led: int | None = None) -> None:
        self.half_lives, self.width = np.array(half_lives, np.float64), 0
        self._sums, self._latest = np.zeros((1, len(half_lives))), np.full(1, -np.inf)
        self._leaders = np.full((len(half_lives) if led is None else led, length), -1)
        self._is_seen = np.zeros(1, np.bool_)

    @property
    def now(self) -> float:
        """The time of the latest event."""
        return float(self._latest[0])

    @cached_property
    def _fades(self) -> bool:
        return bool(np.isfinite(self.half_lives).any())

    @property
    def tallies(self) -> Tallies:
        return Tallies(self._sums, self._latest, self.half_lives, self._leaders, self.width)

    def add(self, items: Columns, times: Times, weights: Floats, width: int) -> None:
        """Count events, in any order. `weights` is events x channels, and -1 takes one back."""
        self._sums, self._is_seen = (
            with_room(self._sums, width + 1),
            with_room(self._is_seen, width + 1),
        )
        self._latest = with_room(self._latest, width + 1, -np.inf)
        known, self.width = self.width, width
        times = times if self._fades else np.zeros(len(times))  # So a file holds no needless time.
        _add(self.tallies, items, times, weights, known, self._is_seen)

    def widen(self, width: int) -> None:
        """Add items that have no events."""
        self.add(np.empty(0, np.int64), np.empty(0), np.empty((0, len(self.half_lives))), width)

    def counts(self, channel: int = 0) -> Floats:
        """Every item's count as of now."""
        return _counts(self.tallies, channel)

    def state(self) -> dict[str, Any]:
        rows = slice(self.width + 1)
        return super().state() | {"sums": self._sums[rows], "latest": self._latest[rows]}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self._sums, self._latest = state["sums"], state["latest"]
        self.width, self._is_seen = len(self._latest) - 1, np.zeros(len(self._latest), np.bool_)


@kernel(nogil=True, forceinline=True)
def count_of(tallies: Tallies, item: int, channel: int) -> float:
    """An item's count as of now. Item -1 is all items together."""
    total = tallies.sums[item + 1, channel]
    if total == 0:
        return 0.0
    halvings = (tallies.latest[0] - tallies.latest[item + 1]) / tallies.half_lives[channel]
    if halvings > MOST_HALVINGS - 200:
        excess = halvings - np.log2(total) - MOST_HALVINGS
        if excess > 0:
            return 2.0**-MOST_HALVINGS / (1 + excess)
    return total * np.exp2(-halvings)


@kernel(nogil=True)
def _counts(tallies: Tallies, channel: int) -> Floats:
    counts = np.empty(tallies.width)
    for item in range(tallies.width):
        counts[item] = count_of(tallies, item, channel)
    return counts


@kernel(nogil=True)
def _add(
    tallies: Tallies, items: Columns, times: Times, weights: Floats, known: int, is_seen: Mask
) -> None:
    sums, latest, half_lives, leaders, width = tallies
    takes_back = False
    for event, item in enumerate(items):
        if not _has_weight(weights, event):
            continue
        for row in (0, item + 1):
            later = times[event] - latest[row]
            for channel, half_life in enumerate(half_lives):
                total, weight = sums[row, channel], weights[event, channel]
                if later < 0:
                    weight *= np.exp2(later / half_life)
                elif later > 0 and total > 0:
                    # The floor keeps the oldest events above none at all.
                    total *= np.exp2(max(-later / half_life, -80))
                takes_back |= weight < 0
                # What is left of a count that is taken back whole is a rounding error.
                sums[row, channel] = total + weight if total + weight > 1e-9 * total else 0
            latest[row] = max(latest[row], times[event])
    # Only an item that has gained, or a new one, can pass a leader.
    first_open = 0 if takes_back else known
    for channel in range(len(leaders)):
        _choose_leaders(tallies, channel, items, first_open, width, is_seen)


@kernel(nogil=True, forceinline=True)
def _has_weight(weights: Floats, event: int) -> bool:
    total = 0.0
    for channel in range(weights.shape[1]):
        total += abs(weights[event, channel])
    return total > 0


@kernel(nogil=True)
def _choose_leaders(
    tallies: Tallies, channel: int, items: Columns, first: int, end: int, is_seen: Mask
) -> None:
    """The best among the present leaders, `items`, and the items from `first` to before `end`."""
    leaders = tallies.leaders[channel]
    rivals: Integers = np.empty(len(leaders) + len(items) + end - first, np.int64)
    for place in range(len(rivals)):
        beyond = place - len(leaders)
        if beyond < 0:
            rivals[place] = leaders[place]
        else:
            rivals[place] = items[beyond] if beyond < len(items) else first + beyond - len(items)
    heap = shortlist(len(leaders), -np.inf, np.uint64(0))
    for item in rivals:
        if item >= 0 and not is_seen[item]:
            is_seen[item], count, tie = True, count_of(tallies, item, channel), np.uint64(item)
            if beats(count, tie, heap.grades[0], heap.ties[0]):
                replace_worst(heap, len(leaders), count, tie, item, count)
    for item in rivals:
        is_seen[item] = False
    for place, item in enumerate(drain(heap)[0]):
        leaders[place] = item
