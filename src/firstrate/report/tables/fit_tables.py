"""What fitting each method took, and which values its tuning chose."""

from collections import Counter, defaultdict

import numpy as np

from firstrate.analysis.costs import Cost
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.study import Study
from firstrate.report import focus
from firstrate.report.tables.table import METHOD, Column, Table
from firstrate.report.wording import listed

MOST_VALUES = 8
TUNING_COLUMNS = ("Parameter", "Data set", "Unit", "Chosen", "Range", "At the edge")
EDGES = {"min": "lowest", "max": "highest"}
# Of the built-in methods' parameters. The others are plain factors or named choices.
UNITS = {"half_life": "days", "neighbors": "neighbours", "steps": "items", "factors": "dimensions"}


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
    dataset = study.data(variant)["dataset"]
    rows, at_edge = [], set()
    for place, ((method, parameter), chosen) in enumerate(fits.items()):
        unit = UNITS.get(parameter) if study.built_in.get(method) else None
        values = listed([_brief(fit["value"]) for fit in chosen], MOST_VALUES)
        edges = Counter(fit.get("edge", "") for fit in chosen if fit["at_edge"].lower() == "true")
        where = [f"{EDGES.get(end, 'yes')} in {n} of {len(chosen)}" for end, n in edges.items()]
        tried = chosen[-1].get("range")
        rows.append([method, parameter, dataset, unit, values, tried, listed(where) or "no"])
        at_edge |= {(place, len(TUNING_COLUMNS))} if edges else set()
    for method in study.facts["methods"]:
        if method.get("tunes_itself"):
            how = "by itself, on earlier users"
            rows.append([method["name"], "its weights", dataset, None, how, None, None])
    return Table(
        "tuning",
        "tuning",
        "The values that tuning chose",
        "One value for each fold or period, chosen inside its training data. A range can grow "
        "with the data, and is the last one's. Where a value lies at the edge of its range, a "
        "wider range might serve the method better.",
        [METHOD, *(Column(title, "text") for title in TUNING_COLUMNS)],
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
