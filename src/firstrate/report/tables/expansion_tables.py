"""The HOPE paper's three tables."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from firstrate.analysis.comparisons import compare
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.study import joined, spelling
from firstrate.report import focus
from firstrate.report.tables.score_tables import direction_marks, is_best, places, tint_caption
from firstrate.report.tables.table import Column, Table

# Row title -> column title -> the method in that cell, in its standard spelling.
Grid = dict[str, dict[str, str]]
Addition = tuple[str, int]
# For each of the paper's tables: what a row is, and the baselines to test against, if run.
PAPER_TABLES = {
    1: ("Expander", ["knn"]),
    2: ("First", ["mr5", "knn"]),
    3: ("Expanders", ["mr5", "knn"]),
}


def expansion_tables(scores: Scores, variant: str) -> Iterator[Table]:
    methods = scores.study.facts["methods"]
    expressions = [method["expression"] for method in methods if method["expression"]]
    singles = [tuple(step) for step in expressions if isinstance(step[1], int)]
    pairs = [
        (operator, tuple(parts[0]), tuple(parts[1]))
        for operator, parts in expressions
        if isinstance(parts, list) and [type(rest) for _, rest in parts] == [int, int]
    ]
    if singles:
        title = "Single expanders by the number of items added"
        yield _table(scores, variant, "expanders", title, 1, _singles_grid(singles))
    serial = [(a, b) for operator, a, b in pairs if operator == ">"]
    for place, length in enumerate(sorted({first[1] for first, _ in serial})):
        grid = _serial_grid([pair for pair in serial if pair[0][1] == length])
        table = _table(
            scores, variant, f"serial-{length}", f"Serial pairs at l = {length}", 2, grid
        )
        table.folded = place > 0
        yield table
    if grid := _parallel_grid([pair for pair in pairs if pair[0] != ">"]):
        table = _table(scores, variant, "parallel", "Unions and intersections", 3, grid)
        table.caption += " In an intersection, IG has l = 100 unless the row says otherwise."
        yield table


def _singles_grid(steps: list[Addition]) -> Grid:
    lengths = sorted({length for _, length in steps})
    return {name: {f"l = {n}": f"{name}{n}" for n in lengths} for name, _ in steps}


def _serial_grid(pairs: list[tuple[Addition, Addition]]) -> Grid:
    firsts, seconds = (list(map(spelling, steps)) for steps in zip(*pairs, strict=True))
    return {a: {f"then {b}": joined(">", a, b) for b in seconds} for a in firsts}


def _parallel_grid(pairs: list[tuple[str, Addition, Addition]]) -> Grid:
    """A pair's union and intersection share a row, as long as their lengths are the paper's."""
    grid: Grid = {}
    for operator, a, b in pairs:
        names, steps = sorted([a[0], b[0]]), sorted(map(spelling, (a, b)))
        usual = "ig100" in steps if operator == "&" and "ig" in names else a[1] == b[1]
        length = b[1] if a == ("ig", 100) else a[1]
        row = f"{' and '.join(names)}, l = {length}" if usual else " and ".join(steps)
        column = "union" if operator == "|" else "intersection"
        grid.setdefault(row, {})[column] = joined(operator, *steps)
    return grid


def _table(scores: Scores, variant: str, name: str, title: str, number: int, grid: Grid) -> Table:
    study, size = scores.study, focus.paper_size(scores, variant)
    corner, baselines = PAPER_TABLES[number]
    baseline = [*focus.present(study, baselines), focus.baseline(study)][0]
    headings = list(dict.fromkeys(heading for row in grid.values() for heading in row))
    index = {spelled: scores.methods.index(method) for spelled, method in study.named.items()}
    cells = np.array([[index.get(row.get(h, ""), -1) for h in headings] for row in grid.values()])
    at = scores.sizes.index(size)
    blocks, masks, references = [], [], []
    metrics = [study.metrics[name] for name in focus.paper_metrics(study)]
    for metric in metrics:
        tests = compare(scores, variant, metric.name, baseline)
        all_means = average(scores.at(variant, size, metric.name))
        blocks.append(np.where(cells < 0, np.nan, all_means[cells]))
        found = direction_marks(tests, metric, tests.p_paper if study.paper else tests.p_holm)
        masks.append({mark: mask[at][cells] & (cells >= 0) for mark, mask in found.items()})
        masks[-1]["best"] = is_best(blocks[-1], metric, None)
        references.append(f"{metric.title} {all_means[scores.methods.index(baseline)]:.4f}")
    return Table(
        name,
        "expansions",
        title,
        f"At {study.size_symbol} = {size}, as the HOPE paper's Table {number}. The best is bold. "
        f"`{baseline}` has {' and '.join(references)}. {tint_caption(study, baseline)}",
        [
            Column(corner, "text"),
            *(Column(f"{m.title}, {h}") for m, h in product(metrics, headings)),
        ],
        [[key, *row] for key, row in zip(grid, np.hstack(blocks).tolist(), strict=True)],
        {mark: places(np.hstack([block[mark] for block in masks])) for mark in masks[0]},
    )
