"""Faded counts from each source, such as an item or a segment, to a bounded set of items."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from firstrate.arrays import (
    Columns,
    Floats,
    Floats32,
    Integers,
    Integers32,
    concatenated_ranges,
    offsets_of,
    with_room,
)
from firstrate.collaborative.item_sums import EMPTY, slot_of
from firstrate.core.catalogue import Catalogue
from firstrate.core.storable import Storable
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, replace_worst, shortlist

# A source's counts are held as of its epoch, which moves on when they would grow by this many
# doublings. So an event needs no pass over them.
EPOCH = 20
# A source that has had no event for about this many half-lives is forgotten.
FORGOTTEN = 60
FIRST_SLOTS = 4
# Beyond this many links in all, the sources with the lowest counts go until half are left.
MAX_LINKS = 12_000_000


class Table(NamedTuple):
    """`FadedLinks` as compiled code takes them. Each source has a hash table of `size` slots."""

    start: Integers
    size: Integers32
    fill: Integers32
    epochs: Floats
    totals: Floats
    """Sources x channels, with the counts of the links that were dropped."""
    items: Integers32
    counts: Floats32
    """Slots x channels."""


class Increments(NamedTuple):
    """What to count, in time order. A clock is a time in half-lives."""

    sources: Integers
    items: Columns
    clocks: Floats
    weights: Floats32
    """Increments x channels."""


class FadedLinks(Storable):
    """A source that comes to `capacity` links keeps the half with the highest counts.

    What it holds follows from the increments and their order alone, not from how they are batched.
    """

    KIND = "faded links"
    STATE: ClassVar = {"capacity": "capacity", "clock": "clock"}
    table: Table
    _used: int

    def __init__(self, channels: int, capacity: int) -> None:
        self.capacity, self.clock = capacity, -np.inf
        nothing = np.empty(0, np.int32)
        self._lay_out(
            nothing, np.empty(0), np.empty((0, channels)), nothing, np.empty((0, channels), "f4")
        )

    def add(self, increments: Increments, sources: int) -> None:
        """`sources` is how many there are by now."""
        if sources > len(self.table.start):
            longer = (with_room(by_source, sources) for by_source in self.table[:5])
            self.table = Table._make([*longer, *self.table[5:]])
        done = 0
        while done < len(increments.items):
            done, self._used = _add(self.table, self._used, increments, done, self.capacity)
            self.clock = max(self.clock, float(increments.clocks[max(done - 1, 0)]))
            if done < len(increments.items):
                self._forget_weakest()
                self._lay_out(*self._packed())

    def _forget_weakest(self) -> None:
        table = self.table
        if table.fill.sum() > MAX_LINKS:
            with np.errstate(divide="ignore"):
                strengths = np.log2(table.totals.sum(axis=1)) + table.epochs
            order = np.argsort(-strengths, kind="stable")
            table.fill[order[np.cumsum(table.fill[order]) > MAX_LINKS // 2]] = 0

    def state(self) -> dict[str, Any]:
        names = ("fill", "epochs", "totals", "items", "counts")
        return super().state() | dict(zip(names, self._packed(), strict=True))

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self._lay_out(*(state[name] for name in ("fill", "epochs", "totals", "items", "counts")))

    def _packed(self) -> tuple[Integers32, Floats, Floats, Integers32, Floats32]:
        """The links that are not forgotten, by source, without the empty and the outgrown slots."""
        table = self.table
        is_kept = (table.fill > 0) & (self.clock - table.epochs <= FORGOTTEN)
        slots = concatenated_ranges(table.start[is_kept], table.size[is_kept].astype(np.int64))
        slots = slots[table.items[slots] != EMPTY]
        by_source = table.fill * is_kept, table.epochs * is_kept, table.totals * is_kept[:, None]
        return *by_source, table.items[slots], table.counts[slots]

    def _lay_out(
        self, fill: Integers32, epochs: Floats, totals: Floats, items: Integers32, counts: Floats32
    ) -> None:
        size = np.maximum(2 ** np.ceil(np.log2(2.0 * fill.clip(1))), FIRST_SLOTS) * (fill > 0)
        start = offsets_of(size.astype(np.int64))
        self._used = int(start[-1])
        room = 2 * self._used + 16 * self.capacity
        slots = np.full(room, EMPTY, np.int32), np.zeros((room, counts.shape[1]), np.float32)
        self.table = Table(start[:-1], size.astype(np.int32), fill, epochs, totals, *slots)
        _insert_all(self.table, items, counts)


@kernel(nogil=True, forceinline=True)
def scale_of(table: Table, source: int, clock: float) -> float:
    """What a source's counts are to be multiplied by, at a clock that no increment exceeds."""
    if source < 0 or source >= len(table.fill) or not table.fill[source]:
        return 0.0
    age = clock - table.epochs[source]
    return 0.0 if age > FORGOTTEN else np.exp2(-age)


