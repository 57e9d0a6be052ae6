"""Scoring many expansions together, so that they share their common steps."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from firstrate.collaborative.expansion import Expansions
from firstrate.collaborative.expressions import from_lists, other_expanders
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.core.cases import Cases
from firstrate.core.privacy import without_rare_items
from firstrate.core.training import Training
from firstrate.methods.method import Method
from firstrate.ranking.judging import Judge, Measured
from firstrate.ranking.lists import ScoreRows
from firstrate.scoring.recommenders import ranking_cells, take_fitted


def score_expansions(
    training: Training, names: Sequence[str], methods: Mapping[str, Method], **settings: Any
) -> pd.DataFrame:
    """The methods of `names` have the same kNN and the same further expanders."""
    spelled = [methods[name].expression for name in names]
    expressions = [from_lists(lists) if lists else None for lists in spelled]
    similarity = settings.pop("similarity").model
    parts = sorted(other_expanders(expressions[0])) if expressions[0] else []
    fitted = take_fitted(parts, methods, training, settings)
    expanders = {name: expander.model for name, expander in fitted.items()}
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
            cells = {
                key: list(chain.from_iterable(block[key] for block in blocks)) for key in blocks[0]
            }
            yield cells | {
                "user": np.repeat(cases.users, len(names)),
                "method": [*names] * len(blocks),
            }

    return ranking_cells(training, measurer, methods, fitted, **settings)
