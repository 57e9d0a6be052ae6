"""The latest events, chained by item and by user: the index of VMIS-kNN, which can keep growing."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Integers, Integers32, Mask, Times, with_room
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import Shown
from firstrate.core.storable import Storable
from firstrate.core.update import Update
from firstrate.jit import kernel

NONE = -1
FIRST_CAPACITY = 1024
# A like that comes after the first meeting is noted if at most this many items lie between.
LATE_LIKES = 200


class Chains(NamedTuple):
    """Events are numbered as they come. Number `n` has the place `n % len(items)` in each array."""

    items: Integers32
    is_liked: Mask
    times: Times
    same_item: Integers
    """The item's event before this one, or `NONE`."""
    before: Integers
    """The user's event before this one, or `NONE`."""
    after: Integers
    sessions: Integers
    """The user's first event, which stands for their session."""
    lengths: Integers32
    """At a session's first event, how many it has."""
    last_times: Times
    """At a session's first event, the time of its last."""
    open_ends: Integers
    """A hash table of the events that end a session, by their last two items and times."""
    latest: Integers
    """For each item, its last event."""


class SessionIndex(Storable):
    """Holds a user's first meeting with each item, for the latest `capacity` such events.

    It needs no user's id: a session goes on where its last two items and times match the history.
    """

    KIND = "session index"
    STATE: ClassVar = {"capacity": "capacity", "count": "count"}

    def __init__(self, capacity: int) -> None:
        self.capacity, self.count = 1 << (capacity - 1).bit_length(), 0
        size = min(FIRST_CAPACITY, self.capacity)
        kinds = np.int32, np.bool_, np.float64, *[np.int64] * 4, np.int32, np.float64
        events: list[Any] = [np.zeros(size, kind) for kind in kinds]
        self.chains = Chains._make([*events, np.full(2 * size, NONE), np.full(0, NONE)])

    def add(self, update: Update) -> None:
        chains = self.chains._replace(latest=with_room(self.chains.latest, update.width, NONE))
        rows, done = (update.items, update.users, update.places, update.is_first, update.likes), 0
        while True:
            can_grow = len(chains.items) < self.capacity
            done, self.count = _add(
                chains, self.count, can_grow, *rows, update.histories.shown, done
            )
            if done == len(update.items):
                break
            longer = (np.pad(column, (0, len(column))) for column in chains[:-2])
            chains = Chains._make(
                [*longer, np.full(2 * len(chains.open_ends), NONE), chains.latest]
            )
            _note_open_ends(chains, self.count)
        self.chains = chains

    def state(self) -> dict[str, Any]:
        return super().state() | {"chains": self.chains._asdict()}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.chains = Chains(**state["chains"])


@kernel(nogil=True, forceinline=True)
def is_held(chains: Chains, count: int, event: int) -> bool:
    return event >= max(count - len(chains.items), 0)


@kernel(nogil=True, forceinline=True)
def _slot(chains: Chains, item: int, time: float, item_before: Any, time_before: float) -> Any:
    key = (item * 0x9E3779B1 + np.int64(time * 1000)) * 0x2545F4914F6CDD1D
    key = (key + item_before * 0x85EBCA6B + np.int64(time_before * 1000)) * 0x2545F4914F6CDD1D
    return (key >> 30) & (len(chains.open_ends) - 1)


@kernel(nogil=True)
def _note_open_ends(chains: Chains, count: int) -> None:
    for event in range(count):
        if chains.after[event] == NONE:
            before = chains.before[event]
            earlier = (
                (NONE, 0.0)
                if before == NONE
                else (np.int64(chains.items[before]), chains.times[before])
            )
            slot = _slot(chains, chains.items[event], chains.times[event], earlier[0], earlier[1])
            chains.open_ends[slot] = event


@kernel(nogil=True, forceinline=True)
def _slot_in(chains: Chains, histories: Shown, first: int, last: int) -> int:
    """The slot for a history that runs from the entry `first` to the entry `last`."""
    item, time = histories.items[last], histories.times[last]
    if last == first:
        return _slot(chains, item, time, NONE, 0.0)
    return _slot(chains, item, time, histories.items[last - 1], histories.times[last - 1])


@kernel(nogil=True, forceinline=True)
def _open_end(chains: Chains, count: int, histories: Shown, first: int, last: int) -> int:
    """The event that ends the session of such a history, or `NONE`."""
    end = chains.open_ends[_slot_in(chains, histories, first, last)]
    place = end & (len(chains.items) - 1)
    # The next event takes the place of the oldest.
    if not (is_held(chains, count + 1, end) and is_held(chains, count + 1, chains.sessions[place])):
        return NONE
    is_same = (
        chains.items[place] == histories.items[last]
        and chains.times[place] == histories.times[last]
    )
    return end if is_same and chains.after[place] == NONE else NONE


@kernel(nogil=True)
def _note_late_like(chains: Chains, event: int, item: int, is_liked: bool) -> None:
    for _ in range(LATE_LIKES):
        if event == NONE:
            return
        place = event & (len(chains.items) - 1)
        if chains.items[place] == item:
            chains.is_liked[place] = is_liked
        event = chains.before[place]


@kernel(nogil=True)
def _add(
    chains: Chains,
    count: int,
    can_grow: bool,
    items: Columns,
    users: Integers,
    places: Integers,
    is_first: Mask,
    likes: NDArray[np.int8],
    histories: Shown,
    first_row: int,
) -> tuple[int, int]:
    """Add rows until the arrays must grow. Returns how far it got, and the count of events."""
    mask = len(chains.items) - 1
    for row in range(first_row, len(users)):
        if not (is_first[row] or likes[row]):
            continue
        if can_grow and count > mask:
            return row, count
        first = histories.start[users[row]]
        entry = first + places[row]
        before = _open_end(chains, count, histories, first, entry - 1) if entry > first else NONE
        if not is_first[row]:
            _note_late_like(chains, before, items[row], likes[row] > 0)
            continue
        if before != NONE:
            chains.after[before & mask] = count
        item, time, place = histories.items[entry], histories.times[entry], count & mask
        session = count if before == NONE else chains.sessions[before & mask]
        chains.items[place], chains.is_liked[place], chains.times[place] = (
            item,
            likes[row] > 0,
            time,
        )
        chains.same_item[place], chains.latest[item] = chains.latest[item], count
        chains.before[place], chains.after[place], chains.sessions[place] = before, NONE, session
        chains.lengths[place] = 0
        chains.lengths[session & mask] += 1
        chains.last_times[session & mask] = time
        chains.open_ends[_slot_in(chains, histories, first, entry)] = count
        count += 1
    return len(users), count
