"""Methods' scores by size, the figure that most others are a view of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import Sample
from firstrate.analysis.study import MetricFacts, Study
from firstrate.report.drawing.charts import Series, curves, shortened
from firstrate.report.drawing.colours import colour

INTERVALS = "Means over users with 95% intervals."


class Drawing(NamedTuple):
    name: str
    section: str
    title: str
    caption: str
    figure: Figure


def axis_title(metric: MetricFacts) -> str:
    return f"{metric.title} ({metric.better})"


def size_title(study: Study) -> str:
    return f"Number of {study.about['size_noun']} ({study.size_symbol})"


def line(method: str, sample: Sample) -> Series:
    return Series(method, colour(method), sample)


def score_curves(
    scores: Scores,
    variant: str,
    methods: Sequence[str],
    metric: str | None = None,
    up_to: float = np.inf,
    against: str | None = None,
) -> Figure:
    facts = scores.study.metrics[metric or scores.study.metric]
    sizes = [size for size in scores.scored_sizes(variant) if size <= up_to]
    block = scores.block(variant, metric)[np.searchsorted(scores.sizes, sizes)]
    reference = block[:, scores.methods.index(against)] if against else 0
    series = [
        line(method, scores.sample(variant, block[:, scores.methods.index(method)] - reference))
        for method in methods
    ]
    y_title = f"{facts.title} minus {shortened(against, 22)}'s" if against else axis_title(facts)
    return curves(sizes, series, size_title(scores.study), y_title, zero=bool(against))
