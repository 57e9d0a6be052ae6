"""The methods in order, and who leads at each size."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from firstrate.analysis.comparisons import compare
from firstrate.analysis.leaders import Standing, standing
from firstrate.analysis.statistics import ALPHA, Estimate, average, ranks
from firstrate.analysis.study import EMPTY
from firstrate.report import focus
from firstrate.report.findings import Findings
from firstrate.report.tables.score_tables import is_best, places
from firstrate.report.tables.table import INTERVAL, METHOD, RANK, Column, Table, size_column

TIED = (
    "A method is tied with the best unless a paired t-test, corrected for picking the best "
    "after the fact, separates them."
)
TIE_MARKS = "The best is bold, and those tied with it are underlined."
VERDICT = Column("Verdict", "text")
STANDING = [Column("Best", "method"), Column("Runner-up", "method"), Column("Margin", direction=1)]
STANDING += [
    INTERVAL._replace(title="Margin's interval", direction=1),
    VERDICT,
    Column("Tied", "names"),
]


def standing_cells(place: Standing) -> list[object]:
    """The cells under `STANDING`."""
    margin = place.margin or (None, None)
    return [place.leader, place.runner_up, *margin, place.verdict, place.tied]


def leader_tables(findings: Findings) -> Iterator[Table]:
    yield _ranking(findings)
    if findings.overall.margin:
        yield _ranges(findings)
    yield _leaders(findings)
    if 0 < len(findings.study.private) < len(findings.study.methods):
        yield _private_leaders(findings)


def _ranking(findings: Findings) -> Table:
    scores, study, variant = findings.scores, findings.study, findings.variant
    metric, methods = study.main_metric, findings.overall.ranking
    order = [scores.methods.index(method) for method in methods]
    sizes = focus.landmarks(findings.sizes) if findings.sizes[1:] else []
    means = np.array([average(scores.at(variant, size)[order]) for size in [None, *sizes]]).T
    standings = [findings.overall, *(findings.by_size[size] for size in sizes)]
    tied = np.array([[method in place.tied for place in standings] for method in methods])
    half = np.subtract(*scores.sample(variant, scores.at(variant)[order]).interval()) / -2
    rank = ranks(metric.direction * means[:, 0])

    cells: dict[Column, Any] = {METHOD: methods, RANK: rank, Column(metric.title): means[:, 0]}
    cells[Column("95% ±", direction=-1)] = half
    for size, column in zip(sizes, means.T[1:], strict=True):
        ranked = zip(column.tolist(), ranks(metric.direction * column), strict=True)
        cells[Column(f"{study.size_symbol} = {size}", "ranked")] = list(ranked)
    if EMPTY in scores.metrics:
        empty = average(scores.at(variant, metric=EMPTY)[order])
        cells[Column("Empty lists", "share", direction=-1)] = empty
    cells[Column("Kind", "text")] = [focus.kind(study, method) for method in methods]
    marks = {"best": is_best(means, metric, axis=0), "shaded": tied}
    return Table(
        "ranking",
        "ranking",
        f"Every method by {metric.title}",
        f"Ranked by {metric.title} averaged over {findings.at(findings.sizes)}, with its 95% "
        f"interval; {metric.better}. The rank at each size is in brackets. {TIE_MARKS} {TIED}",
        list(cells),
        [list(row) for row in zip(*cells.values(), strict=True)],
        {mark: places(np.insert(mask, 1, False, axis=1), 2) for mark, mask in marks.items()},
    )


def _leaders(findings: Findings) -> Table:
    study = findings.study
    columns = [size_column(study), Column(study.main_metric.title), INTERVAL, *STANDING]
    rows = [[size, *p.score, *standing_cells(p)] for size, p in findings.by_size.items()]
    title = "The best method at each size"
    return Table("best-methods", "ranking", title, TIED, columns, rows, folded=True)


def _private_leaders(findings: Findings) -> Table:
    scores, study, variant = findings.scores, findings.study, findings.variant
    rows = []
    for size, overall in findings.by_size.items():
        private = standing(scores, variant, size, study.private)
        best, ours = (scores.pooled(variant, p.leader, [size]) for p in (overall, private))
        cost = Estimate.of(study.main_metric.direction * (best - ours), scores.fits(variant))
        rows.append([size, private.leader, *private.score, private.tied, overall.leader, *cost])
    columns = [size_column(study), Column("Best", "method"), Column(study.main_metric.title)]
    columns += [
        INTERVAL,
        Column("Tied", "names"),
        Column("Best of all", "method"),
        Column("Cost", direction=-1),
    ]
    return Table(
        "best-private-methods",
        "ranking",
        "The best private method, and the price of privacy",
        "A private method uses no other user's data. Ties are among the private methods. The cost "
        "is how far the best of them is behind the best of all.",
        [*columns, INTERVAL._replace(title="Cost's interval")],
        rows,
    )


def _ranges(findings: Findings) -> Table:
    scores, study = findings.scores, findings.study
    baseline, as_paper = focus.baseline(study), study.paper == "hypercube"
    p = compare(scores, findings.variant, study.metric, baseline).p

    def pattern(size: int) -> tuple[str, str | None, str, list[str]]:
        row = zip(scores.methods, p[scores.sizes.index(size)], strict=True)
        similar = [method for method, value in row if value >= ALPHA and method != baseline]
        place = findings.by_size[size]
        return place.leader, place.runner_up, place.verdict, similar if as_paper else []

    columns = [Column(end, "count", direction=-1) for end in ("From", "To")]
    columns.append(Column("Best", "method"))
    columns += [Column("Second", "method"), VERDICT, Column("Tied with the best", "names")]
    caption = f"Ranges of the number of {study.about['size_noun']} with one outcome. {TIED}"
    if as_paper:
        columns.append(Column(f"Similar to {baseline}", "names"))
        caption += " Similar means that an uncorrected paired t-test finds no difference, as in "
        caption += "the paper's Tables 5 and 8."
    rows = []
    for (*found, similar), group in groupby(findings.sizes, pattern):
        sizes = list(group)
        tied = list(dict.fromkeys(m for size in sizes for m in findings.by_size[size].tied))
        rows.append([sizes[0], sizes[-1], *found, tied, similar][: len(columns)])
    return Table("ranges", "ranking", "Who leads where", caption, columns, rows, keys=2)
