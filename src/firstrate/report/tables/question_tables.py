"""An interview's strategies, its questions and what each gains."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from firstrate.analysis.onboarding import (
    WORTH_ASKING,
    asked_items,
    enough_questions,
    gains,
    known_among,
    strategy_standing,
)
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.report.tables.score_tables import is_best, places
from firstrate.report.tables.table import INTERVAL, Column, Table

STRATEGY = Column("Strategy", "text")


def question_tables(scores: Scores, variant: str) -> Iterator[Table]:
    """The main variant's page also compares the strategies, and shows the best one's questions."""
    method, found = strategy_standing(scores, variant)
    best = found.leader if variant == scores.study.main_variant else variant
    if variant == scores.study.main_variant:
        yield _strategies(scores, method, found.ranking)
    if best != variant:
        yield from (replace(t, name=f"best-{t.name}") for t in _questions(scores, best, method))
    yield from (replace(t, folded=best != variant) for t in _questions(scores, variant, method))


def _questions(scores: Scores, variant: str, method: str) -> Iterator[Table]:
    study = scores.study
    strategy = f"“{study.setting('ask', variant)}”"
    yield Table(
        "first-questions",
        "questions",
        f"What {strategy} asks",
        "The questions for a user who knows none of the items; a strategy that follows the answers "
        "asks others differently. Known is the share of users who could answer at that position.",
        [
            Column("Question", "count"),
            Column("Title", "text"),
            Column("Item", "text"),
            Column("Known", "share"),
        ],
        [list(item) for item in asked_items(study, variant)],
    )
    yield Table(
        "question-gains",
        "questions",
        f"What each further question of {strategy} gains",
        f"The improvement of `{method}` in {study.main_metric.title} for each question, user by "
        "user. Known is how many of all the questions so far a user can answer, on average.",
        [
            Column("From", "count"),
            Column("To", "count"),
            Column("Gain", "signed"),
            INTERVAL,
            Column("Known", "brief"),
        ],
        [
            [start, end, *gain, known_among(study, variant, end)]
            for (start, end), gain in gains(scores, variant, method).items()
        ],
        keys=2,
    )


def _strategies(scores: Scores, method: str, variants: list[str]) -> Table:
    study, sizes = scores.study, scores.sizes
    means = np.array([average(scores.block(v)[:, scores.methods.index(method)]) for v in variants])
    columns = [STRATEGY, *(Column(f"{study.size_symbol} = {size}") for size in sizes)]
    columns += [Column("Worth asking", "count"), Column(f"Known of {sizes[-1]}", "brief")]
    rows = [
        [
            study.setting("ask", v),
            *row,
            enough_questions(scores, v, method),
            known_among(study, v, sizes[-1]),
        ]
        for v, row in zip(variants, means.tolist(), strict=True)
    ]
    return Table(
        "strategies",
        "questions",
        "The strategies, best first",
        f"{study.main_metric.title} of `{method}` by the number of questions, with the best in "
        "bold. Further questions are worth asking while they bring a significant gain of at least "
        f"{WORTH_ASKING:.1%} each.",
        columns,
        rows,
        {"best": places(is_best(means, study.main_metric, axis=0))},
    )
