"""Tables for particular sweeps: across data sets, and of one metric traded for another."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from firstrate.analysis.gaps import gaps_to_best
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import NOISE, Estimate, average
from firstrate.analysis.study import EMPTY
from firstrate.report import focus
from firstrate.report.tables.score_tables import places
from firstrate.report.tables.table import INTERVAL, METHOD, VARIANT, Column, Table


def sweep_tables(scores: Scores) -> Iterator[Table]:
    if "dataset" in scores.study.swept:
        yield _across_datasets(scores)
    if len(set(scores.metrics) - {EMPTY}) > 1 and not scores.study.shows("questions"):
        yield _trade(scores)


def _across_datasets(scores: Scores) -> Table:
    found, columns = gaps_to_best(scores), [METHOD, Column("Mean rank", "brief")]
    for label in found.datasets:
        columns += [Column(f"Rank, {label}", "count"), Column(f"Gap, {label}", "gain")]
    rows = [
        [method, np.mean(ranks), *(cell for pair in zip(ranks, gaps, strict=True) for cell in pair)]
        for method, ranks, gaps in zip(
            found.methods, found.ranks.tolist(), average(found.shares).tolist(), strict=True
        )
    ]
    return Table(
        "across-datasets",
        "datasets",
        "Every method across the data sets",
        f"The rank by {scores.study.main_metric.title} averaged over all sizes, and the gap to "
        "that data set's best method as a share of its score.",
        columns,
        rows,
        {"best": places(np.repeat(found.ranks == 1, 2, axis=1), 2)},
    )


def _trade(scores: Scores) -> Table:
    """For the leading methods that the sweep changes: every metric, and how far it moved."""
    study = scores.study
    main, *others = study.same_users(study.main_variant)
    metrics = [metric for metric in study.metrics.values() if metric.name != EMPTY]
    columns = [METHOD, VARIANT]
    for metric in metrics:
        columns += [Column(metric.title), Column(f"{metric.title} change", "gain")]
    columns.insert(4, INTERVAL._replace(kind="gains"))
    rows = []
    for method in focus.featured(scores, main):
        values = {
            (variant, metric): scores.pooled(variant, method, scores.sizes, metric.name)
            for variant, metric in product([main, *others], metrics)
        }
        changes = {key: new - values[main, key[1]] for key, new in values.items()}
        if not any((abs(change) > NOISE).any() for change in changes.values()):
            continue
        for variant in [main, *others]:
            row: list[object] = [method, focus.short_label(study, variant)]
            for metric in metrics:
                before = abs(float(average(values[main, metric])))
                compared = before and variant != main
                change = (
                    Estimate.of(changes[variant, metric] / before) if compared else (None, None)
                )
                row += [average(values[variant, metric]), *change[: 1 + (metric == metrics[0])]]
            rows.append(row)
    return Table(
        "trade",
        "variants",
        f"What a change of {' or '.join(key for key in study.swept if key != 'dataset')} trades",
        f"Each metric averaged over all sizes, and its change from {main}. The interval is that of "
        "the first change. Leading methods that the sweep does not change are left out.",
        columns,
        rows,
        keys=2,
    )
