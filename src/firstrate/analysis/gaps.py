"""Each method's rank and gap to the best on every data set of a sweep."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average, ranks
from firstrate.arrays import Floats


class Gaps(NamedTuple):
    methods: list[str]
    """By mean rank."""
    variants: list[str]
    datasets: list[str]
    ranks: NDArray[Any]
    shares: Floats
    """Methods x data sets x users: the gap to the best, as a negative share of its mean score."""


def gaps_to_best(scores: Scores) -> Gaps:
    study = scores.study
    variants = list(filter(scores.scored_sizes, study.differing_in("dataset", study.main_variant)))
    merit = study.main_metric.direction * np.stack([scores.at(v) for v in variants], axis=1)
    means = average(merit)
    places = np.array([ranks(column) for column in means.T]).T
    best = merit[means.argmax(axis=0), range(len(variants))]
    scale = abs(average(best))
    shares = (merit - best) / np.where(scale > 0, scale, np.nan)[:, None]
    order = np.lexsort([-np.nansum(average(shares), axis=1), places.sum(axis=1)])
    datasets = [study.data(variant)["dataset"] for variant in variants]
    return Gaps(
        [scores.methods[n] for n in order], variants, datasets, places[order], shares[order]
    )
