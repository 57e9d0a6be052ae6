"""What the personal methods that keep learning share: the trend, and which items are still rare."""

from typing import ClassVar, NamedTuple, Self

import numpy as np

from firstrate.arrays import Columns, Floats, Integers
from firstrate.collaborative.item_sums import add_to, sums_for
from firstrate.collaborative.live.blend import LEADERS, Blend, Bonuses
from firstrate.collaborative.live.faded_counts import FadedCounts, Tallies, count_of
from firstrate.collaborative.live.faded_links import FadedLinks, Table, scale_of
from firstrate.collaborative.live.trend import best_half_life
from firstrate.collaborative.parameters import checked_days
from firstrate.collaborative.sharing import shared
from firstrate.config.durations import DAY
from firstrate.core.stream import Stream
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.jit import kernel

TREND, PEOPLE = 0, 1


class PersonalTrend(Blend):
    """A subclass has `_start`, `_learn` and `_bonuses`. Its fit is one long update.

    `trend_half_life` is in days. By default it is what serves the visitors of a rehearsal best.
    """

    STATE: ClassVar = Blend.STATE | {"min_raters": "min_raters_", "relevant": "relevant_"}
    # Links of rare items, and of small segments, are kept until more people make them common.
    holds_histories = True

    def __init__(self, trend_half_life: float | None) -> None:
        self.trend_half_life = trend_half_life and checked_days("trend_half_life", trend_half_life)

    def fit(self, training: Training) -> Self:
        given = self.trend_half_life
        half_life = given * DAY if given else best_half_life(training, is_live=True)
        self.counts_ = FadedCounts([half_life, np.inf], LEADERS, led=1)
        self.counts_.widen(len(training.items))
        self.min_raters_, self.relevant_ = training.min_raters, training.relevant
        self._start(training)
        for update in stream_of(training).updates(self.history_length):
            self.update(update)
        return self

    def update(self, update: Update) -> None:
        weights = np.empty((len(update.items), 2))
        weights[:, TREND], weights[:, PEOPLE] = update.likes, update.is_first
        self.counts_.add(update.items, update.first_times, weights, update.width)
        self._learn(update)

    def _shrunk(self, links: FadedLinks, sources: "Sources", shrinkage: float) -> Bonuses:
        counts, least = self.counts_.tallies, self.min_raters_
        return Bonuses(*shrunk_shares(links.table, links.clock, sources, shrinkage, counts, least))

    def _start(self, training: Training) -> None:
        raise NotImplementedError

    def _learn(self, update: Update) -> None:
        raise NotImplementedError


def stream_of(training: Training) -> Stream:
    return shared((training, "stream"), lambda: Stream.of_all(training.data, training.relevant))


class Sources(NamedTuple):
    """Profile `u` draws on the sources `rows[start[u]:start[u + 1]]`, each with a weight."""

    start: Integers
    rows: Integers
    weights: Floats


@kernel(nogil=True)
def shrunk_shares(
    table: Table,
    clock: float,
    sources: Sources,
    shrinkage: float,
    tallies: Tallies,
    min_raters: int,
) -> tuple[Integers, Columns, Floats, Floats]:
    """`Bonuses` that give each item its mean share of a profile's sources.

    Each source counts as if it also had `shrinkage` events that follow the trend.
    """
    users, trend = len(sources.start) - 1, max(count_of(tallies, -1, TREND), 1e-300)
    rooms = np.zeros(users, np.int64)
    for user in range(users):
        for row in sources.rows[sources.start[user] : sources.start[user + 1]]:
            rooms[user] += table.fill[row] if scale_of(table, row, clock) else 0
        rooms[user] = min(rooms[user], tallies.width)
    start, common_weights = np.zeros(users + 1, np.int64), np.full(users, 1 / trend)
    items, amounts, found = np.empty(rooms.sum(), np.int64), np.empty(rooms.sum()), 0
    for user in range(users):
        sums, filled, weights, common = sums_for(rooms[user]), 0, 0.0, 0.0
        for at in range(sources.start[user], sources.start[user + 1]):
            row, weight = sources.rows[at], sources.weights[at]
            scale = scale_of(table, row, clock)
            if not scale:
                continue
            share = weight / (scale * table.totals[row, 0] + shrinkage)
            weights, common = weights + weight, common + share * shrinkage
            for slot in range(table.start[row], table.start[row] + table.size[row]):
                if table.counts[slot, 0] > 0:
                    amount = share * scale * table.counts[slot, 0]
                    filled = add_to(sums, filled, table.items[slot], amount)
        for slot in sums.slots[:filled]:
            if tallies.sums[sums.items[slot] + 1, PEOPLE] >= min_raters:
                items[found], amounts[found] = sums.items[slot], sums.amounts[slot] / weights
                found += 1
        start[user + 1] = found
        common_weights[user] *= common / weights if weights else 1
    return start, items[:found], amounts[:found], common_weights
