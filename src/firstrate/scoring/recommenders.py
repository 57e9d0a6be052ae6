"""Scoring a method that ranks the catalogue, on a block of one fold's users."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from firstrate.core.cases import Cases
from firstrate.core.training import Training
from firstrate.methods.fitting import fit_model
from firstrate.methods.method import Method
from firstrate.methods.own_metrics import load_metrics
from firstrate.ranking.judging import Judge, Measured
from firstrate.scoring.fitted import Fitted, tuning_note

KEPT_PREDICTIONS = 20

Measurer = Callable[[Judge, Cases], Iterable[Measured]]
"""Gives blocks of cells, with their `user`, `method` and `seconds`."""


def score_recommender(
    training: Training, names: Sequence[str], methods: Mapping[str, Method], **settings: Any
) -> pd.DataFrame:
    [name] = names
    fitted = take_fitted(names, methods, training, settings)

    def measurer(judge: Judge, cases: Cases) -> Iterable[Measured]:
        return (
            {"method": name} | block for block in judge.measure_model(fitted[name].model, cases)
        )

    return ranking_cells(training, measurer, methods, fitted, **settings)


def take_fitted(
    names: Iterable[str],
    methods: Mapping[str, Method],
    training: Training,
    settings: dict[str, Any],
) -> dict[str, Fitted]:
    """Each method as its own step has fitted it or, where fitting is cheap, fitted now."""
    return {
        name: settings.pop(f"fitted_{name}", None)
        or Fitted(fit_model(name, methods[name], training), [])
        for name in names
    }


def ranking_cells(
    training: Training,
    measurer: Measurer,
    methods: Mapping[str, Method],
    fitted: Mapping[str, Fitted],
    split: pd.DataFrame,
    sizes: Sequence[int],
    cases: Callable[..., dict[int, Cases]],
    metrics: Sequence[str],
    novelty: float,
    keep: bool,
    fold: int,
    repeat: int,
) -> pd.DataFrame:
    """One row for each user, size and method, with its seconds and metrics."""
    measured = load_metrics(metrics, "lists", methods)
    judge = Judge(training, measured, novelty, KEPT_PREDICTIONS if keep else 0)
    blocks: list[pd.DataFrame] = []
    for size, users in cases(training, split, sizes).items():
        if not blocks and len(users.users):
            # Untimed, or cells would pay for loading compiled code.
            list(measurer(judge, users.part(slice(1))))
        blocks += [pd.DataFrame(block | {"size": size}) for block in measurer(judge, users)]
    if not blocks:
        return pd.DataFrame({"size": []})
    cells = pd.concat(blocks, ignore_index=True)
    return cells.assign(fold=fold, repeat=repeat, tuned=tuning_note(fitted))
