"""Intervals and tests over users, who are every array's last axis. NaN marks an absent user.

The t-tests use SciPy's distribution functions directly, because `scipy.stats` handles absent users
one slice at a time and gives NaN for equal scores. The tests check them against it.
"""

import gc
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtr, fdtrc, stdtr, stdtrit

Floats = NDArray[np.float64]
ALPHA = 0.05
# Sums of equal scores differ by this much with the order of their terms.
NOISE = 1e-12


def average(values: Floats, axis: int = -1) -> Floats:
    """The mean of the values that are present, or NaN."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(present, values, 0).sum(axis) / present.sum(axis)


@dataclass(frozen=True)
class Sample:
    """Users' scores, or their paired differences between two methods."""

    mean: Any
    deviation: Any
    users: Any

    @classmethod
    def of(cls, values: Floats) -> "Sample":
        users = (~np.isnan(values)).sum(-1)
        mean = average(values)
        squares = np.nansum((values - mean[..., None]) ** 2, axis=-1)
        deviation = np.sqrt(squares / np.maximum(users - 1, 1))
        mean, deviation = (np.where(abs(x) < NOISE, 0.0, x) for x in (mean, deviation))
        return cls(mean, deviation, users)

    @property
    def error(self) -> Any:
        return self.deviation / np.sqrt(np.maximum(self.users, 1))

    def interval(self, alpha: float = ALPHA) -> tuple[Any, Any]:
        """Student's interval for the mean. NaN for fewer than two users."""
        half = stdtrit(self.users - 1, 1 - alpha / 2) * self.error
        return self.mean - half, self.mean + half

    def p_above(self) -> Any:
        """The one-sided t-test that the mean exceeds zero.

        Where every user has the same difference, t is undefined. The exact sign test stands in,
        so that two users who agree are no certainty.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            by_t = stdtr(self.users - 1, -self.mean / self.error)
        by_signs = np.where(self.mean > 0, 0.5**self.users, 1.0)
        return np.where(self.deviation > 0, by_t, by_signs)

    def p_better(self, direction: int) -> Any:
        return Sample(direction * self.mean, self.deviation, self.users).p_above()

    def p(self) -> Any:
        """The two-sided t-test. Equal scores, and a single user, give 1."""
        return np.minimum(2 * Sample(abs(self.mean), self.deviation, self.users).p_above(), 1)

    def effect_size(self) -> Any:
        """Cohen's d_z: 0 for equal scores, NaN where all users differ by the same amount."""
        with np.errstate(divide="ignore", invalid="ignore"):
            effect = np.where(self.deviation > 0, self.mean / self.deviation, np.nan)
        return np.where(self.mean == 0, 0.0, effect)


class Estimate(NamedTuple):
    """One mean over users, with its 95% interval if there are two or more."""

    mean: float
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        sample = Sample.of(values)
        low, high = sample.interval()
        return cls(float(sample.mean), (float(low), float(high)) if sample.users > 1 else None)


def ranks(merit: Floats) -> list[int]:
    """Places from the highest. Equals share one.

    >>> ranks(np.array([0.2, 0.5, 0.5, 0.1]))
    [3, 1, 1, 4]
    """
    return (1 + (merit > merit[:, None] + NOISE).sum(axis=1)).tolist()


def holm(p: Floats) -> Floats:
    """Holm's correction, with each family along the last axis.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    from statsmodels.stats.multitest import multipletests  # Slow to load, and not every job tests.

    if not p.size:
        return p
    gc.freeze()  # statsmodels collects garbage for each family, which would walk the whole heap.
    try:
        return np.apply_along_axis(lambda family: multipletests(family, method="holm")[1], -1, p)
    finally:
        gc.unfreeze()


def unpaired(a: Sample, b: Sample) -> tuple[Floats, Floats]:
    """The p of an F-test of equal variances, and of Student's t or, if that rejects, Welch's."""
    free_a, free_b = a.users - 1, b.users - 1
    var_a, var_b = a.deviation**2, b.deviation**2
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = var_a / var_b
        p_f = 2 * np.minimum(fdtr(free_a, free_b, ratio), fdtrc(free_a, free_b, ratio))
        pooled = (free_a * var_a + free_b * var_b) / (free_a + free_b)
        student = pooled * (1 / a.users + 1 / b.users)
        welch = a.error**2 + b.error**2
        welch_free = welch**2 / (a.error**4 / free_a + b.error**4 / free_b)
        unequal = p_f < ALPHA
        t = abs(a.mean - b.mean) / np.sqrt(np.where(unequal, welch, student))
        p_t = 2 * stdtr(np.where(unequal, welch_free, free_a + free_b), -t)
    varies = var_a + var_b > 0
    return np.where(varies, np.minimum(p_f, 1), 1.0), np.where(varies, p_t, 1.0)


def ratio_interval(a: Floats, b: Floats, alpha: float = ALPHA) -> tuple[float, float] | None:
    """Fieller's interval for mean(a) / mean(b) over the same users, or None if it is unbounded."""
    users = len(a)
    if users < 2:
        return None
    spread = np.cov(a, b) / users * stdtrit(users - 1, 1 - alpha / 2) ** 2
    square = b.mean() ** 2 - spread[1, 1]
    if square <= 0:
        return None
    centre = (a.mean() * b.mean() - spread[0, 1]) / square
    half = np.sqrt(max(centre**2 - (a.mean() ** 2 - spread[0, 0]) / square, 0))
    return float(centre - half), float(centre + half)
