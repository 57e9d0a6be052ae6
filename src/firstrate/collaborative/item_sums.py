"""Small hash tables by item for compiled code, whose cost does not grow with the catalogue."""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats, Integers, Integers32
from firstrate.jit import kernel

EMPTY = -1


class Sums(NamedTuple):
    """Amounts by item. The caller counts the filled `slots`, which are in the order of filling."""

    items: Integers32
    amounts: Floats
    slots: Integers


@kernel(nogil=True, forceinline=True)
def slot_of(items: Integers32, start: int, size: int, item: int) -> int:
    """Where an item is among `size` slots, a power of two, or the empty one where it would go."""
    place = (item * 0x9E3779B1 >> 15) & (size - 1)
    while items[start + place] != item and items[start + place] != EMPTY:
        place = (place + 1) & (size - 1)
    return start + place


@kernel(nogil=True)
def sums_for(count: int) -> Sums:
    """Room for this many distinct items."""
    size = 4
    while size < 2 * count:
        size *= 2
    return Sums(np.full(size, EMPTY, np.int32), np.zeros(size), np.empty(count, np.int64))


@kernel(nogil=True, forceinline=True)
def add_to(sums: Sums, filled: int, item: int, amount: float) -> int:
    """Returns how many slots are filled now."""
    slot = slot_of(sums.items, 0, len(sums.items), item)
    sums.amounts[slot] += amount
    if sums.items[slot] == item:
        return filled
    sums.items[slot], sums.slots[filled] = item, slot
    return filled + 1


@kernel(nogil=True, forceinline=True)
def amount_of(sums: Sums, item: int) -> float:
    return sums.amounts[slot_of(sums.items, 0, len(sums.items), item)]


@kernel(nogil=True)
def places_of(items: Integers) -> Sums:
    """A table for `place_in`, of distinct items among which `EMPTY` is skipped."""
    places, filled = sums_for(2 * len(items)), 0
    for place, item in enumerate(items):
        if item != EMPTY:
            filled = add_to(places, filled, item, place + 1.0)
    return places


@kernel(nogil=True, forceinline=True)
def place_in(places: Sums, item: int) -> int:
    """Where an item stands among those of `places_of`, or -1."""
    return int(amount_of(places, item)) - 1
