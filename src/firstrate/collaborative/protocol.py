"""The Given-N protocol: show N ratings, rank the catalogue, and measure against the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.collaborative.profile import Profile, Recommender
from firstrate.collaborative.training import Training
from firstrate.ranking.lists import (
    METRICS,
    Scored,
    best,
    checked_scores,
    item_ties,
    mask,
    measure,
)

KEPT_PREDICTIONS = 20

Scorer = Callable[[Profile], Iterable[tuple[Scored, float]]]
"""Gives each method's scores for a profile, and the seconds that they took."""


class Case(NamedTuple):
    """One user at one size."""

    user: str
    fold: int
    size: int
    shown: Profile
    relevant: NDArray[np.int64]


def cases(training: Training, split: pd.DataFrame, sizes: Sequence[int]) -> Iterator[Case]:
    """Every user at every size that leaves them a relevant test item."""
    split = split.sort_values(["user", "position"])
    items = pd.Index(training.items).get_indexer(split["item"]).astype(np.int64)
    ratings, folds = split["rating"].to_numpy(np.float64), split["fold"].to_numpy()
    for user, rows in split.groupby("user", observed=True).indices.items():
        for size in sizes:
            shown, held_out = rows[:size], rows[size:]
            relevant = items[held_out][ratings[held_out] >= training.relevant]
            if len(relevant):
                profile = Profile(items[shown], ratings[shown])
                yield Case(str(user), int(folds[rows[0]]), size, profile, relevant)


def evaluate_recommender(
    training: Training,
    split: pd.DataFrame,
    sizes: Sequence[int],
    name: str,
    model: Recommender,
    keep_predictions: bool,
) -> pd.DataFrame:
    """The cells of one fitted method."""

    def scorer(shown: Profile) -> Iterator[tuple[Scored, float]]:
        own_copy = Profile(shown.items.copy(), shown.ratings.copy())
        start = perf_counter()
        answer = model.score(own_copy)
        seconds = perf_counter() - start
        yield checked_scores(name, answer, len(training.items)), seconds

    return evaluate(training, split, sizes, [name], scorer, keep_predictions)


def evaluate(
    training: Training,
    split: pd.DataFrame,
    sizes: Sequence[int],
    method_names: Sequence[str],
    scorer: Scorer,
    keep_predictions: bool,
) -> pd.DataFrame:
    """One row for each user of `split`, size and method, with its seconds and metrics."""
    todo = list(cases(training, split, sizes))
    if todo:
        list(scorer(todo[0].shown))  # Untimed, or one cell would pay for loading compiled code.
    numbers = np.empty((len(todo), len(method_names), 1 + len(METRICS)))
    tops: list[Scored] = []
    for case, rows in zip(todo, numbers, strict=True):
        hidden = mask(case.shown.items, len(training.items))
        irrelevant = ~mask(case.relevant, len(training.items))
        ties = item_ties(training, case.shown)
        for row, (scored, seconds) in zip(rows, scorer(case.shown), strict=True):
            row[:] = seconds, *measure(*scored, hidden, ties, irrelevant, len(case.relevant))
            if keep_predictions:
                places = best(*scored, hidden, ties, KEPT_PREDICTIONS)
                tops.append(Scored(scored.items[places], scored.scores[places]))

    case_of_cell, method_of_cell = np.indices(numbers.shape[:2]).reshape(2, -1)
    columns = {
        "user": pa.array([case.user for case in todo], pa.string()).take(case_of_cell),
        "fold": pa.array([case.fold for case in todo], pa.int64()).take(case_of_cell),
        "size": pa.array([case.size for case in todo], pa.int64()).take(case_of_cell),
        "method": pa.array(method_names, pa.string()).take(method_of_cell),
        **dict(zip(("seconds", *METRICS), numbers.reshape(-1, numbers.shape[2]).T, strict=True)),
    }
    cells = pa.table(columns).to_pandas()
    if keep_predictions:
        cells["item"] = pd.Series([training.items[top.items] for top in tops], dtype=object)
        cells["prediction"] = pd.Series([top.scores for top in tops], dtype=object)
    return cells
