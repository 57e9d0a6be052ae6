"""Mean scores by size, and the tests between methods."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.analysis.comparisons import Tests, compare
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, NOISE, Floats, Sample, average, holm
from firstrate.analysis.study import MetricFacts
from firstrate.report import focus
from firstrate.report.tables.table import DIFFERENCE, METHOD, P_VALUES, RATINGS, Column, Table

MAX_MATRIX_METHODS, MATRIX_LEADERS = 16, 10
STARRED = "A star marks a two-sided paired t-test that stays significant after Holm's correction."


def places(mask: NDArray[np.bool_], keys: int = 1) -> set[tuple[int, int]]:
    """The table's places of a mask over the columns that follow its keys."""
    return {(row, column + keys) for row, column in np.argwhere(mask).tolist()}


def is_best(means: Floats, metric: MetricFacts, axis: int | None = -1) -> NDArray[np.bool_]:
    merit = np.nan_to_num(metric.direction * means, nan=-np.inf)
    return (merit >= merit.max(axis, keepdims=True) - NOISE) & ~np.isnan(means)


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
    masks = {"best": is_best(means, study.metrics[metric])}
    name, section = f"{metric.replace('@', '-at-')}-by-size", "scores"
    title = f"{study.metrics[metric].title} by number of ratings"
    caption = f"Means over users; {study.metrics[metric].better}. The best at each size is bold. "
    if unpaired:
        name, section, title = f"{name}-unpaired", "tests", f"Alternative test: {title}"
        masks["shaded"] = tests.p_unpaired[shown] < ALPHA
        caption += (
            f"Shaded: differs from {baseline} by an F-test followed by Student's or Welch's "
            "unpaired t-test, uncorrected. This is the other reading of the paper's “f-tests and "
            "t-tests”. It ignores that all methods saw the same users, and so finds less."
        )
    else:
        masks |= {"shaded": tests.p_paper[shown] < ALPHA, "starred": tests.p_holm[shown] < ALPHA}
        if study.about["paper_test"] == "two-sided":
            caption += f"Shaded: differs from {baseline} by an uncorrected paired t-test, as in "
            caption += f"the paper's Tables 4, 7 and 9. {STARRED}"
        else:
            caption += f"Shaded: beats {baseline} by the paper's one-sided t-test. {STARRED}"

    keys: list[str] | list[int]
    if len(methods) > len(sizes):
        keys, means = methods, means.T
        masks = {mark: mask.T for mark, mask in masks.items()}
        columns = [METHOD, *(Column(f"{study.size_symbol} = {size}") for size in sizes)]
    else:
        keys, columns = sizes, [RATINGS, *map(Column, methods)]
    rows = [[key, *row] for key, row in zip(keys, means.tolist(), strict=True)]
    marks = {mark: places(mask) for mark, mask in masks.items()}
    folded = unpaired or metric != study.metric
    return Table(name, section, title, caption, columns, rows, marks, folded=folded)


def _pairwise(scores: Scores, variant: str) -> Table:
    size = focus.paper_size(scores, variant)
    methods = scores.ranking(variant, size=size)
    if len(methods) > MAX_MATRIX_METHODS:
        methods = methods[:MATRIX_LEADERS]
    values = scores.block(variant)[scores.sizes.index(size)]
    later, earlier = np.tril_indices(len(methods), -1)
    values = values[[scores.methods.index(method) for method in methods]]
    found = Sample.of(values[later] - values[earlier]).p()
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
        "best first. Shaded: below 0.05 (a + in the hypercube paper's Table 3). A star: also "
        "after Holm's correction over all pairs of the study's methods.",
        [METHOD, *(Column(method, "p") for method in methods[:-1])],
        [[method, *row] for method, row in zip(methods[1:], p.tolist(), strict=True)],
        {"shaded": places(p < ALPHA), "starred": places(p_holm < ALPHA)},
    )


def _against(scores: Scores, variant: str, baseline: str, place: int) -> Table:
    study = scores.study
    tests = compare(scores, variant, study.metric, baseline)
    sizes = focus.landmarks(scores.scored_sizes(variant))
    rows: list[list[Any]] = []
    for method, size in product(scores.ranking(variant), sizes):
        if method != baseline:
            at = scores.sizes.index(size), scores.methods.index(method)
            test = Tests(*(column[at] for column in tests))
            other = test.p_unpaired if study.about["paper_test"] == "two-sided" else test.p_paper
            difference = test.difference, (test.ci_low, test.ci_high), test.effect_size
            rows.append([method, size, *difference, test.p, test.p_holm, other])
    other_test = Column(
        "p (unpaired)" if study.about["paper_test"] == "two-sided" else "p (one-sided)", "p"
    )
    papers = "p is also" if study.about["paper_test"] == "two-sided" else "The one-sided p is"
    return Table(
        f"against-baseline-{place + 1}",
        "tests",
        f"Every method against {baseline}",
        f"{study.main_metric.title} minus that of {baseline}, user by user. The effect size is "
        f"Cohen's d for pairs. {papers} the paper's own test. Shaded: significant after Holm's "
        "correction. tests.csv has every size and metric.",
        [METHOD, RATINGS, *DIFFERENCE, Column("Effect size", "brief"), *P_VALUES, other_test],
        rows,
        {"shaded": {(r, 6) for r, row in enumerate(rows) if row[6] < ALPHA}},
        keys=2,
        folded=True,
    )
