"""From scores to lists, with the same tie-breaking for every method.

Scores are compared exactly, so any increasing rescaling of them gives the same list.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Integers, Mask, offsets_of
from firstrate.core.profiles import ItemSets, Profile, Profiles
from firstrate.core.training import Training
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, drain, replace_worst, shortlist
from firstrate.seeds import Keys

LAST_KEY = np.uint64(2**64 - 1)
SCORES_A_BATCH = 1 << 21
# `novelty` reorders this many of a method's best items.
NOVELTY_POOL = 200


class Scored(NamedTuple):
    """The items that a method gave a score, in any order."""

    items: Columns
    scores: NDArray[np.float64]


class ScoreRows(NamedTuple):
    """Many lists' scores, end to end. NaN leaves an item off its list."""

    start: NDArray[np.int64]
    items: Columns
    """One a score, or the one row that all lists share."""
    scores: NDArray[np.floating]
    users: NDArray[np.int64]
    """Whose list each is."""

    @classmethod
    def dense(cls, scores: NDArray[np.floating], users: Integers | None = None) -> "ScoreRows":
        """The rows of an array of users x items."""
        count, width = scores.shape
        users = np.arange(count) if users is None else users
        return cls(np.arange(count + 1) * width, np.arange(width), scores.ravel(), users)

    @classmethod
    def of_one_user(cls, lists: Sequence[Scored], user: int = 0) -> "ScoreRows":
        start = np.cumsum([0, *(len(scored.items) for scored in lists)])
        items, scores = (np.concatenate(column) for column in zip(*lists, strict=True))
        return cls(start, items, scores, np.full(len(lists), user))

    def keeping(self, entries: Mask) -> "ScoreRows":
        """Only for rows that have items of their own."""
        start = offsets_of(entries)[self.start]
        return ScoreRows(start, self.items[entries], self.scores[entries], self.users)


class Top(NamedTuple):
    """Lists x ranks. A list that ends early is filled with the item -1."""

    items: Columns
    scores: NDArray[np.float64]


def user_batches(users: int, items: int) -> Iterator[slice]:
    """Blocks of users whose scores stay in the processor's cache."""
    step = max(SCORES_A_BATCH // max(items, 1), 1)
    return (slice(first, first + step) for first in range(0, users, step))


def leading_scores(
    model: Any, profiles: Profiles, counts: Integers | None, width: int, allowed: Mask | None = None
) -> Iterator[ScoreRows]:
    """Enough of a method's scores to know each profile's best `counts` among the allowed items.

    Without `counts`, all scores are needed. `users` are places among the profiles.
    """
    rest = np.arange(len(profiles))
    if counts is not None and hasattr(model, "shortlists"):
        for surplus in (1,) if allowed is None else (4, 32):
            asked = profiles if len(rest) == len(profiles) else profiles.part(rest)
            rows = model.shortlists(asked, surplus * counts[rest])._replace(users=rest)
            is_whole = rows.start[1:] - rows.start[:-1] == width
            rows = rows if allowed is None else rows.keeping(allowed[rows.items])
            lengths = rows.start[1:] - rows.start[:-1]
            is_enough = is_whole | (lengths >= counts[rest])
            if is_enough.all():
                yield rows
                return
            entries = np.repeat(is_enough, lengths)
            start = offsets_of(lengths[is_enough])
            yield ScoreRows(start, rows.items[entries], rows.scores[entries], rest[is_enough])
            rest = rest[~is_enough]
    for batch in user_batches(len(rest), width):
        scores = model.score_many(
            profiles.part(batch if len(rest) == len(profiles) else rest[batch])
        )
        scores = scores if allowed is None else np.where(allowed, scores, np.nan)
        yield ScoreRows.dense(scores, rest[batch])


def tie_salt(training: Training, shown: Profile) -> int:
    """What makes ties fall differently for each user.

    With one order for everybody, the same few items and neighbours would win every user's ties,
    and their luck would move the mean by more than its interval shows.
    """
    return int(training.item_keys[shown.items].sum())


def tie_salts(keys: Keys, shown: ItemSets) -> Keys:
    """`tie_salt` for many users."""
    return np.diff(np.append(np.uint64(0), np.cumsum(keys[shown.items]))[shown.start])


def mask(items: Columns, count: int) -> NDArray[np.bool_]:
    marked = np.zeros(count, np.bool_)
    marked[items] = True
    return marked


def top_lists(
    rows: ScoreRows,
    salts: Keys,
    hidden: ItemSets,
    keys: Keys,
    length: int,
    novelty: float = 0,
    counts: NDArray[np.integer] | None = None,
) -> Top:
    """Each list's best items that are not `hidden` from its user. `keys` and `salts` break ties.

    `novelty`, from 0 to 1, moves the order from the method's own towards the items with the
    lowest `counts`. It works on ranks, so it means the same for every method.
    """
    length = max(min(length, len(keys)), 1)
    pool = max(length, NOVELTY_POOL) if novelty else length
    items, scores = _top_lists(rows, hidden, keys, salts, pool)
    if not novelty:
        return Top(items, scores)
    assert counts is not None
    ranks = np.arange(1, pool + 1)
    cost = (1 - novelty) * np.log(ranks) + novelty * np.log1p(counts[items])
    cost = np.where(ranks > NOVELTY_POOL, np.inf, cost)
    order = np.argsort(np.where(items < 0, np.inf, cost), axis=1, kind="stable")[:, :length]
    return Top(np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1))


