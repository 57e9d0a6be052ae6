"""Every figure of a study, as PDF and SVG, with a manifest for the pages."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from firstrate.analysis.hope_claims import LOCAL, PAIRS, serial
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import Sample
from firstrate.analysis.study import MetricFacts
from firstrate.errors import InputError, suggest
from firstrate.files import atomic, write_json
from firstrate.report import focus
from firstrate.report.drawing.charts import Series, curves, dots, house_style, save, shortened
from firstrate.report.drawing.colours import VARIANT_COLOURS, colour

ZOOM = 14
CLOSEST_RIVALS = 3
MAX_FULLY_DRAWN_VARIANTS = 6
INTERVALS = "Means over users with 95% intervals."
PAPER_METHODS = ["algo1", "algo2", "nb", "rf", "svr", "dt", "nn"]
SERIAL_FAMILIES = {
    "serial-with-ig": ("A local expander, then IG", 4, [serial(name, "ig") for name in LOCAL]),
    "serial-local": ("Two local expanders", 5, [serial(a, b) for a, b in PAIRS if b != "ig"]),
    "serial-twice": ("One expander twice", 6, [serial(name, name) for name in [*LOCAL, "ig"]]),
}


class Drawing(NamedTuple):
    name: str
    section: str
    title: str
    caption: str
    figure: Figure


def write_figures(results: Path, folder: Path) -> None:
    scores = Scores(results)
    manifest: dict[str, list[dict]] = {variant: [] for variant in scores.variants}
    with atomic(folder) as scratch, house_style():
        for variant in filter(scores.scored_sizes, scores.variants):
            suffix = focus.file_suffix(scores.study, variant)
            for name, section, title, caption, figure in _drawings(scores, variant):
                entry = save(figure, scratch, name + suffix, section, title, caption)
                manifest[variant].append(entry)
        write_json(scratch / "figures.json", manifest)


def learning_curve(scores: Scores, metric: str | None = None, variant: str | None = None) -> Figure:
    """The leading methods' means by size, in the main metric and variant by default."""
    variant = scores.study.main_variant if variant is None else variant
    for name, known in (
        (metric or scores.study.metric, scores.metrics),
        (variant, scores.variants),
    ):
        if name not in known:
            raise InputError(f"The study has no '{name}'. {suggest(name, known)}")
    if not scores.scored_sizes(variant):
        raise InputError("No user could be scored, so there is nothing to draw.")
    with house_style():
        return _curves(scores, variant, focus.featured(scores, variant), metric)


def _axis_title(metric: MetricFacts) -> str:
    return f"{metric.title} ({metric.better})"


def _size_title(scores: Scores) -> str:
    return f"Number of {scores.study.about['size_noun']} ({scores.study.size_symbol})"


def _curves(
    scores: Scores,
    variant: str,
    methods: Sequence[str],
    metric: str | None = None,
    up_to: float = np.inf,
    against: str | None = None,
) -> Figure:
    sizes = [size for size in scores.scored_sizes(variant) if size <= up_to]
    block = scores.block(variant, metric)[np.searchsorted(scores.sizes, sizes)]
    reference = block[:, scores.methods.index(against)] if against else 0
    series = [
        Series(
            method, colour(method), Sample.of(block[:, scores.methods.index(method)] - reference)
        )
        for method in methods
    ]
    y_title = _axis_title(scores.study.metrics[metric or scores.study.metric])
    if against:
        y_title = f"{scores.study.main_metric.title} minus {shortened(against, 22)}'s"
    return curves(sizes, series, _size_title(scores), y_title, zero=bool(against))


