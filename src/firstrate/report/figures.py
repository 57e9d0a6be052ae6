"""Every figure of a study, as PDF and SVG, with a manifest for the pages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from firstrate.analysis.scores import Scores
from firstrate.analysis.user_groups import user_groups
from firstrate.errors import InputError, suggest
from firstrate.files import atomic, write_json
from firstrate.report import focus
from firstrate.report.drawing.charts import dots, house_style, save
from firstrate.report.drawing.paper_figures import paper_drawings
from firstrate.report.drawing.score_curves import INTERVALS, Drawing, axis_title, line, score_curves
from firstrate.report.drawing.sweep_figures import sweep_drawings

CLOSEST_RIVALS = 3
MAX_FULLY_DRAWN_VARIANTS = 6


def write_figures(results: Path, folder: Path) -> None:
    scores = Scores(results)
    manifest: dict[str, list[dict]] = {variant: [] for variant in scores.variants}
    with atomic(folder) as scratch, house_style():
        for variant in filter(scores.scored_sizes, scores.variants):
            for name, section, title, caption, figure in _drawings(scores, variant):
                suffix = focus.file_suffix(scores.study, variant, section)
                entry = save(figure, scratch, name + suffix, section, title, caption)
                manifest[variant].append(entry)
        write_json(scratch / "figures.json", manifest)


def learning_curve(scores: Scores, metric: str | None = None, variant: str | None = None) -> Figure:
    """The leading methods' means by size, in the main metric and variant by default."""
    metric = metric or scores.study.metric
    variant = scores.study.main_variant if variant is None else variant
    for name, known in ((metric, scores.metrics), (variant, scores.variants)):
        if name not in known:
            raise InputError(f"The study has no '{name}'. {suggest(name, known)}")
    if not scores.scored_sizes(variant):
        raise InputError("No user could be scored, so there is nothing to draw.")
    with house_style():
        return score_curves(scores, variant, focus.featured(scores, variant), metric)


def _drawings(scores: Scores, variant: str) -> Iterator[Drawing]:
    study, methods = scores.study, focus.featured(scores, variant)
    caption, noun = INTERVALS, study.about["size_noun"]
    if len(methods) < len(scores.methods):
        caption += f" {len(methods)} of {len(scores.methods)} methods: the leaders, the baseline "
        caption += "and the best of each kind."
    if variant == study.main_variant and len(scores.variants) > 1:
        yield from sweep_drawings(scores)
    title, figure = (
        f"{study.main_metric.title} by number of {noun}",
        score_curves(scores, variant, methods),
    )
    yield Drawing("learning-curve", "answer", title, caption, figure)
    if variant != study.main_variant and len(scores.variants) > MAX_FULLY_DRAWN_VARIANTS:
        return

    leader, *rivals = scores.ranking(variant)[: CLOSEST_RIVALS + 1]
    if rivals:
        yield Drawing(
            "differences",
            "scores",
            f"The closest rivals' gap to `{leader}`",
            "Paired differences with uncorrected 95% intervals. Pairing removes what sets users "
            "apart, so judge a gap here and not by the overlap of learning curves.",
            score_curves(scores, variant, rivals, against=leader),
        )
    for metric in focus.paper_metrics(study)[1:]:
        title, figure = study.metrics[metric].title, score_curves(scores, variant, methods, metric)
        name = f"learning-curve-{focus.slug(title)}"
        yield Drawing(name, "scores", f"{title} by number of {noun}", caption, figure)
    yield from paper_drawings(scores, variant, methods)
    if study.about["real_newcomers"]:
        yield from _group_drawings(scores, variant)


def _group_drawings(scores: Scores, variant: str) -> Iterator[Drawing]:
    metric, methods = scores.study.main_metric, focus.featured(scores, variant, 5)
    for name, section, noun, caption, groups in user_groups(scores, variant):
        members = np.array(list(groups.values()))
        series = []
        for method in methods:
            by_group = np.where(members, scores.pooled(variant, method, scores.sizes), np.nan)
            series.append(line(method, scores.sample(variant, by_group)))
        figure = dots(list(groups), series, axis_title(metric))
        title = f"{metric.title} by {noun}"
        yield Drawing(f"by-{name}", section, title, f"{caption} {INTERVALS}", figure)
