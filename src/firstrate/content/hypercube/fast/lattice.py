"""The errors that whole distances can give, which are fewer than the relaxation believes."""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Floats
from firstrate.jit import kernel


class Rungs(NamedTuple):
    """Every total error is `origin` plus a multiple of `grain`. A grain of 0 rules out nothing."""

    origin: float
    grain: float
    tolerance: float
    """Errors that differ by less count as equal."""

    def at_least(self, bound: float) -> float:
        """The smallest possible error that a bound allows."""
        if not self.grain:
            return bound
        steps = np.ceil((bound - self.origin - self.tolerance / 2) / self.grain)
        return float(self.origin + self.grain * steps)


@kernel()
def cutoff_under(rungs: Rungs, error: float) -> float:
    """An answer that improves on `error` has at most this error."""
    origin, grain, tolerance = rungs
    if not grain:
        return error - tolerance
    return origin + grain * np.floor((error - tolerance / 2 - origin) / grain) + tolerance / 2


def nearest_errors(gaps: Floats, spacing: int, parity: int) -> Floats:
    """For each gap, how far the next parity + spacing * k lies below it and above it."""
    errors = np.empty((len(gaps), 2))
    errors[:, 0] = (gaps - parity) % spacing
    errors[:, 1] = spacing - errors[:, 0]
    return errors


def rungs_of(errors: Floats, spacing: int, levels: int, tolerance: float) -> Rungs:
    """An item's error changes by whole spacings, or by the difference of its nearest errors."""
    # 2520 covers ratings that are the mean of up to ten ratings on the grid.
    denominator = 2520 * (levels - 1)
    changes = (errors[:, 1] - errors[:, 0]) * denominator
    whole = np.rint(changes)
    grain = np.gcd.reduce(whole.astype(np.int64), initial=spacing * denominator) / denominator
    if grain < 2 * tolerance or np.abs(changes - whole).sum() > tolerance * denominator / 10:
        grain = 0.0
    return Rungs(float(errors[:, 0].sum()), float(grain), tolerance)
