"""Mean scores by size, and the tests between methods."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.analysis.comparisons import Tests, compare
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, NOISE, average, holm
from firstrate.analysis.study import MetricFacts, Study
from firstrate.arrays import Floats
from firstrate.report import focus
from firstrate.report.tables.table import (
    DIFFERENCE,
    METHOD,
    P_VALUES,
    Column,
    Table,
    method_columns,
    size_column,
)

MAX_MATRIX_METHODS, MATRIX_LEADERS = 16, 10
ARROWS = "▲ better, ▼ worse: by a two-sided paired t-test with Holm's correction over {}."
OVER_METHODS = ARROWS.format("all of the study's methods")


def places(mask: NDArray[np.bool_], keys: int = 1) -> set[tuple[int, int]]:
    """The table's places of a mask over the columns that follow its keys."""
    return {(row, column + keys) for row, column in np.argwhere(mask).tolist()}


def is_best(means: Floats, metric: MetricFacts, axis: int | None = -1) -> NDArray[np.bool_]:
    merit = np.nan_to_num(metric.direction * means, nan=-np.inf)
    return (merit >= merit.max(axis, keepdims=True) - NOISE) & ~np.isnan(means)


def direction_marks(
    tests: Tests, metric: MetricFacts, tint: Floats
) -> dict[str, NDArray[np.bool_]]:
    """Where a method differs from the baseline, and which way. `tint` is the p that tints."""
    better, sure = metric.direction * tests.difference > 0, tests.p_holm < ALPHA
    tinted = tint < ALPHA
    return {
        "better": tinted & better,
        "worse": tinted & ~better,
        "up": sure & better,
        "down": sure & ~better,
    }


def tint_caption(study: Study, baseline: str) -> str:
    if not study.paper:
        return f"Against `{baseline}`, {OVER_METHODS}"
    if study.about["paper_test"] == "one-sided":
        return f"Blue: beats `{baseline}` by the paper's one-sided t-test. {OVER_METHODS}"
    found = f"Blue is better than `{baseline}` and orange worse, by the paper's uncorrected t-test."
    return f"{found} {OVER_METHODS}"


def score_tables(scores: Scores, variant: str) -> Iterator[Table]:
    for metric in scores.metrics:
        yield _by_size(scores, variant, metric)
    if len(scores.methods) > 1:
        yield _pairwise(scores, variant)
        if scores.study.paper == "hypercube":
            yield _by_size(scores, variant, scores.study.metric, unpaired=True)
        for place, baseline in enumerate(scores.study.baselines):
            yield _against(scores, variant, baseline, place)


def _by_size(scores: Scores, variant: str, metric: str, unpaired: bool = False) -> Table:
    study, baseline = scores.study, focus.baseline(scores.study)
    sizes, methods = scores.scored_sizes(variant), scores.ranking(variant, metric)
    shown = np.ix_(list(map(scores.sizes.index, sizes)), list(map(scores.methods.index, methods)))
    means = average(scores.block(variant, metric))[shown]
    tests = compare(scores, variant, metric, baseline)
    facts, tint = study.metrics[metric], tests.p_paper if study.paper else tests.p_holm
    name, section = f"{focus.slug(metric)}-by-size", "scores"
    title = f"{facts.title} by number of {study.about['size_noun']}"
    caption = f"{facts.summary} Means over users; {facts.better}. The best at each size is bold. "
    found = direction_marks(tests, facts, tests.p_unpaired if unpaired else tint)
    if unpaired:
        name, section, title = f"{name}-unpaired", "tests", f"Alternative test: {title}"
        del found["up"], found["down"]
        caption += (
            f"Blue is better than `{baseline}` and orange worse, by an F-test followed by "
            "Student's or Welch's unpaired t-test, uncorrected. The paper's “f-tests and t-tests” "
            "may mean this. It ignores that all methods saw the same users, and so finds less."
        )
    else:
        caption += tint_caption(study, baseline)
        caption += " As the paper's Tables 4, 7 and 9." if study.paper == "hypercube" else ""
    masks = {"best": is_best(means, facts)} | {mark: mask[shown] for mark, mask in found.items()}

    keys: list[str] | list[int]
    if len(methods) > len(sizes):
        keys, means = methods, means.T
        masks = {mark: mask.T for mark, mask in masks.items()}
        columns = [METHOD, *(Column(f"{study.size_symbol} = {size}") for size in sizes)]
    else:
        keys, columns = sizes, [size_column(study), *method_columns(methods)]
    rows = [[key, *row] for key, row in zip(keys, means.tolist(), strict=True)]
    marks = {mark: places(mask) for mark, mask in masks.items()}
    folded = unpaired or metric != study.metric or not study.paper
    table = Table(name, section, title, caption, columns, rows, marks, folded=folded)
    table.direction = facts.direction
    return table


