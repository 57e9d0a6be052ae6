"""Nearest recent sessions, weighted as in STAN (Garg et al., 2019) and found as in VMIS-kNN."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from firstrate.arrays import Columns, Floats, Integers
from firstrate.collaborative.item_sums import add_to, sums_for
from firstrate.collaborative.live.blend import Bonuses
from firstrate.collaborative.live.faded_counts import Tallies, count_of
from firstrate.collaborative.live.personal_trend import (
    PEOPLE,
    TREND,
    PersonalTrend,
    Sources,
)
from firstrate.collaborative.live.plain_lists import half_lives_to_try
from firstrate.collaborative.live.sequences import NEGLIGIBLE, latest_items
from firstrate.collaborative.live.session_index import NONE, Chains, SessionIndex, is_held
from firstrate.collaborative.parameters import checked_count, checked_days, checked_number
from firstrate.config.durations import DAY
from firstrate.core.profiles import Profiles
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, drain, replace_worst, shortlist

MAX_SHOWN = 50
# A neighbour offers the items within this many steps of the one that it shares.
MAX_STEPS = 100


class Settings(NamedTuple):
    neighbors: int
    sample: int
    half_life: float
    """In seconds."""
    nearness: float
    trend: float
    min_raters: int


class SessionKNN(PersonalTrend):
    """Scores what the most similar of the recent users liked. A user's history is one session.

    Each shown item brings its latest `sample` users. The last item has weight 1, and each earlier
    one `memory` times that of the next. A user's similarity is the sum of the shared items' weights
    over the root of their history's length, halved for every `half_life` days since their last
    event. The best `neighbors` vote with that for each of their likes, times `nearness` for each
    step between it and the latest shared item. The votes, as shares, have the weight 1 - `trend`.
    """

    KIND = "session knn"
    STATE: ClassVar = (
        PersonalTrend.STATE
        | {
            name: name
            for name in ("neighbors", "sample", "memory", "half_life", "nearness", "trend")
        }
        | {"index": "index_"}
    )
    history_length = 2

    def __init__(
        self,
        neighbors: int = 200,
        memory: float = 0.7,
        half_life: float = 365,
        nearness: float = 0.9,
        trend: float = 0.3,
        sample: int = 1000,
        max_events: int = 2**21,
        trend_half_life: float | None = None,
    ) -> None:
        super().__init__(trend_half_life)
        self.neighbors = checked_count("neighbors", neighbors, 10_000)
        self.sample = checked_count("sample", sample, 100_000)
        self.max_events = checked_count("max_events", max_events, 2**28)
        self.memory = checked_number("memory", memory, 0, 1)
        self.nearness = checked_number("nearness", nearness, 0, 1)
        self.trend = checked_number("trend", trend, 0, 1)
        self.half_life = checked_days("half_life", half_life)

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        space = {
            "neighbors": {"min": 50, "max": 1000, "limits": [5, 5000], "log": True},
            "memory": {"min": 0.2, "max": 1.0, "limits": [0.0, 1.0], "natural": "both"},
            "nearness": {"min": 0.6, "max": 1.0, "limits": [0.1, 1.0], "natural": "max"},
            "trend": {"min": 0.0, "max": 1.0, "natural": "both"},
        }
        fading = {"half_life": half_lives_to_try(training, shortest=1 / 300)}
        return space if training.times is None else space | fading

    def _start(self, training: Training) -> None:
        self.index_ = SessionIndex(self.max_events)

    def _learn(self, update: Update) -> None:
        self.index_.add(update)

    def _bonuses(self, profiles: Profiles) -> Bonuses:
        shown = Sources(*latest_items(profiles.shown, self.memory, MAX_SHOWN))
        half_life, trend = self.half_life * DAY, max(self.trend, 1e-30)
        settings = Settings(
            self.neighbors, self.sample, half_life, self.nearness, trend, self.min_raters_
        )
        index = self.index_
        return Bonuses(*_votes(index.chains, index.count, shown, settings, self.counts_.tallies))


@kernel(nogil=True)
def _votes(
    chains: Chains, count: int, shown: Sources, settings: Settings, tallies: Tallies
) -> tuple[Integers, Columns, Floats, Floats]:
    users, mask = len(shown.start) - 1, len(chains.items) - 1
    start = np.zeros(users + 1, np.int64)
    common_weights = np.full(users, 1 / max(count_of(tallies, -1, TREND), 1e-300))
    items, amounts, found = np.empty(1024, np.int64), np.empty(1024), 0
    for user in range(users):
        own = slice(shown.start[user], shown.start[user + 1])
        events, similarities = _neighbours(
            chains, count, shown.rows[own], shown.weights[own], settings
        )
        room = 0
        for event in events:
            room += min(chains.lengths[chains.sessions[event & mask] & mask], 2 * MAX_STEPS)
        sums, filled, total = sums_for(min(room, tallies.width)), 0, 0.0
        for shared, similarity in zip(events, similarities):  # noqa: B905
            for steps in (chains.before, chains.after):
                event, vote, taken = steps[shared & mask], similarity * settings.nearness, 0
                while event != NONE and taken < MAX_STEPS and vote > NEGLIGIBLE * similarity:
                    if chains.is_liked[event & mask]:
                        filled = add_to(sums, filled, chains.items[event & mask], vote)
                        total += vote
                    event, vote, taken = steps[event & mask], vote * settings.nearness, taken + 1
        if found + filled > len(items):
            room = 2 * (found + filled) - len(items)
            items = np.concatenate((items, np.empty(room, np.int64)))
            amounts = np.concatenate((amounts, np.empty(room)))
        for slot in sums.slots[:filled]:
            if tallies.sums[sums.items[slot] + 1, PEOPLE] >= settings.min_raters:
                items[found] = sums.items[slot]
                amounts[found] = (1 - settings.trend) * sums.amounts[slot] / total
                found += 1
        start[user + 1] = found
        common_weights[user] *= settings.trend if filled else 1
    return start, items[:found], amounts[:found], common_weights


@kernel(nogil=True)
def _neighbours(
    chains: Chains, count: int, items: Columns, weights: Floats, settings: Settings
) -> tuple[Integers, Floats]:
    """The most similar sessions' events with the latest shared item, and their similarities."""
    mask, room = len(chains.items) - 1, min(len(items) * settings.sample, count)
    overlaps, filled, shared = sums_for(room), 0, np.empty(room, np.int64)
    for at, item in enumerate(items):
        event, taken = chains.latest[item] if item < len(chains.latest) else NONE, 0
        while is_held(chains, count, event) and taken < settings.sample:
            session = chains.sessions[event & mask]
            if is_held(chains, count, session):
                known = filled
                filled = add_to(overlaps, filled, session & mask, weights[at])
                if filled > known:
                    shared[known] = event
            event, taken = chains.same_item[event & mask], taken + 1
    now = chains.times[(count - 1) & mask]
    heap = shortlist(max(min(settings.neighbors, filled), 1), 0.0, np.uint64(0))
    for place, slot in enumerate(overlaps.slots[:filled]):
        session = overlaps.items[slot]
        halvings = min(max(now - chains.last_times[session], 0) / settings.half_life, 200)
        similarity = overlaps.amounts[slot] / np.sqrt(chains.lengths[session]) * np.exp2(-halvings)
        tie = np.uint64(count - shared[place])  # The later session wins.
        if beats(similarity, tie, heap.grades[0], heap.ties[0]):
            replace_worst(heap, len(heap.grades), similarity, tie, shared[place], similarity)
    return drain(heap)
