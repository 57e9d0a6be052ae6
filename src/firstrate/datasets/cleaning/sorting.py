"""From rows in the files' order to a log, and an account of the rows that repeat others."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from firstrate.arrays import occurrences, offsets_of
from firstrate.core.log import Log, Rows, encode, log_order
from firstrate.datasets.cleaning.collect import Collected
from firstrate.datasets.cleaning.times import UNCLEAR
from firstrate.datasets.tabular.threads import side_by_side
from firstrate.errors import InputError

MAX_UNDATED_SHARE = 0.01
SAME = "repeated the same rating of the same item"
REPLACED = "replaced by the user's later rating of the same item"
AVERAGED = "averaged with the user's other rating of the same item, as no time tells which is later"
MET_AGAIN = "repeated a user's earlier event with the same item"


class SortedLog(NamedTuple):
    log: Log
    repeats: Counter[str]
    """How many rows are merged with another in the users x items matrix, for each reason."""
    times_problem: str
    """Why the log has no times although its files have some."""


def sort_into_log(read: Collected, is_events: bool) -> SortedLog:
    """Sort the rows of `read` in place, since a copy might not fit into memory."""
    user, item, value = read.rows
    order, (codes, levels), counts = side_by_side(
        lambda: log_order(user, item, read.times),
        lambda: encode(value),
        lambda: occurrences(user, len(read.users)),
    )
    for column in (item, codes, read.times):
        if column is not None:
            column[:] = column[order]
    del order
    log = Log(Rows(offsets_of(counts), item.view(np.uint32), codes, levels), read.times)
    problem = _times_problem(read)
    if is_events:
        repeats = Counter({MET_AGAIN: int(np.count_nonzero(~log.starts_of_pairs()))})
    else:
        repeats = count_repeated_ratings(log, problem)
    if problem:
        # The times that could be read have their last say here.
        log = Log((log if is_events else log.merged(is_events)).rows, None)
    return SortedLog(log, repeats, problem)


def count_repeated_ratings(log: Log, times_problem: str = "") -> Counter[str]:
    """It refuses two ratings of an item between which an unreadable time would have to decide."""
    is_first = log.starts_of_pairs()
    rows = np.flatnonzero(~(is_first & np.roll(is_first, -1)))
    is_first, codes = is_first[rows], log.rows.codes[rows]
    times = np.full(len(rows), np.nan) if log.times is None else log.times[rows]
    pair = np.cumsum(is_first) - 1
    is_disputed = np.bincount(pair, codes != codes[is_first][pair])[pair] > 0
    if (is_disputed & (times == UNCLEAR)).any():
        raise InputError(f"{times_problem} Times decide between two ratings of one item here.")
    last_time = times[np.roll(is_first, -1)][pair]
    stands = (times == last_time) | np.isnan(last_time)
    return Counter(
        {
            SAME: int((~is_disputed & ~is_first).sum()),
            REPLACED: int((is_disputed & ~stands).sum()),
            AVERAGED: int((is_disputed & stands).sum() - (is_disputed & is_first).sum()),
        }
    )


def _times_problem(read: Collected) -> str:
    if read.times is None or read.times_problem:
        return read.times_problem
    undated = np.count_nonzero(np.isnan(read.times)) - read.strays.rows
    if undated <= MAX_UNDATED_SHARE * len(read.times):
        return ""
    return (
        f"{read.first_undated}: the row has no time. That holds for {undated:,} of "
        f"{len(read.times):,} rows, and the limit is {MAX_UNDATED_SHARE:.0%}. Fill them in, or "
        "remove those rows."
    )
