"""What the rankers learn from: rehearsed newcomers, judged by experts that never saw them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from firstrate.arrays import concatenated_ranges
from firstrate.collaborative.stacking.experts import BATCH_USERS, KINDS, Experts, kinds
from firstrate.collaborative.stacking.item_features import PLAIN_LISTS
from firstrate.collaborative.stacking.logistic import TrainingPairs
from firstrate.core.cases import Cases
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.training import Rehearsal, Training
from firstrate.ranking.rehearsals import AT_RANDOM, rehearsals
from firstrate.seeds import generator, name_keys, pair_keys

REHEARSALS, USERS = 3, 700
MAX_SIZES = 4
# A kind of profile that fewer users gave is learned from all the kinds together.
ENOUGH_USERS = 30
# A simulated interview asks this many questions, drawn from that many of the most rated items.
INTERVIEWS = np.array([[5, 15], [10, 30], [10, 100], [20, 200]])


def rehearse(training: Training, max_items: int) -> tuple[int, list[TrainingPairs | None]]:
    """The best plain list, and the training pairs for each kind of profile."""
    merits, met = np.zeros(PLAIN_LISTS), 0
    parts: list[tuple[int, TrainingPairs]] = []
    for earlier, cases in _rehearsals(training):
        experts, first = Experts(earlier, max_items), cases[min(cases)]
        merits += experts.plain_hits(first.relevant)
        experts.follow(int(merits.argmax()))
        groups = list(cases.values())
        if not any(len(group.shown.unknown.items) for group in groups):
            groups.append(_interviews(training, earlier, first, experts))
        users = pd.Index(np.unique(np.concatenate([group.users for group in groups])))
        for group in groups:
            parts += _lists(experts, group, met + users.get_indexer(group.users), earlier.is_rare)
        met += len(users)
    return int(merits.argmax()), [_of_kind(parts, kind) for kind in range(KINDS)]


def _rehearsals(training: Training) -> Iterator[tuple[Training, dict[int, Cases]]]:
    """Rehearsals of the study's own protocol or, if the data allows none, with random ratings."""
    study = training.rehearsal or AT_RANDOM
    sizes = sorted(set(study.sizes) - {0}) or [1]
    sizes = [sizes[place] for place in np.linspace(len(sizes) - 1, 0, MAX_SIZES, dtype=int)]
    for play in (study.play, AT_RANDOM.play):
        plan, found = Rehearsal(play, sorted({0, *sizes})), None
        for found in rehearsals(training, REHEARSALS, USERS, plan, admits_short_histories=True):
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
        shown=Profiles(answered, ratings[known][places[places >= 0]], unknown),
        hidden=ItemSets.grouped(owners[known], items[known], count),
        relevant=ItemSets.grouped(owners[liked], items[liked], count),
    )


def _lists(
    experts: Experts, cases: Cases, users: np.ndarray, is_rare: np.ndarray
) -> Iterator[tuple[int, TrainingPairs]]:
    for first in range(0, len(users), BATCH_USERS):
        batch = slice(first, first + BATCH_USERS)
        part = cases.part(batch)
        answers, guess, candidates, features = experts.consult(
            part.shown.without(is_rare), part.hidden
        )
        marks = np.zeros(guess.shape, np.int8)
        for mark, sets in ((1, part.relevant), (-1, part.hidden)):
            marks[sets.owners, experts.popularity_rank[sets.items]] = mark
        marks = np.take_along_axis(marks, candidates, axis=1)
        telling = (marks == 1).any(axis=1) & (marks == 0).any(axis=1)
        for kind in np.unique(kinds(answers)[telling]):
            lists = telling & (kinds(answers) == kind)
            rows = lists[:, None] & (marks >= 0)
            sizes = rows.sum(axis=1)[lists]
            yield (
                kind,
                TrainingPairs(features[:, rows].T, marks[rows] == 1, sizes, users[batch][lists]),
            )


def _of_kind(parts: list[tuple[int, TrainingPairs]], kind: int) -> TrainingPairs | None:
    chosen = [part for its_kind, part in parts if its_kind == kind]
    if len({user for part in chosen for user in part.users}) < ENOUGH_USERS:
        chosen = [part for _, part in parts]
    return TrainingPairs(*map(np.concatenate, zip(*chosen, strict=True))) if chosen else None
