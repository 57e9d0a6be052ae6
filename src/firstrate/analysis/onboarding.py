"""What an interview's questions are worth, and which strategy asks the best ones."""

from collections import defaultdict
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from firstrate.analysis.leaders import Standing, contest
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, Estimate, Sample, average, holm
from firstrate.analysis.study import Study
from firstrate.arrays import Floats

# A question is worth a user's time if it improves the score by this share of it.
WORTH_ASKING = 0.005


class AskedItem(NamedTuple):
    position: int
    title: str
    item: str
    known_share: float


def asked_items(study: Study, variant: str) -> list[AskedItem]:
    """The first fold's questions. The share who can answer is over all folds."""
    by_position = defaultdict(list)
    for row in study.rows("questions.csv", variant):
        by_position[int(row["position"])].append(row)
    return [
        AskedItem(
            position,
            rows[0]["title"] or rows[0]["item"],
            rows[0]["item"],
            fmean(float(row["known_share"]) for row in rows),
        )
        for position, rows in sorted(by_position.items())
    ]


def known_among(study: Study, variant: str, questions: int) -> float:
    """How many of the first questions a user can answer, on average."""
    return sum(item.known_share for item in asked_items(study, variant)[:questions])


def strategy_standing(scores: Scores, variant: str) -> tuple[str, Standing]:
    """The personal method that does best with questions, and how the strategies serve it."""
    study, rivals = scores.study, scores.study.differing_in("ask", variant)
    asked = np.array(scores.sizes) >= min(1, scores.sizes[-1])
    values = np.array([average(scores.block(rival)[asked], axis=0) for rival in rivals])
    sign = study.main_metric.direction
    merit = dict(zip(scores.methods, (sign * average(values)).max(axis=0), strict=True))
    best = max(study.personal or scores.methods, key=merit.__getitem__)
    return best, contest(rivals, values[:, scores.methods.index(best)], sign, scores.fits(variant))


def _merit(scores: Scores, variant: str, method: str) -> dict[int, Floats]:
    sign = scores.study.main_metric.direction
    return {n: sign * scores.pooled(variant, method, [n]) for n in scores.scored_sizes(variant)}


def gains(scores: Scores, variant: str, method: str) -> dict[tuple[int, int], Estimate]:
    """The improvement a question, between each two neighbouring counts."""
    merit, fits = _merit(scores, variant, method), scores.fits(variant)
    return {(a, b): Estimate.of((merit[b] - merit[a]) / (b - a), fits) for a, b in pairwise(merit)}


def enough_questions(scores: Scores, variant: str, method: str) -> int:
    """The smallest count from which no larger one is shown to be worth its further questions."""
    merit = _merit(scores, variant, method)
    *sizes, largest = merit
    for size in sizes:
        further = Sample.of(
            np.array([(merit[n] - merit[size]) / (n - size) for n in merit if n > size]),
            scores.fits(variant),
        )
        large = further.mean > WORTH_ASKING * abs(average(merit[size]))
        if not (large & (holm(further.p()) < ALPHA)).any():
            return size
    return largest