def _pairwise(scores: Scores, variant: str) -> Table:
    size = focus.paper_size(scores, variant)
    methods = scores.ranking(variant, size=size)
    if len(methods) > MAX_MATRIX_METHODS:
        methods = methods[:MATRIX_LEADERS]
    values = scores.block(variant)[scores.sizes.index(size)]
    later, earlier = np.tril_indices(len(methods), -1)
    values = values[[scores.methods.index(method) for method in methods]]
    found = scores.sample(variant, values[later] - values[earlier]).p()
    # The leaders were picked from all methods, so every pair counts: those not shown as p = 1.
    pairs = len(scores.methods) * (len(scores.methods) - 1) // 2
    corrected = holm(np.pad(found, (0, pairs - len(found)), constant_values=1))[: len(found)]
    p, p_holm = np.full((2, len(methods) - 1, len(methods) - 1), np.nan)
    p[later - 1, earlier], p_holm[later - 1, earlier] = found, corrected
    which = "every pair" if len(found) == pairs else f"the {len(methods)} best methods"
    return Table(
        "pairwise",
        "tests",
        f"Method against method at {scores.study.size_symbol} = {size}",
        f"The p of a two-sided paired t-test on {scores.study.main_metric.title} for {which}, "
        "best first. Orange: the row's method is worse than the column's at p below 0.05. ▼: also "
        "after Holm's correction over all pairs of the study's methods."
        + (" As the paper's Table 3." if scores.study.paper == "hypercube" else ""),
        [METHOD, *method_columns(methods[:-1], "p")],
        [[method, *row] for method, row in zip(methods[1:], p.tolist(), strict=True)],
        {"worse": places(p < ALPHA), "down": places(p_holm < ALPHA)},
        folded=True,
    )


def _against(scores: Scores, variant: str, baseline: str, place: int) -> Table:
    study = scores.study
    tests = compare(scores, variant, study.metric, baseline)
    sizes = focus.landmarks(scores.scored_sizes(variant))
    cells = [cell for cell in product(scores.ranking(variant), sizes) if cell[0] != baseline]
    at = [scores.sizes.index(n) for _, n in cells], [scores.methods.index(m) for m, _ in cells]
    tests = Tests(*(column[at] for column in tests))
    columns = [METHOD, size_column(study), *DIFFERENCE, Column("Effect size", "brief"), *P_VALUES]
    numbers: list[Iterable[Any]] = [tests.difference, zip(tests.ci_low, tests.ci_high, strict=True)]
    numbers += [tests.effect_size, tests.p, tests.p_holm]
    papers = ""
    if study.paper and study.about["paper_test"] == "one-sided":
        columns.append(Column("p (one-sided)", "p"))
        numbers.append(tests.p_paper)
        papers = " The one-sided p is the paper's own test."
    elif study.paper:
        columns.append(Column("p (unpaired)", "p"))
        numbers.append(tests.p_unpaired)
        papers = " p is also the paper's own test."
    marks = direction_marks(tests, study.main_metric, tests.p_holm)
    return Table(
        f"against-baseline-{place + 1}",
        "tests",
        f"Every method against `{baseline}`",
        f"{study.main_metric.title} minus that of `{baseline}`, user by user. The effect size is "
        f"Cohen's d for pairs.{papers} {OVER_METHODS} tests.csv has every size and metric.",
        columns,
        [[*cell, *row] for cell, *row in zip(cells, *numbers, strict=True)],
        {mark: places(mask[:, None], 2) for mark, mask in marks.items()},
        keys=2,
        folded=True,
    )
