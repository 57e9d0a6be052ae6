"""A study's answer in a few plain lines, for a terminal or a notebook."""

from firstrate.analysis.leaders import standing
from firstrate.analysis.scores import Scores
from firstrate.report import focus


def answer_lines(scores: Scores) -> list[str]:
    study, variant = scores.study, scores.study.main_variant
    lines = [f"{study.name}: {study.about['title']} on {study.data(variant)['dataset']}."]
    for size in focus.landmarks(scores.scored_sizes(variant)):
        place = standing(scores, variant, size)
        tied = f", tied with {len(place.tied)} more" if place.tied else ""
        score = f"{study.main_metric.title} {place.mean:.3f}"
        lines.append(f"  {study.size_symbol} = {size}: {place.ranking[0]} leads ({score}){tied}.")
    return lines
