"""What came before what, in an update's histories and in profiles."""

import numpy as np

from firstrate.arrays import Columns, Floats, Integers, Mask
from firstrate.core.profiles import Shown
from firstrate.core.update import Update
from firstrate.jit import kernel

# An item with less weight than this, beside the latest item's 1, is left out.
NEGLIGIBLE = 1e-3


def preceding(update: Update, chosen: Mask, steps: int) -> tuple[Integers, Columns, Integers]:
    """For the chosen events: each other item among the `steps` that the user met last before.

    Returns the event, that item, and how many steps back it lies.
    """
    histories = update.histories.rated
    return _preceding(update.items, update.users, update.places, chosen, *histories, steps)


@kernel(nogil=True)
def _preceding(
    items: Columns,
    users: Integers,
    places: Integers,
    chosen: Mask,
    start: Integers,
    met: Columns,
    steps: int,
) -> tuple[Integers, Columns, Integers]:
    room = 0
    for event, place in enumerate(places):
        room += chosen[event] * min(place, steps)
    events, earlier = np.empty(room, np.int64), np.empty(room, np.int64)
    distances, found = np.empty(room, np.int64), 0
    for event, place in enumerate(places):
        for distance in range(1, 1 + chosen[event] * min(place, steps)):
            item = met[start[users[event]] + place - distance]
            if item != items[event]:
                events[found], earlier[found], distances[found] = event, item, distance
                found += 1
    return events[:found], earlier[:found], distances[:found]


@kernel(nogil=True)
def latest_items(shown: Shown, memory: float, most: int) -> tuple[Integers, Columns, Floats]:
    """Each profile's latest items, the last first, with weights that fall by the factor `memory`.

    The order within one time, as in a basket, means nothing. So such items have one weight, and
    come in the order of their columns.
    """
    start = np.zeros(len(shown.start), np.int64)
    items, weights, found = np.empty(len(shown.items), np.int64), np.empty(len(shown.items)), 0
    for user in range(len(start) - 1):
        end, weight = shown.start[user + 1], 1.0
        while end > shown.start[user] and weight >= NEGLIGIBLE and found < start[user] + most:
            first = end - 1
            while first > shown.start[user] and shown.times[first - 1] == shown.times[first]:
                first -= 1
            for at in range(first, end):
                place = found
                while place > found - (at - first) and items[place - 1] > shown.items[at]:
                    items[place], place = items[place - 1], place - 1
                items[place], weights[found] = shown.items[at], weight
                found += 1
            end, weight = first, weight * memory
        found = start[user + 1] = min(found, start[user] + most)
    return start, items[:found], weights[:found]
