"""Intervals and tests over users, who are every array's last axis. NaN marks an absent user.

Users who were served by one fit share its luck, so they are not independent. Where a study has
several fits, a difference must therefore hold both over the users and over the fits.

The t-tests use SciPy's distribution functions directly, because `scipy.stats` handles absent users
one slice at a time and gives NaN for equal scores. The tests check them against it.
"""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtr, fdtrc, stdtr, stdtrit

from firstrate.arrays import Floats

ALPHA = 0.05
# Sums of equal scores differ by this much with the order of their terms.
NOISE = 1e-12


def average(values: Floats, axis: int = -1) -> Floats:
    """The mean of the values that are present, or NaN."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(present, values, 0).sum(axis) / present.sum(axis)


class StandardError(NamedTuple):
    """One estimate of how far a mean lies from the truth by chance."""

    size: Any
    degrees_of_freedom: Any

    @classmethod
    def of_mean(cls, values: Floats) -> "StandardError":
        """The standard error of the mean of independent values."""
        count = (~np.isnan(values)).sum(-1)
        return cls(_deviation(values) / np.sqrt(np.maximum(count, 1)), count - 1)

    def plus(self, other: "StandardError") -> "StandardError":
        """The error from two independent sources, with Satterthwaite's degrees of freedom."""
        variance = self.size**2 + other.size**2
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = sum(error.size**4 / error.degrees_of_freedom for error in (self, other))
            freedom = np.where(other.size > 0, variance**2 / spread, self.degrees_of_freedom)
        return StandardError(np.sqrt(variance), freedom)

    def margin(self, alpha: float) -> Any:
        """Half the width of Student's interval. It is NaN without a degree of freedom."""
        return stdtrit(self.degrees_of_freedom, 1 - alpha / 2) * self.size


