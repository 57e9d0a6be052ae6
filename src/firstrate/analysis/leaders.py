"""Which method leads at a size, and which others might be the true best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, Floats, Sample, holm


class Standing(NamedTuple):
    size: int
    ranking: list[str]
    """The methods from best to worst."""
    mean: float
    interval: tuple[float, float]
    tied: list[str]
    """The methods that the leader is not shown to beat, from best to worst."""


def contenders(merit: Floats) -> tuple[list[int], list[int]]:
    """The rows of methods x users from highest to lowest, and those tied with the first.

    The leader is chosen after the fact, so its tests against all its rivals are one family for
    Holm's correction. Hopeless rivals fall first, and so do not blunt the test of close ones.
    """
    order = np.argsort(-Sample.of(merit).mean.round(12), kind="stable")
    p = Sample.of(merit[order[0]] - merit[order[1:]]).p()
    return order.tolist(), order[1:][holm(p) >= ALPHA].tolist()


def standing(scores: Scores, variant: str, size: int, among: Sequence[str] = ()) -> Standing:
    methods = among or scores.methods
    values = scores.block(variant)[scores.sizes.index(size)]
    if among:
        values = values[[scores.methods.index(method) for method in among]]
    order, tied = contenders(scores.study.main_metric.direction * values)
    leader = Sample.of(values[order[0]])
    low, high = leader.interval()
    ranking, rivals = ([methods[place] for place in places] for places in (order, tied))
    return Standing(size, ranking, float(leader.mean), (float(low), float(high)), rivals)
