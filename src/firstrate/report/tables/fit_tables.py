"""What fitting each method took, and which values its tuning chose."""

from collections import defaultdict

import numpy as np

from firstrate.analysis.costs import Cost
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.study import Study
from firstrate.report import focus
from firstrate.report.tables.table import METHOD, Column, Table
from firstrate.report.wording import listed

MOST_VALUES = 8


def cost_table(scores: Scores, variant: str, costs: dict[tuple[str, str], Cost]) -> Table:
    study, means = scores.study, average(scores.at(variant))
    columns = [METHOD, Column("Kind", "text"), Column(study.main_metric.title)]
    columns += [Column("Cells", "count")]
    columns += [Column(title, "time") for title in ("Median ms", "Mean ms", "Total s")]
    caption = (
        "The score is averaged over all sizes. A cell is one user, fold and size; its time is "
        "from the machine that ran the study."
    )
    if study.makes_lists:
        caption += " Training on the other users, done once a fold, is not included."
    if study.shows("solves") and any(sum(cost.solves) for cost in costs.values()):
        columns += [Column("Proved optimal", "share")]
        columns += [Column("At work limit", "count"), Column("At time limit", "count")]
        caption += " A solve that stops at a limit uses the best vertex found."
    rows = []
    for method in scores.ranking(variant):
        if cost := costs.get((variant, method)):
            seconds, (optimal, *limited) = cost
            times = [1000 * np.median(seconds), 1000 * seconds.mean(), seconds.sum()]
            proofs = [optimal / sum(cost.solves), *limited] if any(cost.solves) else [None] * 3
            score = means[scores.methods.index(method)]
            row = [method, focus.kind(study, method), score, len(seconds), *times, *proofs]
            rows.append(row[: len(columns)])
    return Table("cost", "cost", "Cost beside accuracy", caption, columns, rows)


def tuning_table(study: Study, variant: str) -> Table:
    fits = defaultdict(list)
    stored = study.rows("tuning.csv", variant)
    for fit in sorted(stored, key=lambda fit: (int(fit["repeat"]), int(fit["fold"]))):
        fits[fit["method"], fit["parameter"]].append(fit)
    rows, at_edge = [], set()
    for place, (key, chosen) in enumerate(fits.items()):
        edges = sum(fit["at_edge"].lower() == "true" for fit in chosen)
        values = listed([_brief(fit["value"]) for fit in chosen], MOST_VALUES)
        rows.append([*key, values, f"in {edges} of {len(chosen)}" if edges else "no"])
        at_edge |= {(place, 3)} if edges else set()
    return Table(
        "tuning",
        "tuning",
        "The values that tuning chose",
        "One value for each fold, chosen inside its training data. Where a value lies at the edge "
        "of its range, a wider range might serve the method better.",
        [METHOD, *(Column(title, "text") for title in ("Parameter", "Chosen", "At the edge"))],
        rows,
        {"worse": at_edge},
        keys=2,
    )


def _brief(value: str) -> str:
    """
    >>> [_brief(value) for value in ("0.123456", "20000", "1234.56", "cosine")]
    ['0.123', '20000', '1235', 'cosine']
    """
    try:
        return f"{float(value):{'.0f' if abs(float(value)) >= 100 else '.3g'}}"
    except ValueError:
        return value
