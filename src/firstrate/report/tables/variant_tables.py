"""Tables that compare the variants of a sweep."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from firstrate.analysis.comparisons import compare
from firstrate.analysis.leaders import standing
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, NOISE, Sample, average, holm
from firstrate.report import focus
from firstrate.report.tables.comparison_table import comparison_table
from firstrate.report.tables.leader_tables import STANDING, TIED, standing_cells
from firstrate.report.tables.score_tables import ARROWS, OVER_METHODS, is_best, places
from firstrate.report.tables.sweep_tables import sweep_tables
from firstrate.report.tables.table import (
    DIFFERENCE,
    METHOD,
    P_VALUES,
    VARIANT,
    Column,
    Table,
    size_column,
)

RANDOM_QUESTIONS = 10


def variant_tables(scores: Scores) -> Iterator[Table]:
    study = scores.study
    yield comparison_table(scores)
    if "ask" in study.swept and not study.shows("questions"):
        yield from _questions(scores)
    if "knn" in study.named and focus.featured_expansions(study):
        yield _expansion_gain(scores)
    if len(scores.variants) > 1:
        yield from (*sweep_tables(scores), _means(scores), _leaders(scores), _differences(scores))


def _tested(
    table: Table, differences: list[Sample], direction: int, corrected: list[float] | None = None
) -> Table:
    """Append each row's paired test. The table is Holm's family, unless p comes `corrected`."""
    if not differences:
        return table
    paired = Sample.stacked(differences)
    p = paired.p()
    p_holm = holm(p) if corrected is None else np.array(corrected)
    tests = zip(paired.mean, zip(*paired.interval(), strict=True), p, p_holm, strict=True)
    table.rows = [[*row, *test] for row, test in zip(table.rows, tests, strict=True)]
    table.columns = [*table.columns, *DIFFERENCE, *P_VALUES]
    for sign, marks in ((1, ("better", "up")), (-1, ("worse", "down"))):
        shown = (p_holm < ALPHA) & (sign * direction * paired.mean > 0)
        table.marks |= dict.fromkeys(marks, places(shown[:, None], len(table.columns) - 4))
    table.caption += " " + (OVER_METHODS if corrected else ARROWS.format("this table's rows"))
    return table


def _questions(scores: Scores) -> Iterator[Table]:
    study = scores.study
    others = [key for key in study.swept if key != "ask"]

    def rest(variant: str) -> list[Any]:
        return [study.setting(key, variant) for key in others]

    randoms = [v for v in scores.variants if study.setting("ask", v) == "random"]
    pairs = [(v, r) for r in randoms for v in scores.variants if v != r and rest(v) == rest(r)]
    size = min(scores.sizes, key=lambda size: abs(size - RANDOM_QUESTIONS))
    rows, differences = [], []
    for method, (variant, random) in product(scores.ranking(study.main_variant), pairs):
        target = scores.pooled(random, method, [size])
        goal = float(average(target))
        needed = [_needed(scores, v, method, goal, size) for v in (variant, random)]
        rows.append([method, focus.short_label(study, variant), *needed])
        differences.append(scores.sample(variant, scores.pooled(variant, method, [size]) - target))
    if rows:
        columns = [METHOD, Column("Strategy", "text"), Column("Questions needed", "count")]
        caption = (
            f"The smallest size tried from which a strategy's mean score stays as good as that of "
            f"{size} random questions, up to {size}; a dash if none does. Where random needs "
            "fewer itself, the method's curve is flat and the count says little. The difference "
            f"is the strategy's {study.main_metric.title} minus random's, both at {size} questions."
        )
        title = f"Questions needed to match {size} random ones"
        columns.append(Column("Random needs", "count"))
        table = Table("questions", "variants", title, caption, columns, rows, keys=2)
        yield _tested(table, differences, study.main_metric.direction)


def _needed(scores: Scores, variant: str, method: str, target: float, size: int) -> int | None:
    """The smallest size from which the score stays at the target up to `size`: a dip is luck."""
    means = average(scores.block(variant)[:, scores.methods.index(method)])
    reached, end = (
        scores.study.main_metric.direction * (means - target) >= -NOISE,
        scores.sizes.index(size),
    )
    held = (at for i, at in enumerate(scores.sizes) if reached[i : max(i, end) + 1].all())
    return next(held, None)


def _expansion_gain(scores: Scores) -> Table:
    study = scores.study
    size = focus.paper_size(scores, study.main_variant)
    swept = len(scores.variants) > 1
    # The same correction as in the other tables that test a method against the kNN.
    p_holm = {
        variant: compare(scores, variant, study.metric, study.named["knn"]).p_holm
        for variant in study.main_first
    }
    rows, differences, corrected = [], [], []
    for method, variant in product(focus.featured_expansions(study), study.main_first):
        plain, expanded = (scores.pooled(variant, m, [size]) for m in (study.named["knn"], method))
        before, after = float(average(plain)), float(average(expanded))
        keys = [method, focus.short_label(study, variant)] if swept else [method]
        rows.append([*keys, before, after, after / before - 1 if before else None])
        differences.append(scores.sample(variant, expanded - plain))
        corrected.append(p_holm[variant][scores.sizes.index(size), scores.methods.index(method)])
    columns = [METHOD, VARIANT] if swept else [METHOD]
    table = Table(
        "expansion-gain",
        "variants" if swept else "expansions",
        "The gain from expansion" + (" in each variant" if swept else ""),
        f"{study.main_metric.title} at {study.size_symbol} = {size} of the same kNN without "
        "and with expansion.",
        [*columns, Column("Without"), Column("With"), Column("Gain", "gain")],
        rows,
        keys=len(columns),
    )
    return _tested(table, differences, study.main_metric.direction, corrected)


def _means(scores: Scores) -> Table:
    study, methods = scores.study, scores.ranking(scores.study.main_variant)
    means = np.array([average(scores.at(v)) for v in study.main_first]).T
    means = means[[scores.methods.index(method) for method in methods]]
    alike = "dataset" not in study.swept
    return Table(
        "variant-means",
        "variants",
        f"{study.main_metric.title} by {' and '.join(study.swept)}",
        "Averaged over all sizes." + (" Each method's best variant is bold." if alike else ""),
        [METHOD, *(Column(focus.short_label(study, variant)) for variant in study.main_first)],
        [[method, *row] for method, row in zip(methods, means.tolist(), strict=True)],
        {"best": places(is_best(means, study.main_metric) & alike)},
    )


def _leaders(scores: Scores) -> Table:
    rows = []
    for size, variant in product(focus.landmarks(scores.sizes), scores.study.main_first):
        if size in scores.scored_sizes(variant):
            place = standing(scores, variant, size)
            label = focus.short_label(scores.study, variant)
            rows.append([size, label, place.score.mean, *standing_cells(place)])
    score = Column(scores.study.main_metric.title)
    columns = [size_column(scores.study), VARIANT, score, *STANDING]
    title = "The best method in each variant"
    return Table("variant-leaders", "variants", title, TIED, columns, rows, keys=2, folded=True)


def _differences(scores: Scores) -> Table:
    study = scores.study
    main, *others = study.same_users(study.main_variant)
    cells = list(product(scores.ranking(main), others))
    table = Table(
        "variant-tests",
        "variants",
        f"Each variant against {main}",
        f"The paired difference in {study.main_metric.title}, averaged over all sizes.",
        [METHOD, VARIANT],
        [[method, focus.short_label(study, variant)] for method, variant in cells],
        keys=2,
        folded=True,
    )
    return _tested(
        table,
        [
            scores.sample(
                main, scores.pooled(v, m, scores.sizes) - scores.pooled(main, m, scores.sizes)
            )
            for m, v in cells
        ],
        study.main_metric.direction,
    )
