"""What the rankers learn from: rehearsed newcomers, judged by experts that never saw them."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from firstrate.arrays import Columns, Integers, concatenated_ranges
from firstrate.collaborative.item_sums import EMPTY, place_in, places_of
from firstrate.collaborative.stacking.experts import Experts
from firstrate.collaborative.stacking.item_features import PLAIN_LISTS
from firstrate.collaborative.stacking.live_experts import LiveExperts
from firstrate.collaborative.stacking.logistic import TrainingPairs
from firstrate.collaborative.stacking.panel import BATCH_USERS, KINDS, consult
from firstrate.core.cases import Cases
from firstrate.core.privacy import without_rare_items
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.training import Rehearsal, Training
from firstrate.jit import kernel
from firstrate.ranking.rehearsals import AT_RANDOM, rehearsals
from firstrate.ranking.replay import in_turn
from firstrate.seeds import generator, name_keys, pair_keys

REHEARSALS, USERS = 3, 700
# Most real arrivals leave after a few items, so a replay needs more of them.
REPLAYED_USERS = 2000
MAX_SIZES = 4
NO_CANDIDATE, MISS, HIT = -1, 0, 1
# A kind of profile that fewer users gave is learned from all the kinds together.
ENOUGH_USERS = 30
# A simulated interview asks this many questions, drawn from that many of the most rated items.
INTERVIEWS = np.array([[5, 15], [10, 30], [10, 100], [20, 200]])


def rehearse(
    training: Training, max_items: int, half_life: float
) -> tuple[int, list[TrainingPairs | None]]:
    """The best plain list of the fit, and the training pairs for each kind of profile."""
    merits, met = np.zeros(PLAIN_LISTS), 0
    parts: list[tuple[int, TrainingPairs]] = []
    for earlier, cases in _rehearsals(training):
        experts, live = Experts(earlier, max_items), LiveExperts(earlier, half_life)
        first = cases.part(np.flatnonzero(cases.sizes == cases.sizes.min()))
        merits += experts.plain_hits(first.relevant)
        experts.follow(int(merits.argmax()))
        users = pd.Index(np.unique(cases.users))
        # The replay comes last, as it updates the live experts.
        asked = (
            []
            if len(cases.shown.unknown.items)
            else [_interviews(training, earlier, first, experts)]
        )
        for group in (*asked, cases):
            numbers = met + users.get_indexer(group.users)
            parts += _lists(experts, live, group, numbers, earlier)
        met += len(users)
    return int(merits.argmax()), [_of_kind(parts, kind) for kind in KINDS]


def _rehearsals(training: Training) -> Iterator[tuple[Training, Cases]]:
    """Rehearsals of the study's own protocol or, if the data allows none, with random ratings."""
    study = training.rehearsal or AT_RANDOM
    sizes = sorted(set(study.sizes) - {0}) or [1]
    sizes = [sizes[place] for place in np.linspace(len(sizes) - 1, 0, MAX_SIZES, dtype=int)]
    for play in (study.play, AT_RANDOM.play):
        plan, found = Rehearsal(play, sorted({0, *sizes})), None
        users = REPLAYED_USERS if play is study.play and study.in_time else USERS
        for found in rehearsals(training, REHEARSALS, users, plan, admits_short_histories=True):
            yield found
        if found:
            return


def _interviews(training: Training, earlier: Training, cases: Cases, experts: Experts) -> Cases:
    """The same users, who answer questions from a random half of their items."""
    rows, count = training.rows, len(cases.users)
    users = pd.Index(training.users).get_indexer(cases.users)
    sizes = np.diff(rows.start)[users]
    owners, entries = (
        np.repeat(np.arange(count), sizes),
        concatenated_ranges(rows.start[users], sizes),
    )
    keys = name_keys(training.seed, "answerable", cases.users)[owners]
    answerable = pair_keys(keys, training.item_keys[rows.items[entries]]) % 2 == 0
    items = pd.Index(earlier.items).get_indexer(training.items)[rows.items[entries]]
    ratings = rows.levels[rows.codes[entries]]
    known = answerable & (items >= 0)
    liked = ~answerable & (items >= 0) & (ratings >= training.relevant)

    random, by_popularity = (
        generator(training.seed, "questions"),
        np.argsort(experts.popularity_rank),
    )
    plans = random.choice(INTERVIEWS, count)
    asked = ItemSets.of(
        [random.permutation(by_popularity[:pool])[:length] for length, pool in plans]
    )
    pairs = pd.Index(owners[known] * len(by_popularity) + items[known])
    places = pairs.get_indexer(asked.owners * len(by_popularity) + asked.items)
    answered, unknown = (
        ItemSets.grouped(asked.owners[chosen], asked.items[chosen], count)
        for chosen in (places >= 0, places < 0)
    )
    return cases._replace(
        shown=Profiles(
            answered, ratings[known][places[places >= 0]], unknown, None, cases.shown.context
        ),
        hidden=ItemSets.grouped(owners[known], items[known], count),
        relevant=ItemSets.grouped(owners[liked], items[liked], count),
    )


def _lists(
    experts: Experts, live: LiveExperts, cases: Cases, users: Integers, earlier: Training
) -> Iterator[tuple[int, TrainingPairs]]:
    turns: Iterable[slice] = [slice(0, len(users))]
    profiles = without_rare_items(cases.shown, earlier.item_counts, earlier.min_raters, experts)
    if replay := cases.replay:
        turns, profiles = (
            (turn for turn, _ in in_turn(live, replay)),
            replay.shown.keeping(~replay.is_rare),
        )
    for turn in turns:
        for first in range(turn.start, turn.stop, BATCH_USERS):
            batch = slice(first, min(first + BATCH_USERS, turn.stop))
            hidden = cases.hidden.part(batch)
            assessment = consult(experts, live, profiles.part(batch), hidden)
            marks = _marks(assessment.candidates, cases.relevant.part(batch), hidden)
            is_telling = (marks == HIT).any(axis=1) & (marks == MISS).any(axis=1)
            for kind in set(assessment.kinds[is_telling].tolist()):
                lists = is_telling & (assessment.kinds == kind)
                rows = lists[:, None] & (marks != NO_CANDIDATE)
                features, sizes = assessment.features[:, rows].T, rows.sum(axis=1)[lists]
                yield kind, TrainingPairs(features, marks[rows] == HIT, sizes, users[batch][lists])


@kernel(nogil=True)
def _marks(candidates: Columns, relevant: ItemSets, hidden: ItemSets) -> Integers:
    marks = np.where(candidates == EMPTY, NO_CANDIDATE, MISS)
    for user in range(len(marks)):
        places = places_of(candidates[user])
        for sets, mark in ((relevant, HIT), (hidden, NO_CANDIDATE)):
            for item in sets.items[sets.start[user] : sets.start[user + 1]]:
                if place_in(places, item) >= 0:
                    marks[user, place_in(places, item)] = mark
    return marks


def _of_kind(parts: list[tuple[int, TrainingPairs]], kind: int) -> TrainingPairs | None:
    chosen = [part for its_kind, part in parts if its_kind == kind]
    if len({user for part in chosen for user in part.users}) < ENOUGH_USERS:
        chosen = [part for _, part in parts]
    return TrainingPairs(*map(np.concatenate, zip(*chosen, strict=True))) if chosen else None
