"""Compiled passes over a log that follow time."""

import numpy as np

from firstrate.arrays import Integers, Mask, Times, occurrences, offsets_of
from firstrate.core.log import Log
from firstrate.jit import kernel
from firstrate.seeds import Keys


def time_of_nth_user(log: Log, count: int, items: int) -> Times:
    """For each item, when the `count`-th user first met it, or infinity."""
    assert log.times is not None
    is_first = log.starts_of_pairs()
    people = np.minimum(occurrences(log.rows.items[is_first], items), count)
    return _nth_time(log.rows.items, log.times, is_first, offsets_of(people * (people == count)))


@kernel(nogil=True)
def _nth_time(items: np.ndarray, times: Times, is_first: Mask, start: Integers) -> Times:
    """Item `i` keeps its earliest times, in order, in the slots `start[i]:start[i + 1]`."""
    earliest = np.full(start[-1], np.inf)
    for row in range(len(items)):
        first, slot = start[items[row]], start[items[row] + 1] - 1
        if is_first[row] and slot >= first and times[row] < earliest[slot]:
            while slot > first and earliest[slot - 1] > times[row]:
                earliest[slot] = earliest[slot - 1]
                slot -= 1
            earliest[slot] = times[row]
    nth = np.full(len(start) - 1, np.inf)
    for item in range(len(nth)):
        if start[item + 1] > start[item]:
            nth[item] = earliest[start[item + 1] - 1]
    return nth


@kernel(nogil=True)
def in_time_order(start: Integers, times: Times, keys: Keys) -> Integers:
    """The order of each user's rows by time, then by key, and then as they stand."""
    order = np.arange(len(times))
    for user in range(len(start) - 1):
        first, end = start[user], start[user + 1]
        gap = 1
        while gap < (end - first) // 3:
            gap = 3 * gap + 1
        # Shell's sort needs no memory, which counts with millions of short histories.
        while gap:
            for at in range(first + gap, end):
                row, slot = order[at], at
                while slot - gap >= first:
                    other = order[slot - gap]
                    if (times[other], keys[other], other) < (times[row], keys[row], row):
                        break
                    order[slot] = other
                    slot -= gap
                order[slot] = row
            gap //= 3
    return order
