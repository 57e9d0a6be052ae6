"""Learning and reading the live experts' links, from items and from segments."""

from typing import Any

import numpy as np

from firstrate.arrays import Columns, Floats, Floats32, Integers, Mask
from firstrate.collaborative.item_sums import EMPTY, add_to, amount_of, slot_of, sums_for
from firstrate.collaborative.live.faded_counts import Tallies, count_of
from firstrate.collaborative.live.faded_links import Table, scale_of
from firstrate.collaborative.live.personal_trend import Sources
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, drain, replace_worst, shortlist

# The channels of an item's links: what was liked right after it, soon after, and met soon before.
NEXT, AFTER, BEFORE = range(3)
# A source's shares are taken as if it had this many more links, to no item.
SHRINKAGE = 20
# A lift is taken as if this many more links had been both seen and expected.
LIFT_SHRINKAGE = 2


@kernel(nogil=True)
def link_increments(
    events: Integers,
    earlier: Columns,
    distances: Integers,
    items: Columns,
    is_first: Mask,
    is_liked: Mask,
    clocks: Floats,
    people: Floats,
    min_raters: int,
) -> Any:
    """`Increments` between items that are not rare by then, and whether each event's item is not.

    `people` counts each item's users before these events.
    """
    room = 2 * len(events)
    sources, targets, when = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    weights, is_common = np.zeros((room, 3), np.float32), np.empty(len(items), np.bool_)
    gained, filled, pair, found = sums_for(len(items)), 0, 0, 0
    for event, item in enumerate(items):
        filled = add_to(gained, filled, item, 1.0 * is_first[event])
        is_common[event] = people[item] + amount_of(gained, item) >= min_raters
        while pair < len(events) and events[pair] == event:
            other = earlier[pair]
            if is_common[event] and people[other] + amount_of(gained, other) >= min_raters:
                if is_liked[event]:
                    sources[found], targets[found], when[found] = other, item, clocks[event]
                    weights[found, NEXT] = 1 / distances[pair] ** 2
                    weights[found, AFTER] = 1 / np.sqrt(distances[pair])
                    found += 1
                if is_first[event]:
                    sources[found], targets[found], when[found] = item, other, clocks[event]
                    weights[found, BEFORE] = 1 / np.sqrt(distances[pair])
                    found += 1
            pair += 1
    return (sources[:found], targets[:found], when[:found], weights[:found]), is_common


@kernel(nogil=True)
def strongest_links(
    table: Table,
    clock: float,
    sources: Sources,
    tallies: Tallies,
    paces: tuple[int, int],
    count: int,
) -> Columns:
    """Users x the `count` items with the most links, as far as they are still in fashion.

    `paces` are the channels of the trend, and of the likes that fade as the links do.
    """
    best = np.full((len(sources.start) - 1, count), EMPTY)
    for user in range(len(best)):
        own, room = range(sources.start[user], sources.start[user + 1]), 0
        for at in own:
            room += table.fill[sources.rows[at]] if scale_of(table, sources.rows[at], clock) else 0
        sums, filled = sums_for(room), 0
        for at in own:
            row = sources.rows[at]
            scale = scale_of(table, row, clock)
            if scale:
                share = sources.weights[at] * scale / (scale * table.totals[row].sum() + SHRINKAGE)
                for slot in range(table.start[row], table.start[row] + table.size[row]):
                    if table.items[slot] != EMPTY:
                        total = 0.0
                        for channel in range(table.counts.shape[1]):
                            total += table.counts[slot, channel]
                        filled = add_to(sums, filled, table.items[slot], share * total)
        heap = shortlist(count, 0.0, np.uint64(0))
        for slot in sums.slots[:filled]:
            item = sums.items[slot]
            fashion = (count_of(tallies, item, paces[0]) + 0.1) / (
                count_of(tallies, item, paces[1]) + 1
            )
            strength = sums.amounts[slot] * np.sqrt(fashion)
            if beats(strength, np.uint64(item), heap.grades[0], heap.ties[0]):
                replace_worst(heap, count, strength, np.uint64(item), item, strength)
        for place, item in enumerate(drain(heap)[0]):
            best[user, place] = item
    return best


@kernel(nogil=True)
def link_features(
    table: Table, clock: float, sources: Sources, candidates: Columns, usual: Floats, trend: Floats
) -> Floats32:
    """Three measures x channels x users x candidates, all 0 for a user without a source.

    They are the ratio of the links to a candidate and those that its `usual` share would give, and
    its mean share of the links beside its `usual` share and beside its share of the `trend`.
    Each is a ratio less 1, or a share, so that its `log1p` is a feature.
    """
    channels, count = table.counts.shape[1], candidates.shape[1]
    features = np.zeros((3, channels, len(candidates), count), np.float32)
    for user in range(len(candidates)):
        first, end = sources.start[user], sources.start[user + 1]
        seen, shares = np.zeros((count, channels)), np.zeros((count, channels))
        offered, worth, weights = np.zeros(channels), np.zeros(channels), 0.0
        for at in range(first, end):
            row, weights = sources.rows[at], weights + sources.weights[at]
            scale = scale_of(table, row, clock)
            if not scale:
                continue
            weight, start, size = scale * sources.weights[at], table.start[row], table.size[row]
            for channel in range(channels):
                offered[channel] += weight * table.totals[row, channel]
                worth[channel] = weight / (scale * table.totals[row, channel] + SHRINKAGE)
            for place in range(count):
                slot = slot_of(table.items, start, size, candidates[user, place])
                for channel in range(channels if table.items[slot] != EMPTY else 0):
                    seen[place, channel] += weight * table.counts[slot, channel]
                    shares[place, channel] += worth[channel] * table.counts[slot, channel]
        for channel in range(channels if weights else 0):
            for place in range(count):
                expected, share = (
                    offered[channel] * usual[user, place],
                    shares[place, channel] / weights,
                )
                lift = (seen[place, channel] - expected) / (expected + LIFT_SHRINKAGE)
                features[0, channel, user, place] = max(lift, -0.9999)
                features[1, channel, user, place] = share / usual[user, place]
                features[2, channel, user, place] = share / trend[user, place]
    return features
