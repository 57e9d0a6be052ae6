"""Rehearsals: a study's protocol played inside its training data, for tuning and for learning.

A protocol's `rehearse(training, count, users, sizes, more_than)` yields up to `count` times what
could be trained on, and at most `users` newcomers at each size. They have `more_than` items.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from firstrate.core.cases import Cases
from firstrate.core.training import Rehearsal, Training
from firstrate.ranking.holdout import cases_in_order, held_out

Rehearsals = Iterator[tuple[Training, Cases]]
AMPLE_USERS = 1000


def rehearse_at_random(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    more_than: int,
    test: str = "later",
) -> Rehearsals:
    """Random users show random ratings, as in Given-N. Any data allows this."""
    for others, split in held_out(training, count, users, more_than):
        yield others, cases_in_order(others, split, sizes, test, max(sizes))


AT_RANDOM = Rehearsal(rehearse_at_random, [2, 5, 10])


def rehearsals(
    training: Training,
    count: int,
    users: int = 2000,
    rehearsal: Rehearsal | None = None,
    admits_short_histories: bool = False,
) -> Rehearsals:
    """Play a protocol, by default that of the training's study. Too little data gives none.

    With `admits_short_histories`, users who have too few items for the largest size take part at
    the smaller ones, as far as is needed to have `AMPLE_USERS` to draw from.
    """
    play, sizes, _ = rehearsal or training.rehearsal or AT_RANDOM
    more_than = max(sizes)
    if admits_short_histories:
        counts = np.sort(np.diff(training.rows.start))[-AMPLE_USERS:]
        more_than = min(max(int(counts[0]) - 1, 1), more_than)
    for earlier, cases in play(training, count, users, sizes, more_than):
        if len(cases.users):
            yield earlier, cases
