"""Test, then learn: the loop by which a method that keeps learning meets its cases."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from firstrate.arrays import Integers, starts_of_runs
from firstrate.core.cases import Replay


def in_turn(
    model: Any, replay: Replay, counts: Integers | None = None
) -> Iterator[tuple[slice, int]]:
    """Each run of cases that know the same, and how many items they know.

    Before each, `model` is told what came before its tick, and nothing else. `counts` has the
    number of users of each item that the fit knew, and room for the rest. It is kept up to date.
    """
    stream, told, width = replay.stream, 0, replay.stream.width
    ends = stream.rows_before(replay.ticks)
    for first, end in pairwise([*np.flatnonzero(starts_of_runs(ends)).tolist(), len(ends)]):
        for update in stream.updates(model.history_length, told, int(ends[first])):
            model.update(update)
            if counts is not None:
                np.add.at(counts, update.items[update.is_first], 1)
            width = update.width
        told = int(ends[first])
        yield slice(first, end), width
