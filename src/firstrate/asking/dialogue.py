"""Putting a strategy's questions to many users."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns
from firstrate.core.profiles import Profile, Profiles


class Dialogues(NamedTuple):
    """Users x questions."""

    items: Columns
    """-1 once the strategy has no more to ask."""
    ratings: NDArray[np.float64]
    """NaN for "I don't know it"."""


def converse(strategy: Any, known: Profiles, width: int, count: int) -> Dialogues:
    """Ask up to `count` of the `width` items, one at a time. Users answer from `known`.

    The strategy is told only the answers to its own questions.
    """
    count = min(count, width)
    items, ratings = np.full((len(known), count), -1), np.full((len(known), count), np.nan)
    keys = np.append(known.rated.owners * width + known.rated.items, len(known) * width)
    order = np.argsort(keys)
    keys, values = keys[order], np.append(known.ratings, np.nan)[order]
    users, paths = np.arange(len(known)), np.zeros(len(known), np.int64)
    for done in range(count):
        # Users who have answered alike share their next question.
        _, first, paths = np.unique(paths, return_index=True, return_inverse=True)
        asked = _next(strategy, items[users[first], :done], ratings[users[first], :done])[paths]
        users, paths, asked = users[asked >= 0], paths[asked >= 0], asked[asked >= 0]
        found = np.searchsorted(keys, users * width + asked)
        answers = np.where(keys[found] == users * width + asked, values[found], np.nan)
        items[users, done], ratings[users, done] = asked, answers
        if not getattr(strategy, "is_fixed", False):
            paths = paths * len(users) + np.unique(answers, return_inverse=True)[1]
    return Dialogues(items, ratings)


def _next(strategy: Any, items: Columns, ratings: NDArray[np.float64]) -> Columns:
    if len(items) and hasattr(strategy, "ask_many"):
        return strategy.ask_many(items, ratings)
    questions = np.full(len(items), -1)
    for user, (asked, unknown) in enumerate(zip(items, np.isnan(ratings), strict=True)):
        profile = Profile(asked[~unknown], ratings[user, ~unknown], asked[unknown])
        questions[user] = next(iter(strategy.ask(profile, 1)), -1)
    return questions
