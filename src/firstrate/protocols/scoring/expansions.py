"""Scoring many expansions together, so that they share their common steps."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from firstrate.collaborative.expansion import Expansions
from firstrate.collaborative.expressions import from_lists, other_expanders
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.training import Training
from firstrate.methods.method import Method
from firstrate.privacy import without_rare_items
from firstrate.protocols.scoring.recommenders import ranking_cells, take_fitted
from firstrate.ranking.cases import Cases
from firstrate.ranking.judging import Judge, Measured
from firstrate.ranking.lists import ScoreRows


def score_expansions(
    training: Training, names: Sequence[str], methods: Mapping[str, Method], **told: Any
) -> pd.DataFrame:
    """The methods of `names` have the same kNN and the same further expanders."""
    spelled = [methods[name].expression for name in names]
    expressions = [from_lists(it) if it else None for it in spelled]
    similarity = told.pop("similarity").model
    parts = sorted(other_expanders(expressions[0])) if expressions[0] else []
    fitted = take_fitted(parts, methods, training, told)
    expanders = {name: it.model for name, it in fitted.items()}
    knn = UserKNN(**methods[names[0]].params).fit(training, similarity.postings_)

    def measurer(judge: Judge, cases: Cases) -> Iterable[Measured]:
        blocks = []
        for user, profile in enumerate(without_rare_items(cases.shown, training.is_rare, knn)):
            shared = Expansions(knn, similarity, expanders, profile)
            lists, seconds = zip(*map(shared.score, expressions), strict=True)
            measured = judge.measure(
                ScoreRows.of_one_user(lists), cases.part(slice(user, user + 1))
            )
            blocks.append({"seconds": seconds} | measured)
        if blocks:
            cells = {key: list(chain.from_iterable(it[key] for it in blocks)) for key in blocks[0]}
            yield cells | {
                "user": np.repeat(cases.users, len(names)),
                "method": [*names] * len(blocks),
            }

    return ranking_cells(training, measurer, methods, fitted, **told)
