"""Tables for particular sweeps: across data sets, and of one metric traded for another."""

from collections.abc import Iterator

import numpy as np

from firstrate.analysis.gaps import gaps_to_best
from firstrate.analysis.leaders import standing
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import NOISE, Estimate, average
from firstrate.analysis.study import EMPTY
from firstrate.report import focus
from firstrate.report.tables.leader_tables import TIE_MARKS
from firstrate.report.tables.score_tables import places
from firstrate.report.tables.table import INTERVAL, METHOD, RANK, VARIANT, Column, Table


def sweep_tables(scores: Scores) -> Iterator[Table]:
    if "dataset" in scores.study.swept:
        yield _across_datasets(scores)
    if len(set(scores.metrics) - {EMPTY}) > 1 and not scores.study.shows("questions"):
        yield _trade(scores)


def _across_datasets(scores: Scores) -> Table:
    found, columns = gaps_to_best(scores), [METHOD, Column("Mean rank", "brief", direction=-1)]
    for label in found.datasets:
        columns += [RANK._replace(title=f"Rank, {label}"), Column(f"Gap, {label}", "gain")]
    rows = [
        [method, np.mean(ranks), *(cell for pair in zip(ranks, gaps, strict=True) for cell in pair)]
        for method, ranks, gaps in zip(
            found.methods, found.ranks.tolist(), average(found.shares).tolist(), strict=True
        )
    ]
    tied = [np.isin(found.methods, standing(scores, variant).tied) for variant in found.variants]
    marks = {"best": found.ranks == 1, "shaded": np.array(tied).T}
    return Table(
        "across-datasets",
        "datasets",
        "Every method across the data sets",
        f"The rank by {scores.study.main_metric.title} averaged over all sizes, and the gap to "
        f"that data set's best method as a share of its score. {TIE_MARKS}",
        columns,
        rows,
        {mark: places(np.repeat(mask, 2, axis=1), 2) for mark, mask in marks.items()},
    )


def _trade(scores: Scores) -> Table:
    """For the leading methods that the sweep changes: every metric, and how far it moved."""
    study = scores.study
    metrics = [metric for metric in study.metrics.values() if metric.name != EMPTY]
    columns = [METHOD, VARIANT]
    for metric in metrics:
        score = Column(metric.title, direction=metric.direction)
        columns += [score, Column(f"{metric.title} change", "gain")]
    columns.insert(4, INTERVAL._replace(kind="gains"))
    rows = [
        row
        for start in study.differing_in("dataset", study.main_variant)
        for method in focus.featured(scores, start)
        for row in _moves(scores, start, method, [metric.name for metric in metrics])
    ]
    keys = " or ".join(key for key in study.swept if key != "dataset")
    return Table(
        "trade",
        "variants",
        f"What a change of {keys} costs and gains",
        "Each metric averaged over all sizes, and its change from the row that has dashes. The "
        "interval is that of the first change. Of the leading methods, those that the sweep does "
        "not change are left out.",
        columns,
        rows,
        keys=2,
    )


def _moves(scores: Scores, start: str, method: str, metrics: list[str]) -> Iterator[list[object]]:
    """A row for `start` and each other variant on its data, or none if they all score the same."""
    variants = list(dict.fromkeys([start, *scores.study.same_users(start)]))
    values = np.array(
        [[scores.pooled(v, method, scores.sizes, metric) for metric in metrics] for v in variants]
    )
    if not (abs(values - values[0]) > NOISE).any():
        return
    for variant, now in zip(variants, values, strict=True):
        row: list[object] = [method, focus.short_label(scores.study, variant)]
        for place, (after, before) in enumerate(zip(now, values[0], strict=True)):
            base = abs(float(average(before)))
            change, interval = None, None
            if base and variant != start:
                change, interval = Estimate.of((after - before) / base, scores.fits(start))
            row += [average(after), change, interval] if place == 0 else [average(after), change]
        yield row