def _drawings(scores: Scores, variant: str) -> Iterator[Drawing]:
    study, methods = scores.study, focus.featured(scores, variant)
    caption = INTERVALS
    if len(methods) < len(scores.methods):
        caption += f" {len(methods)} of {len(scores.methods)} methods: the leaders, the baseline "
        caption += "and the best of each kind."
    title = f"{study.main_metric.title} as ratings come in"
    yield Drawing("learning-curve", "answer", title, caption, _curves(scores, variant, methods))
    if variant != study.main_variant and len(scores.variants) > MAX_FULLY_DRAWN_VARIANTS:
        return

    leader, *rivals = scores.ranking(variant)[: CLOSEST_RIVALS + 1]
    if rivals:
        yield Drawing(
            "differences",
            "scores",
            f"The closest rivals' gap to {leader}",
            "Paired differences with uncorrected 95% intervals. Pairing removes what sets users "
            "apart, so judge a gap here and not by the overlap of learning curves.",
            _curves(scores, variant, rivals, against=leader),
        )
    if study.paper == "hypercube":
        yield from _hypercube_drawings(scores, variant, methods)
    if study.shows("expansions"):
        yield from _serial_drawings(scores, variant)
    if variant == study.main_variant and len(scores.variants) > 1:
        yield from _variant_drawings(scores)


def _hypercube_drawings(scores: Scores, variant: str, drawn: list[str]) -> Iterator[Drawing]:
    papers = focus.present(scores.study, PAPER_METHODS)
    methods, whose = drawn, "The learning curve"
    if not set(papers) <= set(drawn):
        methods, whose = papers, "The paper's methods"
        caption = f"{INTERVALS} As the paper's Figures 3, 5 and 6."
        yield Drawing("paper-methods", "scores", whose, caption, _curves(scores, variant, papers))
    if len(scores.sizes) > 2 and scores.sizes[1] <= ZOOM < scores.sizes[-1]:
        title, caption = f"{whose} up to {ZOOM} ratings", f"{INTERVALS} As the paper's Figure 4."
        figure = _curves(scores, variant, methods, up_to=ZOOM)
        yield Drawing("learning-curve-zoom", "scores", title, caption, figure)


def _serial_drawings(scores: Scores, variant: str) -> Iterator[Drawing]:
    for name, (title, number, family) in SERIAL_FAMILIES.items():
        if methods := focus.present(scores.study, family):
            methods += focus.present(scores.study, ["mr5", "knn"])
            for metric, ending in ((m, m.replace("@", "-at-")) for m in scores.metrics[:2]):
                yield Drawing(
                    f"{name}-{ending}",
                    "expansions",
                    f"{title}: {scores.study.metrics[metric].title}",
                    f"{INTERVALS} As the paper's Figure {number}.",
                    _curves(scores, variant, methods, metric),
                )


def _variant_drawings(scores: Scores) -> Iterator[Drawing]:
    study, variants = scores.study, scores.study.main_first
    rows = [focus.short_label(study, variant) for variant in variants]
    keys = " and ".join(study.swept)

    def across(method: str, sizes: list[int]) -> np.ndarray:
        return np.array([scores.pooled(variant, method, sizes) for variant in variants])

    methods = focus.featured(scores, study.main_variant, 5)
    series = [Series(m, colour(m), Sample.of(across(m, scores.sizes))) for m in methods]
    title, caption = f"{study.main_metric.title} by {keys}", f"{INTERVALS} All sizes averaged."
    yield Drawing(
        "variants", "variants", title, caption, dots(rows, series, _axis_title(study.main_metric))
    )

    if "knn" in study.named and (expansions := focus.featured_expansions(study)):
        at = [focus.paper_size(scores, study.main_variant)]
        plain = across(study.named["knn"], at)
        series = [Series(m, colour(m), Sample.of(across(m, at) - plain)) for m in expansions]
        caption = f"P@5 at N = {at[0]} minus the same kNN's without expansion, with 95% intervals."
        figure = dots(rows, series, "P@5 gained by expansion", zero=True)
        yield Drawing("expansion-gain", "variants", f"The gain by {keys}", caption, figure)
    elif len(variants) <= len(VARIANT_COLOURS):
        method = methods[0]
        blocks = (scores.block(variant)[:, scores.methods.index(method)] for variant in variants)
        # These lines are variants of one method, so its own colour would not tell them apart.
        series = list(map(Series, rows, VARIANT_COLOURS, map(Sample.of, blocks)))
        figure = curves(scores.sizes, series, _size_title(scores), _axis_title(study.main_metric))
        yield Drawing("variant-curves", "variants", f"{method} by {keys}", INTERVALS, figure)
