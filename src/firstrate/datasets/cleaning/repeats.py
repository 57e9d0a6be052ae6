"""One value for each user and item: the latest rating, or the best event."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.datasets.cleaning.times import UNCLEAR
from firstrate.datasets.data import NO_REVISIONS, Ratings, Revisions, Times, as_written
from firstrate.datasets.tabular.cells import Mask

ROWS_AT_ONCE = 1 << 19
SAME = "repeated the same rating of the same item"
REPLACED = "replaced by the user's later rating of the same item"
AVERAGED = "averaged with the user's other rating of the same item, as no time tells which is later"
MET_AGAIN = "repeated a user's earlier event with the same item"


class Merged(NamedTuple):
    ratings: Ratings
    rows: NDArray[np.intp]
    """For each pair, one of its rows at its first time."""
    times: Times
    """Each pair's first time: NaN if none of its rows has one."""
    revisions: Revisions
    changes: Counter[str]
    undecided: bool
    """Whether an unclear time would have decided between two ratings."""


def merge_by_users(rows: Ratings, times: Times | None, is_events: bool) -> Iterator[Merged]:
    """Merge a run of users at a time, which keeps time linear and memory small."""
    run_of_user = np.cumsum(np.bincount(rows.user)) // ROWS_AT_ONCE
    runs = run_of_user.astype(np.uint16)[rows.user]
    ends = np.cumsum(np.bincount(runs))
    for some in np.split(np.argsort(runs, kind="stable"), ends[:-1]):
        if len(some):
            yield merge(_taken(rows, some), None if times is None else times[some], is_events)


def merge(rows: Ratings, times: Times | None, is_events: bool) -> Merged:
    """`rows` are in any order. Ratings whose order is open, by a tie or a gap, get their mean.

    >>> rows = Ratings(np.zeros(3, "i4"), np.zeros(3, "i4"), np.array([5, 2, 4], "f4"))
    >>> merged = merge(rows, np.array([20.0, 10.0, 20.0]), is_events=False)
    >>> merged.ratings.value, merged.times, merged.revisions.value, merged.revisions.until
    (array([4.5], dtype=float32), array([10.]), array([2.], dtype=float32), array([20.]))
    """
    pairs = rows.user.astype(np.int64) << 32 | rows.item
    order = np.argsort(pairs)
    starts = _changes(pairs[order])
    times = np.full(len(order), np.nan) if times is None else times
    repeated = ~starts | np.append(~starts[1:], False)
    some = order[repeated]
    order[repeated] = some = some[np.lexsort((some, rows.value[some], times[some], pairs[some]))]
    firsts = order[starts]
    ratings = _taken(rows, firsts)
    if not len(some):
        return Merged(ratings, firsts, times[firsts], NO_REVISIONS, Counter(), False)

    # From here on, only the pairs with several rows. A step is a pair's rows at one time.
    entries = (np.cumsum(starts) - 1)[repeated]
    values, moments = as_written(rows.value[some]), np.fmin(times[some], np.inf)
    pair_starts, step_starts = _changes(entries), _changes(entries) | _changes(moments)
    pair, step = np.cumsum(pair_starts) - 1, np.cumsum(step_starts) - 1
    step_pair = pair[step_starts]
    is_last = np.append(_changes(step_pair)[1:], True)
    if is_events:
        # Values lie below 2, so that no pair's best reaches into the next.
        best = np.maximum.accumulate(values + 2 * pair) - 2 * pair
        step_values = best[np.append(step_starts[1:], True)]
        changes, undecided = Counter({MET_AGAIN: len(some) - len(entries[pair_starts])}), False
    else:
        step_values = np.bincount(step, values) / np.bincount(step)
        undated = np.isinf(moments[step_starts][is_last])
        standing = is_last[step] | undated[pair]
        step_values[is_last] = np.bincount(pair, values * standing) / np.bincount(pair, standing)
        disputed = np.bincount(pair, values != values[pair_starts][pair])[pair] > 0
        changes = Counter(
            {
                SAME: int((~disputed & ~pair_starts).sum()),
                REPLACED: int((disputed & ~standing).sum()),
                AVERAGED: int((disputed & standing).sum() - (disputed & pair_starts).sum()),
            }
        )
        undecided = bool((disputed & (moments == UNCLEAR)).any())
    ratings.value[entries[pair_starts]] = step_values[is_last]
    old = np.flatnonzero(~is_last[:-1] & (step_values[:-1] != step_values[1:]))
    until = moments[step_starts][old + 1]
    revisions = Revisions(entries[step_starts][old], step_values[old].astype(np.float32), until)
    return Merged(ratings, firsts, times[firsts], revisions, changes, undecided)


def _taken(rows: Ratings, some: NDArray[np.intp]) -> Ratings:
    return Ratings(rows.user[some], rows.item[some], rows.value[some])


def _changes(values: np.ndarray) -> Mask:
    """Where a value differs from the one before it."""
    return np.append(np.ones(len(values[:1]), bool), values[1:] != values[:-1])
