"""Real newcomers beside stand-ins for them: two studies' rankings on one data set."""

from typing import Any, NamedTuple

import numpy as np

from firstrate.analysis.statistics import average, ranks
from firstrate.analysis.study import EMPTY, Study, spans
from firstrate.report.tables.table import METHOD, Column, Table


class Side(NamedTuple):
    study: Study
    variant: str
    means: dict[str, Any]
    """For each metric, sizes x methods."""


def side_by_side(real: Side, other: Side) -> Table | None:
    """None unless both have the same data, a metric, a size and two methods in common."""
    a, b = real.study, other.study
    metrics = [facts for name, facts in a.metrics.items() if name in b.metrics and name != EMPTY]
    sizes = sorted(set(a.facts["sizes"]) & set(b.facts["sizes"]))
    methods = [method for method in a.methods if method in b.methods]
    alike = a.data(real.variant)["dataset"] == b.data(other.variant)["dataset"]
    if not (alike and metrics and sizes and methods[1:]) or b.shows("questions"):
        return None
    metric, columns, cells = metrics[0], [METHOD], []
    for (study, _, stored), users in ((real, "real newcomers"), (other, "stand-ins")):
        at = np.searchsorted(sorted(study.facts["sizes"]), sizes)
        means = average(np.array(stored[metric.name])[at], axis=0)
        means = means[[study.methods.index(method) for method in methods]]
        cells += [ranks(metric.direction * means), means.tolist()]
        columns += [Column(f"Rank, {users}", "count"), Column(f"{metric.title}, {users}")]
    rows = sorted(map(list, zip(methods, *cells, strict=True)), key=lambda row: row[1])
    return Table(
        f"beside-{b.name}",
        "overview",
        "Real newcomers beside the paper's protocol",
        f"The methods that both studies ran on {a.data(real.variant)['dataset']}, averaged over "
        f"{a.size_symbol} = {spans(sizes)}. “{a.name}” replays real newcomers; in “{b.name}”, "
        "established users stand in for them. The users differ, so compare ranks and not scores.",
        columns,
        rows,
        {
            "best": {
                (r, c + n)
                for r, row in enumerate(rows)
                for c in (1, 3)
                if row[c] == 1
                for n in (0, 1)
            }
        },
    )
