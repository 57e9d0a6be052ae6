"""A paper's main table: the methods by data set and metric."""

import numpy as np

from firstrate.analysis.gaps import gaps_to_best
from firstrate.analysis.leaders import contest
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, average, holm
from firstrate.analysis.study import EMPTY, MetricFacts, spans
from firstrate.arrays import Mask
from firstrate.report import focus
from firstrate.report.tables.leader_tables import TIE_MARKS, TIED
from firstrate.report.tables.score_tables import OVER_METHODS, is_best, places
from firstrate.report.tables.table import METHOD, Column, Table


def comparison_table(scores: Scores) -> Table:
    study, across = scores.study, gaps_to_best(scores)
    baseline = focus.baseline(study)
    metrics = [metric for metric in study.metrics.values() if metric.name != EMPTY]
    columns, means, marks = [METHOD], [], []
    for dataset, variant in zip(across.datasets, across.variants, strict=True):
        for metric in metrics:
            columns.append(Column(f"{dataset} {metric.title}", direction=metric.direction))
            means.append(average(scores.at(variant, metric=metric.name)))
            marks.append(_marks(scores, variant, metric, baseline))
    order = [scores.methods.index(method) for method in across.methods]
    rows = np.array(means).T[order].tolist()
    return Table(
        "comparison",
        "datasets" if "dataset" in study.swept else "scores",
        "The methods by data set and metric",
        f"Means over users, averaged over {study.size_symbol} = {spans(scores.sizes)}. "
        f"{TIE_MARKS} {TIED} Against `{baseline}`, {OVER_METHODS}",
        columns,
        [[method, *row] for method, row in zip(across.methods, rows, strict=True)],
        {mark: places(np.array([masks[mark] for masks in marks]).T[order]) for mark in marks[0]},
        spells_marks=True,
    )


def _marks(scores: Scores, variant: str, metric: MetricFacts, baseline: str) -> dict[str, Mask]:
    """For each mark, which of the study's methods get it in one column."""
    values, place = scores.at(variant, metric=metric.name), scores.methods.index(baseline)
    tied = contest(scores.methods, values, metric.direction, scores.fits(variant)).tied
    gains = scores.sample(variant, metric.direction * (values - values[place]))
    differs = np.insert(holm(np.delete(gains.p(), place)), place, 1) < ALPHA
    return {
        "best": is_best(average(values), metric),
        "shaded": np.isin(scores.methods, tied),
        "up": differs & (gains.mean > 0),
        "down": differs & (gains.mean < 0),
    }
