"""From scores to a list and its metrics, with the same tie-breaking for every method."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Profile
from firstrate.collaborative.training import Training
from firstrate.errors import InputError
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, drain, grade, replace_worst, shortlist
from firstrate.seeds import Keys

METRICS = ("p@5", "ap", "ndcg@10", "recall@20", "empty")
LAST_KEY = np.uint64(2**64 - 1)


class Scored(NamedTuple):
    """The items that a method gave a score, in any order."""

    items: NDArray[np.int64]
    scores: NDArray[np.float64]


def tie_salt(training: Training, shown: Profile) -> int:
    """What makes ties fall differently for each user.

    With one order for everybody, the same few items and neighbours would win every user's ties,
    and their luck would move the mean by more than its interval shows.
    """
    return int(training.item_keys[shown.items].sum())


def item_ties(training: Training, shown: Profile) -> Keys:
    """One key an item. Of two items with equal scores, the lower key goes first."""
    return training.item_keys * np.uint64(tie_salt(training, shown) | 1)


def mask(items: NDArray[np.int64], count: int) -> NDArray[np.bool_]:
    marked = np.zeros(count, np.bool_)
    marked[items] = True
    return marked


def checked_scores(name: str, answer: object, count: int) -> Scored:
    """What a method's `score` returned, without the items that it left out."""
    try:
        scores = np.full(count, np.nan) if answer is None else np.asarray(answer, np.float64)
        found = f"an array of shape {scores.shape}"
    except (TypeError, ValueError):
        scores, found = np.empty(0), f"a {type(answer).__name__} that is no array of numbers"
    if scores.shape != (count,):
        raise InputError(
            f"method '{name}': score() returned {found}. Return one number for each of the "
            f"{count} items, in the order of training.items, with NaN for those to leave out."
        )
    items = np.flatnonzero(~np.isnan(scores))
    return Scored(items, scores[items])


def top_items(training: Training, shown: Profile, scored: Scored, count: int) -> Scored:
    """The best `count` items that the user has not shown, best first."""
    hidden = mask(shown.items, len(training.items))
    places = best(*scored, hidden, item_ties(training, shown), count)
    return Scored(scored.items[places], scored.scores[places])


@kernel()
def best(
    items: NDArray[np.int64],
    scores: NDArray[np.float64],
    hidden: NDArray[np.bool_],
    ties: Keys,
    count: int,
) -> NDArray[np.int64]:
    """Where in `items` the best `count` that are not hidden stand, best first."""
    length = max(min(count, len(items)), 1)
    heap = shortlist(length, -np.inf, LAST_KEY)
    grades, keys = heap.grades, heap.ties
    for place, item in enumerate(items):
        if beats(grade(scores[place]), ties[item], grades[0], keys[0]) and not hidden[item]:
            replace_worst(heap, length, scores[place], ties[item], place)
    return drain(heap)[0][:count]


@kernel()
def measure(
    items: NDArray[np.int64],
    scores: NDArray[np.float64],
    hidden: NDArray[np.bool_],
    ties: Keys,
    irrelevant: NDArray[np.bool_],
    relevant_count: int,
) -> tuple[float, float, float, float, float]:
    """The `METRICS` of a list.

    Only the relevant items are sorted. Every other item just counts against those that it beats.
    """
    hits = best(items, scores, irrelevant, ties, relevant_count)
    size = 1
    while size <= len(hits):
        size *= 2
    # Padding to a power of two lets the search below run without branches.
    hit_grades, hit_ties = np.full(size, -np.inf), np.full(size, LAST_KEY)
    for hit, place in enumerate(hits):
        hit_grades[hit], hit_ties[hit] = grade(scores[place]), ties[items[place]]
    just_ahead = np.zeros(size, np.int64)
    listed = 0
    for place, item in enumerate(items):
        if not hidden[item]:
            listed += 1
            own, tie = grade(scores[place]), ties[item]
            behind, step = 0, size >> 1
            while step:
                probe = np.uint64(behind + step - 1)
                behind += step * beats(hit_grades[probe], hit_ties[probe], own, tie)
                step >>= 1
            just_ahead[behind] += 1

    rank = in_five = in_twenty = 0
    precisions = gain = ideal_gain = 0.0
    for hit in range(len(hits)):
        rank += just_ahead[hit]
        precisions += (hit + 1) / rank
        in_five += rank <= 5
        in_twenty += rank <= 20
        if rank <= 10:
            gain += 1 / np.log2(rank + 1)
    for rank in range(1, min(relevant_count, 10) + 1):
        ideal_gain += 1 / np.log2(rank + 1)
    recall, empty = in_twenty / relevant_count, 0.0 if listed else 1.0
    return in_five / 5, precisions / relevant_count, gain / ideal_gain, recall, empty
