"""Scores that are a common list plus a personal bonus for a few items."""

from typing import ClassVar, NamedTuple

import numpy as np

from firstrate.arrays import Columns, Floats, Integers
from firstrate.collaborative.live.faded_counts import FadedCounts, Tallies, count_of
from firstrate.core.profiles import Profiles
from firstrate.core.recommender import Recommender
from firstrate.jit import kernel
from firstrate.ranking.lists import ScoreRows

# How many items of the common list are kept in order. A longer list reads every item's score.
LEADERS = 256


class Bonuses(NamedTuple):
    """Profile `u` adds `amounts[start[u]:start[u + 1]]`, none below 0, to distinct `items`."""

    start: Integers
    items: Columns
    amounts: Floats
    common_weights: Floats
    """For each profile, what a count of the common list is worth."""

    @classmethod
    def none(cls, profiles: int) -> "Bonuses":
        start = np.zeros(profiles + 1, np.int64)
        return cls(start, np.empty(0, np.int64), np.empty(0), np.ones(profiles))


class Blend(Recommender):
    """A subclass has the common list in channel 0 of `counts_`, and may add `_bonuses` to it."""

    STATE: ClassVar = {"counts": "counts_"}
    counts_: FadedCounts

    def score_many(self, profiles: Profiles) -> Floats:
        start, items, amounts, weights = self._bonuses(profiles)
        scores = weights[:, None] * self.counts_.counts()
        scores[np.repeat(np.arange(len(profiles)), np.diff(start)), items] += amounts
        return scores

    def shortlists(self, profiles: Profiles, counts: Integers) -> ScoreRows:
        heads = _heads(self.counts_.tallies, self._bonuses(profiles), counts)
        return ScoreRows(*heads, np.arange(len(counts)))

    def _bonuses(self, profiles: Profiles) -> Bonuses:
        return Bonuses.none(len(profiles))


@kernel(nogil=True)
def _heads(
    tallies: Tallies, bonuses: Bonuses, counts: Integers
) -> tuple[Integers, Columns, Floats]:
    """Each profile's items that score above the first leader that it does not need."""
    leaders = tallies.leaders[0, : tallies.width]
    common, known = np.empty(len(leaders)), 0
    ends, floors = np.empty(len(counts), np.int64), np.empty(len(counts))
    for user, count in enumerate(counts):
        end = min(count, len(leaders) - (len(leaders) < tallies.width))
        while end < len(leaders):
            while known <= end:
                common[known], known = count_of(tallies, leaders[known], 0), known + 1
            if common[end] < common[end - 1] or end + 1 == len(leaders) < tallies.width:
                break
            end += 1
        while known < end:
            common[known], known = count_of(tallies, leaders[known], 0), known + 1
        ends[user] = end
        floors[user] = bonuses.common_weights[user] * common[end] if end < len(leaders) else -np.inf

    room = ends.sum() + len(bonuses.items)
    start, items, scores = (
        np.zeros(len(counts) + 1, np.int64),
        np.empty(room, np.int64),
        np.empty(room),
    )
    found, has_bonus = 0, np.zeros(len(leaders), np.bool_)
    for user, end in enumerate(ends):
        weight = bonuses.common_weights[user]
        has_bonus[:end] = False
        for at in range(bonuses.start[user], bonuses.start[user + 1]):
            item = bonuses.items[at]
            count = count_of(tallies, item, 0)
            if count >= common[end - 1]:
                for place in range(end):
                    has_bonus[place] |= leaders[place] == item
            items[found], scores[found] = item, weight * count + bonuses.amounts[at]
            found += scores[found] > floors[user]
        for place in range(end):
            if not has_bonus[place] and weight * common[place] > floors[user]:
                items[found], scores[found] = leaders[place], weight * common[place]
                found += 1
        start[user + 1] = found
    return start, items[:found], scores[:found]
