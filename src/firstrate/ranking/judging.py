"""Where the relevant items stand on a method's lists, and the metrics that follow from that."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Floats, Integers, Mask, offsets_of
from firstrate.core.cases import Cases
from firstrate.core.privacy import without_rare_items
from firstrate.core.profiles import ItemSets
from firstrate.core.training import Training
from firstrate.jit import kernel
from firstrate.metrics import JudgedItems, Lists, Metric
from firstrate.ranking.lists import (
    LAST_KEY,
    NOVELTY_POOL,
    ScoreRows,
    Top,
    best,
    leading_scores,
    mark,
    row_of,
    tie_key,
    tie_salts,
    top_lists,
)
from firstrate.ranking.replay import in_turn
from firstrate.ranking.shortlist import beats
from firstrate.seeds import Keys, name_keys

Measured = dict[str, Any]
"""For each column of the cells, one value a list."""


# Lists are measured in blocks of about this many.
LISTS_AT_ONCE = 20_000


class Ranked(NamedTuple):
    """Some lists, as far as the metrics read them."""

    cases: Integers
    top: Top
    hit_list: Integers
    """As in `Lists`."""
    hit_rank: Integers
    listed: Mask


class Judge:
    """Measures lists for some cases. It keeps the first `kept` items of each."""

    def __init__(
        self,
        training: Training,
        cases: Cases,
        metrics: Sequence[Metric],
        novelty: float = 0,
        kept: int = 0,
    ) -> None:
        self.training, self.cases = training, cases
        self._metrics, self._novelty, self._kept = metrics, novelty, kept
        whole = any(metric.cutoff is None for metric in metrics)
        # Without `novelty`, a rank far down a list is counted rather than sorted for.
        self._counting = whole and not novelty
        read = [m.cutoff or NOVELTY_POOL for m in metrics if m.reads_items or not self._counting]
        self._length = max([kept, *read])
        further = cases.further_items
        self._items = JudgedItems(
            np.append(training.items, further),
            np.append(training.item_keys, name_keys(training.seed, "item ties", further)),
            np.pad(training.item_counts, (0, len(further))),
            cases.replay.stream.final_width if cases.replay else len(training.items),
            len(training.users),
        )
        self._salts = tie_salts(self._items.keys, cases.shown.rated)

    def rank(
        self, rows: ScoreRows, salts: Keys | None = None, counts: Integers | None = None
    ) -> Ranked:
        """`salts` and `counts` are those of the fit, unless a method knows more by now."""
        salts = self._salts if salts is None else salts
        counts = self._items.counts if counts is None else counts
        hidden, relevant, keys = self.cases.hidden, self.cases.relevant, self._items.keys
        top = Top(np.empty((len(rows.users), 0), np.int64), np.empty((len(rows.users), 0)))
        if self._length:
            top = top_lists(rows, salts, hidden, keys, self._length, self._novelty, counts)
        if self._counting:
            return Ranked(rows.users, top, *_count_ranks(rows, hidden, relevant, keys, salts))
        return Ranked(rows.users, top, *_find_ranks(top.items, rows.users, relevant))

    def measure(self, blocks: Sequence[Ranked]) -> Measured:
        cases = np.concatenate([block.cases for block in blocks])
        top = Top(*map(np.concatenate, zip(*(block.top for block in blocks), strict=True)))
        firsts = offsets_of(np.array([len(block.cases) for block in blocks]))
        lists = Lists(
            self._items,
            self.cases,
            cases,
            np.concatenate(
                [block.hit_list + at for block, at in zip(blocks, firsts, strict=False)]
            ),
            np.concatenate([block.hit_rank for block in blocks]),
            np.concatenate([block.listed for block in blocks]),
            top.items,
        )
        measured: Measured = {"case": cases}
        measured |= {metric.name: metric.measure(lists) for metric in self._metrics}
        if self._kept:
            ends = list(enumerate((top.items[:, : self._kept] >= 0).sum(axis=1)))
            measured["item"] = [self._items.ids[top.items[row, :end]] for row, end in ends]
            measured["prediction"] = [top.scores[row, :end] for row, end in ends]
        return measured

    def measure_model(self, model: Any, live: bool = True) -> Iterator[Measured]:
        """A block of lists at a time, with the `seconds` that scoring took.

        In a replay, a copy of a method that keeps learning does so, unless `live` is false.
        """
        blocks: list[Ranked] = []
        seconds: list[float] = []
        for block, taken in self._ranked(model, live):
            blocks.append(block)
            seconds += [taken / len(block.cases)] * len(block.cases)
            if len(seconds) >= LISTS_AT_ONCE:
                yield self.measure(blocks) | {"seconds": seconds}
                blocks, seconds = [], []
        if blocks:
            yield self.measure(blocks) | {"seconds": seconds}

    def _ranked(self, model: Any, live: bool) -> Iterator[tuple[Ranked, float]]:
        replay, counts = self.cases.replay, self._items.counts.copy()
        turns: Iterable[tuple[slice, int]]
        if live and replay and model.is_live:
            model, salts = model.branch(), tie_salts(self._items.keys, replay.shown.rated)
            profiles = replay.shown.keeping(~replay.is_rare)
            turns = in_turn(model, replay, counts if self._novelty else None)
        else:
            profiles = without_rare_items(self.cases.shown, counts, self.training.min_raters, model)
            salts, turns = self._salts, [(slice(0, len(profiles)), len(self.training.items))]
        depths = self.cases.hidden.sizes + max(self._length, NOVELTY_POOL if self._novelty else 0)
        for turn, width in turns:
            for first in range(turn.start, turn.stop, LISTS_AT_ONCE):
                some = slice(first, min(first + LISTS_AT_ONCE, turn.stop))
                wanted, start = None if self._counting else depths[some], perf_counter()
                for rows in leading_scores(model, profiles.part(some), wanted, width):
                    if len(rows.users):
                        seconds = perf_counter() - start
                        ranked = self.rank(rows._replace(users=rows.users + first), salts, counts)
                        yield ranked, seconds
                        start = perf_counter()

    def scores_of(self, model: Any, live: bool = True) -> Floats:
        """Metrics x cases."""
        blocks = list(self.measure_model(model, live))
        order = np.argsort(np.concatenate([block["case"] for block in blocks]))
        rows = []
        for metric in self._metrics:
            values = [block[metric.name] for block in blocks]
            rows.append(metric.pool([*chain(*values)]) if metric.pool else np.concatenate(values))
        return np.array(rows)[:, order]


@kernel(nogil=True)
def _find_ranks(
    top: Columns, cases: Integers, relevant: ItemSets
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """As `_count_ranks`, but from the heads of the lists."""
    hit_list, hit_rank, found = np.empty(top.size, np.int64), np.empty(top.size, np.int64), 0
    listed = np.empty(len(cases), np.bool_)
    for row, case in enumerate(cases):
        listed[row] = top[row, 0] >= 0
        for place, item in enumerate(top[row]):
            for at in range(relevant.start[case], relevant.start[case + 1]):
                if relevant.items[at] == item:
                    hit_list[found], hit_rank[found] = row, place + 1
                    found += 1
    return hit_list[:found], hit_rank[:found], listed


@kernel(nogil=True)
def _count_ranks(
    rows: ScoreRows, hidden: ItemSets, relevant: ItemSets, keys: Keys, salts: Keys
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """The list and rank of every relevant item that is listed, and whether each list has any item.

    Only the relevant items are sorted. Every other item just counts against those that it beats.
    """
    room = 0
    for user in rows.users:
        room += relevant.start[user + 1] - relevant.start[user]
    hit_list, hit_rank, found = np.empty(room, np.int64), np.empty(room, np.int64), 0
    listed = np.zeros(len(rows.users), np.bool_)
    is_hidden, irrelevant = np.zeros(len(keys), np.bool_), np.ones(len(keys), np.bool_)
    for row, user in enumerate(rows.users):
        items, scores = row_of(rows, row)
        salt, wanted = salts[user], relevant.start[user + 1] - relevant.start[user]
        mark(is_hidden, hidden, user, True)
        mark(irrelevant, relevant, user, False)
        hits = best(items, scores, irrelevant, keys, salt, wanted)
        size = 1
        while size <= len(hits):
            size *= 2
        # Padding to a power of two lets the search below run without branches.
        hit_scores, hit_ties = np.full(size, -np.inf), np.full(size, LAST_KEY)
        for hit, place in enumerate(hits):
            hit_scores[hit], hit_ties[hit] = scores[place], tie_key(keys[items[place]], salt)
        just_ahead = np.zeros(size, np.int64)
        for place, item in enumerate(items):
            own = np.float64(scores[place])
            if own == own and not is_hidden[item]:
                listed[row] = True
                behind, step, tie = 0, size >> 1, tie_key(keys[item], salt)
                while step:
                    probe = np.uint64(behind + step - 1)
                    behind += step * beats(hit_scores[probe], hit_ties[probe], own, tie)
                    step >>= 1
                just_ahead[behind] += 1
        rank = 0
        for hit in range(len(hits)):
            rank += just_ahead[hit]
            hit_list[found], hit_rank[found] = row, rank
            found += 1
        mark(is_hidden, hidden, user, False)
        mark(irrelevant, relevant, user, True)
    return hit_list[:found], hit_rank[:found], listed
