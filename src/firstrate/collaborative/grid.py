"""Evaluating many expansions together, so that they share their common steps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from firstrate.collaborative.expansion import Expansions
from firstrate.collaborative.expressions import Expression
from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.profile import Profile
from firstrate.collaborative.protocol import evaluate
from firstrate.collaborative.training import Training
from firstrate.ranking.lists import Scored


def evaluate_expansions(
    training: Training,
    split: pd.DataFrame,
    sizes: Sequence[int],
    methods: Mapping[str, Expression | None],
    knn: Mapping[str, Any],
    expanders: Mapping[str, Any],
    keep_predictions: bool,
) -> pd.DataFrame:
    """The cells of `methods`, where None is the kNN without expansion.

    `expanders` holds a fitted method for each step that is not one of the paper's four.
    """
    model, similarity = UserKNN(**knn).fit(training), ItemSimilarity(training)

    def scorer(shown: Profile) -> Iterator[tuple[Scored, float]]:
        return map(Expansions(model, similarity, expanders, shown).score, methods.values())

    return evaluate(training, split, sizes, list(methods), scorer, keep_predictions)