@kernel(nogil=True)
def _insert_all(table: Table, items: Integers32, counts: Floats32) -> None:
    link = 0
    for source, fill in enumerate(table.fill):
        for _ in range(fill):
            slot = slot_of(table.items, table.start[source], table.size[source], items[link])
            table.items[slot] = items[link]
            for channel in range(counts.shape[1]):
                table.counts[slot, channel] = counts[link, channel]
            link += 1


@kernel(nogil=True)
def _add(
    table: Table, used: int, increments: Increments, first: int, capacity: int
) -> tuple[int, int]:
    """Count from `first` on while there is room. Returns how far it got, and the slots in use."""
    start, size, fill, epochs, totals, items, counts = table
    sources, targets, clocks, weights = increments
    for at in range(first, len(targets)):
        source, age = sources[at], clocks[at] - epochs[sources[at]]
        if 2 * fill[source] >= size[source] and fill[source] < capacity:
            larger = max(2 * size[source], FIRST_SLOTS)
            if used + larger > len(items):
                return at, used
            _move(table, source, used, larger, fill[source])
            used += larger
        if not fill[source] or age > EPOCH:
            _begin_epoch(table, source, clocks[at])
            age = 0.0
        slot = slot_of(items, start[source], size[source], targets[at])
        if items[slot] == EMPTY:
            if fill[source] == capacity:
                _move(table, source, start[source], size[source], capacity // 2)
                slot = slot_of(items, start[source], size[source], targets[at])
            items[slot] = targets[at]
            fill[source] += 1
        growth = np.exp2(age)
        for channel in range(counts.shape[1]):
            counts[slot, channel] += growth * weights[at, channel]
            totals[source, channel] += growth * weights[at, channel]
    return len(targets), used


@kernel(nogil=True)
def _begin_epoch(table: Table, source: int, clock: float) -> None:
    scale, first = scale_of(table, source, clock), table.start[source]
    for slot in range(first, first + table.size[source]):
        for channel in range(table.counts.shape[1]):
            table.counts[slot, channel] *= scale
        if not scale:
            table.items[slot] = EMPTY
    for channel in range(table.counts.shape[1]):
        table.totals[source, channel] *= scale
    table.epochs[source] = clock
    table.fill[source] *= scale > 0


@kernel(nogil=True)
def _move(table: Table, source: int, start: int, size: int, kept: int) -> None:
    """Put a source's `kept` strongest links into the `size` slots from `start` on."""
    first, end = table.start[source], table.start[source] + table.size[source]
    items, counts = table.items[first:end].copy(), table.counts[first:end].copy()
    heap = shortlist(max(kept, 1), -np.inf, np.uint64(0))
    for place, item in enumerate(items):
        # Of equal links the later column stays, which after a fit is the newer item.
        strength, tie = np.float64(counts[place].sum()), np.uint64(2**31 - item)
        if item != EMPTY and beats(strength, tie, heap.grades[0], heap.ties[0]):
            replace_worst(heap, kept, strength, tie, place, strength)
    table.start[source], table.size[source], table.fill[source] = start, size, kept
    table.items[start : start + size], table.counts[start : start + size] = EMPTY, 0
    for place in heap.entries[:kept]:
        slot = slot_of(table.items, start, size, items[place])
        table.items[slot] = items[place]
        for channel in range(counts.shape[1]):
            table.counts[slot, channel] = counts[place, channel]
