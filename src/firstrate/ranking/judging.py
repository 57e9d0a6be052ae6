"""Where the relevant items stand on a method's lists, and the metrics that follow from that."""

from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.core.cases import Cases
from firstrate.core.privacy import without_rare_items
from firstrate.core.profiles import ItemSets
from firstrate.core.training import Training
from firstrate.jit import kernel
from firstrate.metrics import Lists, Metric
from firstrate.ranking.lists import (
    LAST_KEY,
    NOVELTY_POOL,
    ScoreRows,
    Top,
    best,
    mark,
    row_of,
    tie_key,
    tie_salts,
    top_lists,
    user_batches,
)
from firstrate.ranking.shortlist import beats
from firstrate.seeds import Keys

Measured = dict[str, Any]
"""For each column of the cells, one value a list."""


class Judge:
    """Measures lists made from one training set. It keeps the first `kept` items of each."""

    def __init__(
        self, training: Training, metrics: Sequence[Metric], novelty: float = 0, kept: int = 0
    ) -> None:
        self._training, self._metrics, self._novelty, self._kept = training, metrics, novelty, kept
        whole = any(metric.cutoff is None for metric in metrics)
        # Without `novelty`, a rank far down a list is counted rather than sorted for.
        self._counting = whole and not novelty
        read = [m.cutoff or NOVELTY_POOL for m in metrics if m.reads_items or not self._counting]
        self._length = max([kept, *read])

    def measure(self, rows: ScoreRows, cases: Cases) -> Measured:
        training, keys, shown = self._training, self._training.item_keys, cases.shown.rated
        top = Top(np.empty((len(rows.users), 0), np.int64), np.empty(0))
        if self._length:
            counts = training.item_counts
            top = top_lists(rows, shown, cases.hidden, keys, self._length, self._novelty, counts)
        if self._counting:
            salts = tie_salts(keys, shown)
            hit_list, hit_rank, listed = _count_ranks(
                rows, cases.hidden, cases.relevant, keys, salts
            )
        else:
            wanted = cases.relevant.owners * len(keys) + cases.relevant.items
            is_hit = np.isin(rows.users[:, None] * len(keys) + top.items, wanted) & (top.items >= 0)
            hit_list, place = np.nonzero(is_hit)
            hit_rank, listed = place + 1, top.items[:, 0] >= 0
        lists = Lists(training, cases, rows.users, hit_list, hit_rank, listed, top.items)
        measured: Measured = {metric.name: metric.measure(lists) for metric in self._metrics}
        if self._kept:
            lengths = (top.items[:, : self._kept] >= 0).sum(axis=1)
            measured["item"] = [
                training.items[r[:n]] for r, n in zip(top.items, lengths, strict=True)
            ]
            measured["prediction"] = [r[:n] for r, n in zip(top.scores, lengths, strict=True)]
        return measured

    def measure_model(self, model: Any, cases: Cases) -> Iterator[Measured]:
        """A block of users at a time, with the `seconds` that scoring took."""
        for users in user_batches(len(cases.users), len(self._training.items)):
            part = cases.part(users)
            start = perf_counter()
            scores = model.score_many(without_rare_items(part.shown, self._training.is_rare, model))
            seconds = np.full(len(scores), (perf_counter() - start) / len(scores))
            measured = self.measure(ScoreRows.dense(scores), part)
            yield {"user": part.users, "seconds": seconds} | measured


def user_scores(
    model: Any, training: Training, cases: Cases, *metrics: Metric
) -> NDArray[np.float64]:
    """Metrics x the users of some cases, such as those of a rehearsal."""
    blocks = list(Judge(training, metrics).measure_model(model, cases))
    rows = []
    for metric in metrics:
        values = [value for block in blocks for value in block[metric.name]]
        rows.append(metric.pool(values) if metric.pool else values)
    return np.array(rows)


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
