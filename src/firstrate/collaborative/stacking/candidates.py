"""Choosing the items that the ranker orders, at a cost that does not grow with the catalogue."""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats32, Integers, Sparse
from firstrate.collaborative.item_sums import EMPTY, add_to, place_in, places_of, sums_for
from firstrate.collaborative.stacking.weighted_answers import Answers
from firstrate.core.profiles import ItemSets
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, replace_worst, shortlist


class Guesses(NamedTuple):
    """Rough chances of a like, up to a factor. User `u` has the entries `start[u]:start[u + 1]`.

    Any other item has its chance for a visitor.
    """

    start: Integers
    items: Integers
    chances: Floats32


@kernel(nogil=True)
def first_guesses(
    answers: Answers,
    links: Sparse,
    base: Floats32,
    freshness: Floats32,
    always: Integers,
    by_base: Integers,
    depths: Integers,
) -> tuple[Integers, Integers, Floats32]:
    """`Guesses` for the items of `always`, the first `depths` of `by_base`, and the linked ones.

    An item's chance is its `base` plus the mean gain of the answers' links, times its `freshness`.
    """
    link_start, targets, gains = links
    rooms = depths + len(always)
    for user in range(len(depths)):
        for item in answers.items[answers.start[user] : answers.start[user + 1]]:
            rooms[user] += link_start[item + 1] - link_start[item]
    start, found = np.zeros(len(depths) + 1, np.int64), 0
    items, chances = np.empty(rooms.sum(), np.int64), np.empty(rooms.sum(), np.float32)
    for user, depth in enumerate(depths):
        sums, filled = sums_for(min(rooms[user], len(base))), 0
        for some in (always, by_base[:depth]):
            for item in some:
                filled = add_to(sums, filled, item, 0.0)
        for at in range(answers.start[user], answers.start[user + 1]):
            item = answers.items[at]
            for link in range(link_start[item], link_start[item + answers.is_known[at]]):
                filled = add_to(sums, filled, targets[link], gains[link] / answers.sizes[user])
        for slot in sums.slots[:filled]:
            item = items[found] = sums.items[slot]
            chances[found] = np.float32(base[item] + sums.amounts[slot]) * freshness[item]
            found += 1
        start[user + 1] = found
    return start, items[:found], chances[:found]


@kernel(nogil=True)
def best_guesses(
    guesses: Guesses,
    matches: Floats32,
    newest: int,
    leaders: Integers,
    hidden: ItemSets,
    count: int,
) -> Integers:
    """Users x `count` candidates: the leaders, the `newest` best matches, then the best guesses.

    `matches` are for each user's first entries. Hidden items come only if there are too few others.
    """
    candidates, leading = np.empty((len(matches), count), np.int64), places_of(leaders)
    for user in range(len(matches)):
        own = slice(guesses.start[user], guesses.start[user + 1])
        items, merits = guesses.items[own], guesses.chances[own].astype(np.float64)
        heap = shortlist(newest, -np.inf, np.uint64(0))
        for place, match in enumerate(matches[user]):
            if match > heap.grades[0]:
                replace_worst(heap, newest, np.float64(match), np.uint64(place), place, 0.0)
        for place in heap.entries:
            if place >= 0:
                merits[place] = np.inf
        hiding = places_of(hidden.items[hidden.start[user] : hidden.start[user + 1]])
        heap = shortlist(count, -np.inf, np.uint64(0))
        for place, item in enumerate(items):
            merit = np.inf if place_in(leading, item) >= 0 else merits[place]
            merit = 0.0 if place_in(hiding, item) >= 0 else merit
            if beats(merit, np.uint64(item), heap.grades[0], heap.ties[0]):
                replace_worst(heap, count, merit, np.uint64(item), item, 0.0)
        candidates[user] = heap.entries
    return candidates


@kernel(nogil=True)
def with_proposals(
    candidates: Integers, proposals: Integers, hidden: ItemSets, count: int
) -> Integers:
    """Each user's candidates, then up to `count` proposals that are neither those nor hidden."""
    users, known = candidates.shape
    longer = np.full((users, known + count), EMPTY)
    for user in range(users):
        longer[user, :known] = candidates[user]
        own = hidden.items[hidden.start[user] : hidden.start[user + 1]]
        taken, filled, found = sums_for(known + count + len(own)), 0, known
        for some in (candidates[user], own):
            for item in some:
                filled = add_to(taken, filled, item, 0.0)
        for item in proposals[user]:
            if item != EMPTY and found < known + count:
                before = filled
                filled = add_to(taken, filled, item, 0.0)
                if filled > before:
                    longer[user, found] = item
                    found += 1
    return longer