@kernel(nogil=True)
def best(
    items: Columns,
    scores: NDArray[np.floating],
    hidden: NDArray[np.bool_],
    keys: Keys,
    salt: np.uint64,
    count: int,
) -> NDArray[np.int64]:
    """Where in `items` the best `count` that are not hidden stand, best first."""
    length = max(min(count, len(items)), 1)
    heap = shortlist(length, -np.inf, LAST_KEY)
    bar = -np.inf
    for place in range(len(items)):
        score = np.float64(scores[place])
        if score >= bar and not hidden[items[place]]:
            tie = tie_key(keys[items[place]], salt)
            if beats(score, tie, bar, heap.ties[0]):
                replace_worst(heap, length, score, tie, place, score)
                bar = heap.grades[0]
    return drain(heap)[0][:count]


@kernel()
def tie_key(key: np.uint64, salt: np.uint64) -> np.uint64:
    """Of two items with equal scores, the lower key goes first."""
    return key * (salt | np.uint64(1))


@kernel()
def row_of(rows: ScoreRows, row: int) -> tuple[Columns, NDArray[np.floating]]:
    first, end = rows.start[row], rows.start[row + 1]
    shared = len(rows.items) < len(rows.scores)
    return rows.items[:] if shared else rows.items[first:end], rows.scores[first:end]


@kernel()
def mark(marks: NDArray[np.bool_], sets: ItemSets, user: int, value: bool) -> None:
    for at in range(sets.start[user], sets.start[user + 1]):
        marks[sets.items[at]] = value


@kernel(nogil=True)
def _top_lists(
    rows: ScoreRows, hidden: ItemSets, keys: Keys, salts: Keys, length: int
) -> tuple[Columns, NDArray[np.float64]]:
    top, top_scores = np.full((len(rows.users), length), -1), np.zeros((len(rows.users), length))
    is_hidden = np.zeros(len(keys), np.bool_)
    for row, user in enumerate(rows.users):
        items, scores = row_of(rows, row)
        mark(is_hidden, hidden, user, True)
        for rank, place in enumerate(best(items, scores, is_hidden, keys, salts[user], length)):
            top[row, rank], top_scores[row, rank] = items[place], scores[place]
        mark(is_hidden, hidden, user, False)
    return top, top_scores
