"""Who leads, by how much, and who else might be the true best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, Estimate, Fits, Sample, holm
from firstrate.arrays import Floats


class Standing(NamedTuple):
    ranking: list[str]
    """The rivals from best to worst."""
    score: Estimate
    """The leader's."""
    margin: Estimate | None
    """How much better the leader is than the runner-up, if there is one."""
    tied: list[str]
    """Those that the leader is not shown to beat, from best to worst."""

    @property
    def leader(self) -> str:
        return self.ranking[0]

    @property
    def runner_up(self) -> str | None:
        return self.ranking[1] if self.margin else None

    @property
    def verdict(self) -> str:
        if not self.margin:
            return "no rival"
        return "unknown" if not self.margin.interval else "tied" if self.tied else "clear"


def contenders(merit: Floats, fits: Fits) -> tuple[list[int], list[int]]:
    """The rows of methods x users from highest to lowest, and those tied with the first.

    The leader is chosen after the fact, so its tests against all its rivals are one family for
    Holm's correction. Hopeless rivals fall first, and so do not blunt the test of close ones.
    """
    order = np.argsort(-Sample.of(merit).mean.round(12), kind="stable")
    p = Sample.of(merit[order[0]] - merit[order[1:]], fits).p()
    return order.tolist(), order[1:][holm(p) >= ALPHA].tolist()


def contest(names: Sequence[str], values: Floats, direction: int, fits: Fits) -> Standing:
    """`values` has a row of users' scores for each name."""
    order, tied = contenders(direction * values, fits)
    best = values[order[0]]
    margin = Estimate.of(direction * (best - values[order[1]]), fits) if order[1:] else None
    ranking = [names[row] for row in order]
    return Standing(ranking, Estimate.of(best, fits), margin, [names[row] for row in tied])


def standing(
    scores: Scores, variant: str, size: int | None = None, among: Sequence[str] = ()
) -> Standing:
    """The methods at one size, or on average over all."""
    methods = among or scores.methods
    values = scores.at(variant, size)[[scores.methods.index(method) for method in methods]]
    return contest(methods, values, scores.study.main_metric.direction, scores.fits(variant))


def lead(
    scores: Scores, variant: str, method: str, rival: str, size: int | None = None
) -> Estimate:
    """How much better a method is than a rival, at one size or on average over all."""
    sizes = scores.sizes if size is None else [size]
    ours, theirs = (scores.pooled(variant, name, sizes) for name in (method, rival))
    return Estimate.of(scores.study.main_metric.direction * (ours - theirs), scores.fits(variant))


def beating(
    scores: Scores, variant: str, rival: str, methods: Sequence[str], size: int | None = None
) -> list[str]:
    """Those of some methods that beat a rival after Holm's correction, best first."""
    if not methods:
        return []
    merit = scores.study.main_metric.direction * scores.at(variant, size)
    places = [scores.methods.index(method) for method in methods]
    gains = scores.sample(variant, merit[places] - merit[scores.methods.index(rival)])
    shown = (holm(gains.p()) < ALPHA) & (gains.mean > 0)
    return [methods[n] for n in np.argsort(-gains.mean, kind="stable") if shown[n]]


def beating_plain_lists(scores: Scores, variant: str, size: int | None = None) -> list[str]:
    """The personal methods that beat the best plain list, best first."""
    rival = standing(scores, variant, size, scores.study.plain).leader
    return beating(scores, variant, rival, scores.study.personal, size)
