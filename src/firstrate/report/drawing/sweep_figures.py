"""The figures that compare the variants of a sweep."""

from collections.abc import Iterable, Iterator
from itertools import cycle

import numpy as np

from firstrate.analysis.gaps import gaps_to_best
from firstrate.analysis.onboarding import strategy_standing
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import Sample
from firstrate.arrays import Floats
from firstrate.report import focus
from firstrate.report.drawing.charts import Series, curves, dots
from firstrate.report.drawing.colours import VARIANT_COLOURS
from firstrate.report.drawing.score_curves import INTERVALS, Drawing, axis_title, line, size_title

MOST_RANKED = 12


def sweep_drawings(scores: Scores) -> Iterator[Drawing]:
    study, variants = scores.study, scores.study.main_first
    rows = [focus.short_label(study, variant) for variant in variants]
    keys, metric = " and ".join(study.swept), study.main_metric

    def across(method: str, sizes: list[int]) -> Floats:
        return np.array([scores.pooled(variant, method, sizes) for variant in variants])

    def samples(rows: Iterable[Floats]) -> list[Sample]:
        """Stack the samples of a row of scores for each variant."""
        return list(map(scores.sample, variants, rows))

    if "dataset" in study.swept:
        yield _across_datasets(scores)
    methods = focus.featured(scores, study.main_variant, 5)
    series = [line(name, Sample.stacked(samples(across(name, scores.sizes)))) for name in methods]
    figure = dots(rows, series, axis_title(metric))
    caption = f"{INTERVALS} All sizes averaged."
    yield Drawing("variants", "variants", f"{metric.title} by {keys}", caption, figure)

    if len(fresh := focus.by_freshness(study, study.main_variant)) > 1:
        yield _freshness(scores, fresh, methods)
    if "knn" in study.named and (expansions := focus.featured_expansions(study)):
        at = [focus.paper_size(scores, study.main_variant)]
        plain = across(study.named["knn"], at)
        series = [
            line(method, Sample.stacked(samples(across(method, at) - plain)))
            for method in expansions
        ]
        caption = f"{metric.title} at {study.size_symbol} = {at[0]} minus the same kNN's without "
        caption += "expansion, with 95% intervals."
        figure = dots(rows, series, f"{metric.title} gained by expansion", zero=True)
        yield Drawing("expansion-gain", "variants", f"The gain by {keys}", caption, figure)
    elif len(variants) <= len(VARIANT_COLOURS):
        method, section = methods[0], "variants"
        if study.shows("questions"):
            method, section = strategy_standing(scores, study.main_variant)[0], "answer"
            keys = keys.replace("ask", "strategy")
        blocks = (scores.block(variant)[:, scores.methods.index(method)] for variant in variants)
        # These lines are variants of one method, so its own colour would not tell them apart.
        series = list(map(Series, rows, VARIANT_COLOURS, samples(blocks)))
        figure = curves(scores.sizes, series, size_title(study), axis_title(metric))
        yield Drawing("variant-curves", section, f"`{method}` by {keys}", INTERVALS, figure)


def _freshness(scores: Scores, variants: dict[str, str], methods: list[str]) -> Drawing:
    """`variants` are those of each `refresh`, from the shortest."""
    series = []
    for method in methods:
        means = [
            scores.sample(v, scores.pooled(v, method, scores.sizes)) for v in variants.values()
        ]
        series.append(line(method, Sample.stacked(means)))
    y_title = axis_title(scores.study.main_metric)
    figure = curves(range(len(variants)), series, "Time between updates", y_title)
    figure.axes[0].set_xticks(range(len(variants)), list(variants))
    caption = f"{INTERVALS} All sizes averaged. A method that does not keep learning stays level."
    return Drawing("freshness", "freshness", "What freshness is worth", caption, figure)


def _across_datasets(scores: Scores) -> Drawing:
    found, title = gaps_to_best(scores), scores.study.main_metric.title
    samples = map(scores.sample, found.variants, 100 * found.shares[:MOST_RANKED].swapaxes(0, 1))
    series = list(map(Series, found.datasets, cycle(VARIANT_COLOURS), samples))
    ranks = found.ranks[:MOST_RANKED].T.tolist()
    figure = dots(found.methods[:MOST_RANKED], series, f"Gap to the best {title} (%)", notes=ranks)
    caption = (
        "The leading methods by mean rank, with each one's gap to a data set's best and its 95% "
        "interval. The numbers on the right are the ranks."
    )
    return Drawing("across-datasets", "datasets", "The gap to the best", caption, figure)
