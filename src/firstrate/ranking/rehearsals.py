"""Rehearsals: a study's protocol played inside its training data, for tuning and for learning.

A protocol's `rehearse(training, count, users, sizes, more_than)` yields up to `count` times what
could be trained on, and at most `users` newcomers at each size. They have `more_than` items.
"""

from collections.abc import Iterator, Sequence

from firstrate.core.cases import Cases
from firstrate.core.training import Rehearsal, Training
from firstrate.ranking.holdout import cases_in_order, held_out

Rehearsals = Iterator[tuple[Training, dict[int, Cases]]]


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
    more_than: int | None = None,
) -> Rehearsals:
    """Play a protocol, by default that of the training's study. Too little data gives none."""
    play, sizes = rehearsal or training.rehearsal or AT_RANDOM
    for earlier, cases in play(training, count, users, sizes, more_than or max(sizes)):
        if scored := {size: found for size, found in cases.items() if len(found.users)}:
            yield earlier, scored
