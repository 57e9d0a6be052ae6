"""Real newcomers beside stand-ins for them: two studies' rankings on one data set."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from firstrate.analysis.statistics import average, ranks
from firstrate.analysis.study import EMPTY, MetricFacts, Study, spans
from firstrate.report.tables.table import METHOD, RANK, Column, Table

OTHERS_LEADERS = 3
ABSENT = (None, None)


class Side(NamedTuple):
    study: Study
    variant: str
    means: dict[str, Any]
    """For each metric, sizes x methods."""


def side_by_side(real: Side, other: Side) -> Table | None:
    """None unless both have the same data, a metric, a size and a method in common."""
    a, b = real.study, other.study
    metrics = [facts for name, facts in a.metrics.items() if name in b.metrics and name != EMPTY]
    sizes = sorted(set(a.facts["sizes"]) & set(b.facts["sizes"]))
    dataset = a.data(real.variant)["dataset"]
    alike = dataset == b.data(other.variant)["dataset"] and not b.shows("questions")
    if not (alike and metrics and sizes and set(a.methods) & set(b.methods)):
        return None
    ours, theirs = (_ranked(side, metrics[0], sizes) for side in (real, other))
    rows = [
        [method, *chain(*zip(ours.get(method, ABSENT), theirs.get(method, ABSENT), strict=True))]
        for method in dict.fromkeys([*ours, *list(theirs)[:OTHERS_LEADERS]])
    ]
    columns = [
        column._replace(title=f"{column.title}, {users}")
        for column in (RANK, Column(metrics[0].title, direction=metrics[0].direction))
        for users in ("real newcomers", "stand-ins")
    ]
    return Table(
        f"beside-{b.name}",
        "overview",
        "Real newcomers beside the paper's protocol",
        f"“{a.name}” replays real newcomers; in “{b.name}”, established users stand in for them. "
        f"Both ran on {dataset}, and are averaged over {a.size_symbol} = {spans(sizes)}. A rank is "
        "among all of a study's methods, and a dash means that it lacks the method. The users "
        "differ, so compare ranks and not scores. Near ranks may be tied.",
        [METHOD, *columns],
        rows,
    )


def _ranked(side: Side, metric: MetricFacts, sizes: list[int]) -> dict[str, tuple[int, float]]:
    """Each method's rank and mean, best first."""
    at = np.searchsorted(sorted(side.study.facts["sizes"]), sizes)
    means = average(np.array(side.means[metric.name])[at], axis=0)
    found = zip(ranks(metric.direction * means), means.tolist(), strict=True)
    return dict(sorted(zip(side.study.methods, found, strict=True), key=lambda pair: pair[1][0]))
