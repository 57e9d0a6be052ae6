"""Links from each item to its closest, which catch what is too local for personas: sequels."""

from typing import Any, ClassVar

import numpy as np

from firstrate.arrays import Floats32, Integers, Integers32
from firstrate.collaborative.item_sums import place_in, places_of
from firstrate.collaborative.stacking.history import SHRINKAGE, History
from firstrate.collaborative.stacking.weighted_answers import UNKNOWN, Answers
from firstrate.core.catalogue import Catalogue
from firstrate.core.storable import Storable
from firstrate.jit import kernel
from firstrate.ranking.shortlist import replace_worst, shortlist

NEIGHBOURS = 100
MAX_LINKS = 6_000_000
# Two ratings of a user are paired if fewer than this many lie between them, which bounds the work.
WINDOW = 150
VISIT_GAP_SECONDS = 3600
# Within a visit, a pair counts by how few ratings lie between its two.
NEARNESS = (1 / (1 + np.arange(WINDOW + 1) / 20)).astype(np.float32)
# Agreement between ratings is noisier than being rated together.
TASTE_SHRINKAGE = 20
COSINE, STRONG, LIFT, CHANCE, VISIT, AGREEMENT = range(6)


class Links(Storable):
    """Item `i` links to `targets[start[i]:start[i + 1]]`, with six measures of each link."""

    KIND = "newcomer links"
    STATE: ClassVar = {
        "start": "start",
        "targets": "targets",
        "measures": "measures",
        "chances": "chances",
        "gains": "gains",
    }

    def __init__(self, history: History) -> None:
        raters, activity = history.raters, history.activity
        lengths = np.sqrt(raters + SHRINKAGE)
        # A user with m ratings shows each of them with a chance in proportion to 1/m.
        shows = (1 / (activity + SHRINKAGE))[history.users]
        wanted = np.minimum(history.item_sums(activity[history.users] - 1), NEIGHBOURS)
        wanted[history.common_items :] = 0
        room = np.minimum(np.cumsum(np.append(0, wanted.astype(np.int64))), MAX_LINKS)
        sources, self.targets, sums = _closest(
            np.append(0, np.cumsum(raters, dtype=np.int64)),
            np.argsort(history.items, kind="stable"),
            history.users,
            history.start,
            history.items,
            np.column_stack([shows, history.liked, history.taste]),
            np.cumsum(np.diff(history.times, prepend=0) > VISIT_GAP_SECONDS, dtype=np.int32),
            lengths,
            np.diff(room),
            history.common_items,
        )
        self.start = np.searchsorted(sources, np.arange(len(raters) + 1))
        together, liked, agreement, visits = sums.T

        def outer(values: np.ndarray) -> Floats32:
            return values[sources] * values[self.targets]

        cosine = together / outer(lengths)
        # If users differed only in activity, this would be the cosine.
        usual = outer(history.item_sums(activity[history.users]) / lengths) / (activity @ activity)
        chance = liked / (history.item_sums(shows) + 3 * shows.mean())[sources]
        timed = np.ptp(history.times) > 0
        measures = np.column_stack(
            [
                cosine,
                np.maximum(cosine - usual, 0) ** 2,
                np.maximum(np.log((cosine + 0.03) / (usual + 0.03)), 0),
                chance**2,
                timed * (visits / outer(lengths)) ** 2,
                agreement / outer(np.sqrt(raters + TASTE_SHRINKAGE)),
            ]
        )
        self.measures = measures.astype(np.float16).astype(np.float32)  # As a file holds them.
        self.chances = (history.item_sums(history.liked) + 0.5) / (shows.sum() + 1)
        self.gains = np.maximum(chance - self.chances[self.targets], 0)

    def state(self) -> dict[str, Any]:
        halves = self.measures.astype(np.float16)
        return super().state() | ({"measures": halves} if (halves == self.measures).all() else {})

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.measures = self.measures.astype(np.float32)

    def features(
        self, answers: Answers, candidates: Integers
    ) -> tuple[list[Floats32], list[Floats32]]:
        """How close each candidate is to the known items, and what else the links say."""
        links = self.start, self.targets, self.measures
        known, taste, latest, unknown = _gather(*links, answers, candidates)
        # The root of a sum of squares lets one strong link outweigh many weak ones.
        closeness = [*np.sqrt(known[[STRONG, CHANCE, VISIT]]), known[COSINE], known[LIFT]]
        ratings = [known[AGREEMENT], taste[COSINE], taste[AGREEMENT]]
        others = [latest[COSINE], np.sqrt(unknown[STRONG]), unknown[COSINE]]
        return closeness, ratings + others


@kernel()
def _closest(
    first: Integers,
    entries: Integers,
    users: Integers32,
    start: Integers,
    items: Integers32,
    values: Floats32,
    visits: Integers32,
    lengths: Floats32,
    wanted: Integers,
    common_items: int,
) -> tuple[Integers32, Integers32, Floats32]:
    """The `wanted` links of each item with the highest cosine, and four sums over their users."""
    sources, targets = np.empty(wanted.sum(), np.int32), np.empty(wanted.sum(), np.int32)
    kept, sums = np.empty((len(targets), 4), np.float32), np.zeros((len(lengths), 4), np.float32)
    met, found = np.empty(len(lengths) + 1, np.int32), 0
    for item in range(len(wanted)):
        if not wanted[item]:
            continue
        count = 0
        for at in entries[first[item] : first[item + 1]]:
            shows, taste, visit, user = values[at, 0], values[at, 2], visits[at], users[at]
            for other in range(max(start[user], at - WINDOW), min(start[user + 1], at + WINDOW)):
                target = met[count] = items[other]
                count += sums[target, 0] == 0
                sums[target, 0] += 1
                sums[target, 1] += shows * values[other, 1]
                sums[target, 2] += taste * values[other, 2]
                sums[target, 3] += (visit == visits[other]) * NEARNESS[abs(at - other)]
        heap = shortlist(wanted[item], 0.0, np.uint64(0))
        for target in met[:count].astype(np.int64):
            grade = np.float64(sums[target, 0] / lengths[target])
            if grade > heap.grades[0] and target != item and target < common_items:
                replace_worst(heap, wanted[item], grade, np.uint64(target), int(target), 0.0)
        for chosen in heap.entries:
            if chosen >= 0:
                sources[found], targets[found] = item, chosen
                for column in range(4):
                    kept[found, column] = sums[chosen, column]
                found += 1
        for target in met[:count]:
            for column in range(4):
                sums[target, column] = 0
    return sources[:found], targets[:found], kept[:found]


@kernel(nogil=True)
def _gather(
    start: Integers, targets: Integers32, measures: Floats32, answers: Answers, candidates: Integers
) -> Floats32:
    """Ways x measures x users x candidates: sums over the links from a user's answers."""
    users, count = candidates.shape
    sums = np.zeros((UNKNOWN + 1, measures.shape[1], users, count), np.float32)
    for user in range(users):
        places = places_of(candidates[user])
        for at in range(answers.start[user], answers.start[user + 1]):
            for link in range(start[answers.items[at]], start[answers.items[at] + 1]):
                place = place_in(places, targets[link])
                for way in range(len(sums) if place >= 0 else 0):
                    for kind in range(measures.shape[1]):
                        sums[way, kind, user, place] += (
                            answers.weights[at, way] * measures[link, kind]
                        )
    return sums
