"""The figures that correspond to the papers' own."""

from collections.abc import Iterator
from itertools import product

from firstrate.analysis.claims.hope_claims import LOCAL, PAIRS, serial
from firstrate.analysis.scores import Scores
from firstrate.report import focus
from firstrate.report.drawing.score_curves import INTERVALS, Drawing, score_curves

ZOOM = 14
PAPER_METHODS = ["algo1", "algo2", "nb", "rf", "svr", "dt", "nn"]
SERIAL_FIGURES = {
    "serial-with-ig": ("A local expander, then IG", 4, [serial(name, "ig") for name in LOCAL]),
    "serial-local": ("Two local expanders", 5, [serial(a, b) for a, b in PAIRS if b != "ig"]),
    "serial-twice": ("One expander twice", 6, [serial(name, name) for name in [*LOCAL, "ig"]]),
}


def paper_drawings(scores: Scores, variant: str, drawn: list[str]) -> Iterator[Drawing]:
    """`drawn` are the methods of the learning curve."""
    if scores.study.paper == "hypercube":
        yield from _hypercube(scores, variant, drawn)
    if scores.study.paper == "hope":
        yield from _hope(scores, variant)


def _hypercube(scores: Scores, variant: str, drawn: list[str]) -> Iterator[Drawing]:
    papers = focus.present(scores.study, PAPER_METHODS)
    methods, whose = drawn, "The learning curve"
    if not set(papers) <= set(drawn):
        methods, whose = papers, "The paper's methods"
        caption = f"{INTERVALS} As the paper's Figures 3, 5 and 6."
        figure = score_curves(scores, variant, papers)
        yield Drawing("paper-methods", "scores", whose, caption, figure)
    if len(scores.sizes) > 2 and scores.sizes[1] <= ZOOM < scores.sizes[-1]:
        title, caption = f"{whose} up to {ZOOM} ratings", f"{INTERVALS} As the paper's Figure 4."
        figure = score_curves(scores, variant, methods, up_to=ZOOM)
        yield Drawing("learning-curve-zoom", "scores", title, caption, figure)


def _hope(scores: Scores, variant: str) -> Iterator[Drawing]:
    study = scores.study
    for name, metric in product(SERIAL_FIGURES, focus.paper_metrics(study)):
        title, number, expansions = SERIAL_FIGURES[name]
        if methods := focus.present(study, expansions):
            methods += focus.present(study, ["mr5", "knn"])
            yield Drawing(
                f"{name}-{focus.slug(study.metrics[metric].title)}",
                "expansions",
                f"{title}: {study.metrics[metric].title}",
                f"{INTERVALS} As the paper's Figure {number}.",
                score_curves(scores, variant, methods, metric),
            )
