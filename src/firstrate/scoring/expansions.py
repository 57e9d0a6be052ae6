"""Scoring many expansions together, so that they share their common steps."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import pandas as pd

from firstrate.collaborative.expansion import Expansions
from firstrate.collaborative.expressions import from_lists, other_expanders
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.core.privacy import without_rare_items
from firstrate.core.training import Training
from firstrate.methods.method import Method
from firstrate.ranking.judging import LISTS_AT_ONCE, Judge, Measured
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

    def measurer(judge: Judge) -> Iterable[Measured]:
        shown = without_rare_items(
            judge.cases.shown, training.item_counts, training.min_raters, knn
        )
        profiles = enumerate(shown)
        while some := list(islice(profiles, LISTS_AT_ONCE // len(names) + 1)):
            blocks, seconds = [], list[float]()
            for case, profile in some:
                shared = Expansions(knn, similarity, expanders, profile)
                lists, taken = zip(*map(shared.score, expressions), strict=True)
                blocks.append(judge.rank(ScoreRows.of_one_user(lists, case)))
                seconds += taken
            yield judge.measure(blocks) | {"seconds": seconds, "method": [*names] * len(some)}

    return ranking_cells(training, measurer, methods, fitted, **settings)