@dataclass(frozen=True)
class Fits:
    """Which fit of the methods served each column of an array of scores.

    With several folds, a column is a user, and `folds` has each one's. With several `repeats` of
    one fold, the columns are all the users once for each repeat.
    """

    folds: Floats | None = None
    repeats: int = 1

    def user_means(self, values: Floats) -> Floats:
        return self._by_repeat(values).mean(axis=-2)

    def standard_errors(self, values: Floats) -> list[StandardError]:
        """The error of the mean if the users are the sample, and then if the fits are."""
        over_users = StandardError.of_mean(self.user_means(values))
        if self.folds is not None:
            return [over_users, _jackknife(values, self.folds)]
        if self.repeats > 1:
            over_repeats = StandardError.of_mean(average(self._by_repeat(values)))
            # Every repeat has the same users, so the repeats do not show the users' part.
            return [over_users.plus(over_repeats), over_repeats]
        return [over_users]

    def _by_repeat(self, values: Floats) -> Floats:
        return values.reshape(*values.shape[:-1], self.repeats, values.shape[-1] // self.repeats)


ONE_FIT = Fits()


def _deviation(values: Floats) -> Floats:
    count = (~np.isnan(values)).sum(-1)
    squares = np.nansum((values - average(values)[..., None]) ** 2, axis=-1)
    deviation = np.sqrt(squares / np.maximum(count - 1, 1))
    return np.where(deviation < NOISE, 0.0, deviation)


def _jackknife(values: Floats, folds: Floats) -> StandardError:
    """The error that shows when one fold at a time is left out.

    With equally large folds, it is the standard error of the mean of the folds' means.
    """
    members = [values[..., folds == fold] for fold in np.unique(folds[~np.isnan(folds)])]
    sums = np.stack([np.nansum(scores, axis=-1) for scores in members], axis=-1)
    counts = np.stack([(~np.isnan(scores)).sum(-1) for scores in members], axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        without = (sums.sum(-1, keepdims=True) - sums) / (counts.sum(-1, keepdims=True) - counts)
    size, freedom = StandardError.of_mean(np.where(counts > 0, without, np.nan))
    return StandardError(size * np.maximum(freedom, 0), freedom)


@dataclass(frozen=True)
class Sample:
    """Users' scores, or their paired differences between two methods."""

    mean: Any
    deviation: Any
    users: Any
    errors: list[StandardError]
    """An interval is the widest that any of these gives, and a p-value the largest."""

    @classmethod
    def of(cls, values: Floats, fits: Fits = ONE_FIT) -> "Sample":
        by_user = fits.user_means(values)
        mean = average(by_user)
        users = (~np.isnan(by_user)).sum(-1)
        mean = np.where(abs(mean) < NOISE, 0.0, mean)
        return cls(mean, _deviation(by_user), users, fits.standard_errors(values))

    @classmethod
    def stacked(cls, samples: Sequence["Sample"]) -> "Sample":
        """Samples from one study, such as those of its variants, along a new first axis."""
        by_source = zip(*(sample.errors for sample in samples), strict=True)
        return cls(
            np.array([sample.mean for sample in samples]),
            np.array([sample.deviation for sample in samples]),
            np.array([sample.users for sample in samples]),
            [StandardError(*map(np.array, zip(*errors, strict=True))) for errors in by_source],
        )

    def interval(self, alpha: float = ALPHA) -> tuple[Any, Any]:
        """Student's interval for the mean. NaN for fewer than two users."""
        margin = reduce(np.fmax, (error.margin(alpha) for error in self.errors))
        margin = np.where(self.users > 1, margin, np.nan)
        return self.mean - margin, self.mean + margin

    def p_better(self, direction: Any) -> Any:
        """The one-sided t-test that the mean has the sign of `direction`.

        Where every user has the same difference, t is undefined. The exact sign test stands in,
        so that two users who agree are no certainty.
        """
        gain = direction * self.mean
        with np.errstate(divide="ignore", invalid="ignore"):
            by_error = [stdtr(freedom, -gain / size) for size, freedom in self.errors]
        by_signs = np.where(gain > 0, 0.5**self.users, 1.0)
        return reduce(np.fmax, by_error[1:], np.where(self.deviation > 0, by_error[0], by_signs))

    def p(self) -> Any:
        """The two-sided t-test. Equal scores, and a single user, give 1."""
        return np.minimum(2 * self.p_better(np.sign(self.mean)), 1)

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
    def of(cls, values: Floats, fits: Fits) -> "Estimate":
        sample = Sample.of(values, fits)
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
        welch_error, welch_free = a.errors[0].plus(b.errors[0])
        unequal = p_f < ALPHA
        t = abs(a.mean - b.mean) / np.sqrt(np.where(unequal, welch_error**2, student))
        p_t = 2 * stdtr(np.where(unequal, welch_free, free_a + free_b), -t)
    varies = var_a + var_b > 0
    return np.where(varies, np.minimum(p_f, 1), 1.0), np.where(varies, p_t, 1.0)


def ratio_interval(
    a: Floats, b: Floats, fits: Fits = ONE_FIT, alpha: float = ALPHA
) -> tuple[float, float] | None:
    """Fieller's interval for mean(a) / mean(b) over the same users, or None if it is unbounded."""
    sample = Sample.of(np.array([a, b, a - b]), fits)
    if sample.users[2] < 2:
        return None
    (mean_a, mean_b, _), ends = sample.mean, []
    for size, freedom in sample.errors:
        if freedom[2] < 1:
            continue
        spread_a, spread_b, spread_between = StandardError(size, freedom[2]).margin(alpha) ** 2
        shared = (spread_a + spread_b - spread_between) / 2
        square = mean_b**2 - spread_b
        if square <= 0:
            return None
        centre = (mean_a * mean_b - shared) / square
        half = np.sqrt(max(centre**2 - (mean_a**2 - spread_a) / square, 0))
        ends += [float(centre - half), float(centre + half)]
    return min(ends), max(ends)
