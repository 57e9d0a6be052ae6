"""The HOPE paper's three tables."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from firstrate.analysis.comparisons import compare
from firstrate.analysis.hope_claims import PAIRS
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, average
from firstrate.analysis.study import joined, metric_title
from firstrate.report import focus
from firstrate.report.score_tables import STARRED, is_best, places
from firstrate.report.table import Column, Table

METRICS = ("p@5", "ap")
# Row title -> column title -> the method in that cell, in its standard spelling.
Grid = dict[str, dict[str, str]]


def expansion_tables(scores: Scores, variant: str) -> Iterator[Table]:
    methods = scores.study.facts["methods"]
    expressions = [method["expression"] for method in methods if method["expression"]]
    singles = [step for step in expressions if isinstance(step[1], int)]
    pairs = [
        (operator, *parts)
        for operator, parts in (e for e in expressions if e not in singles)
        if len(parts) == 2 and all(isinstance(length, int) for _, length in parts)
    ]
    if singles:
        lengths = sorted({length for _, length in singles})
        names = dict.fromkeys(name for name, _ in singles)
        grid = {name: {f"l = {n}": f"{name}{n}" for n in lengths} for name in names}
        title = "Single expanders by the number of items added"
        yield _table(scores, variant, "expanders", title, 1, "Expander", grid, ["knn"])

    serial = [(a, b) for operator, a, b in pairs if operator == ">"]
    for place, length in enumerate(sorted({first[1] for first, _ in serial})):
        chosen = [[f"{n}{k}" for n, k in pair] for pair in serial if pair[0][1] == length]
        firsts, seconds = (dict.fromkeys(steps) for steps in zip(*chosen, strict=True))
        grid = {a: {f"then {b}": joined(">", a, b) for b in seconds} for a in firsts}
        title = f"Serial pairs at l = {length}"
        table = _table(scores, variant, f"serial-{length}", title, 2, "First", grid, ["mr5", "knn"])
        table.folded = place > 0
        yield table

    grid = {}
    order = [set(pair) for pair in PAIRS]
    for operator, a, b in pairs:
        if operator != ">":
            known = {a[0], b[0]} in order
            pair = PAIRS[order.index({a[0], b[0]})] if known else sorted([a[0], b[0]])
            short, long = sorted([a[1], b[1]])
            # The paper's IG always brings 100 items to an intersection: no row says so.
            usual = short == long if operator == "|" or "ig" not in pair else ["ig", 100] in (a, b)
            steps = f"{a[0]}{a[1]}", f"{b[0]}{b[1]}"
            row = f"{' and '.join(pair)}, l = {short}" if usual else " and ".join(sorted(steps))
            column = "union" if operator == "|" else "intersection"
            grid.setdefault(row, {})[column] = joined(operator, *steps)
    if grid:
        title = "Unions and intersections"
        table = _table(scores, variant, "parallel", title, 3, "Expanders", grid, ["mr5", "knn"])
        table.caption += " In an intersection, IG has l = 100 unless the row says otherwise."
        yield table


def _table(
    scores: Scores,
    variant: str,
    name: str,
    title: str,
    number: int,
    corner: str,
    grid: Grid,
    baselines: Sequence[str],
) -> Table:
    study, size = scores.study, focus.paper_size(scores, variant)
    baseline = [*focus.present(study, baselines), focus.baseline(study)][0]
    headings = list(dict.fromkeys(heading for row in grid.values() for heading in row))
    index = {spelled: scores.methods.index(method) for spelled, method in study.named.items()}
    cells = np.array([[index.get(row.get(h, ""), -1) for h in headings] for row in grid.values()])
    at = scores.sizes.index(size)
    blocks, references = [], []
    for metric in METRICS:
        tests = compare(scores, variant, metric, baseline)
        all_means = average(scores.block(variant, metric)[at])
        means, p_paper, p_holm = (
            np.where(cells < 0, np.nan, values[cells])
            for values in (all_means, tests.p_paper[at], tests.p_holm[at])
        )
        blocks.append((means, is_best(means, metric, None), p_paper < ALPHA, p_holm < ALPHA))
        references.append(f"{metric_title(metric)} {all_means[scores.methods.index(baseline)]:.4f}")
    means, *masks = map(np.hstack, zip(*blocks, strict=True))
    columns = [Column(f"{metric_title(m)}, {h}") for m, h in product(METRICS, headings)]
    return Table(
        name,
        "expansions",
        title,
        f"At N = {size}, as the paper's Table {number}. The best is bold. Shaded: beats {baseline} "
        f"({', '.join(references)}) by the paper's one-sided t-test. {STARRED}",
        [Column(corner, "text"), *columns],
        [[key, *row] for key, row in zip(grid, means.tolist(), strict=True)],
        dict(zip(("best", "shaded", "starred"), map(places, masks), strict=True)),
    )
