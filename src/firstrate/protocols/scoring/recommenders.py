"""Scoring a method that ranks the catalogue, on a block of one fold's users."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

import pandas as pd

from firstrate.collaborative.training import Training
from firstrate.methods.fitting import fit_model
from firstrate.methods.method import Method
from firstrate.methods.own_metrics import load_metrics
from firstrate.protocols.fitted import Fitted, tuning_note
from firstrate.ranking.cases import Cases
from firstrate.ranking.judging import Judge, Measured

KEPT_PREDICTIONS = 20

Measurer = Callable[[Judge, Cases], Iterable[Measured]]
"""Gives blocks of cells, with their `user`, `method` and `seconds`."""


def score_recommender(
    training: Training, names: Sequence[str], methods: Mapping[str, Method], **told: Any
) -> pd.DataFrame:
    [name] = names
    fitted = take_fitted(names, methods, training, told)

    def measurer(judge: Judge, cases: Cases) -> Iterable[Measured]:
        return ({"method": name} | it for it in judge.measure_model(fitted[name].model, cases))

    return ranking_cells(training, measurer, methods, fitted, **told)


def take_fitted(
    names: Iterable[str], methods: Mapping[str, Method], training: Training, told: dict[str, Any]
) -> dict[str, Fitted]:
    """Each method as its own step has fitted it or, where fitting is cheap, fitted now."""
    return {
        name: told.pop(f"fitted_{name}", None)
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
    protocol: str,
    showing: Mapping[str, Any],
    metrics: Sequence[str],
    novelty: float,
    keep: bool,
    fold: int,
    repeat: int,
) -> pd.DataFrame:
    """One row for each user, size and method, with its seconds and metrics."""
    measured = load_metrics(metrics, "lists", methods)
    judge = Judge(training, measured, novelty, KEPT_PREDICTIONS * keep)
    by_size = import_module(f"firstrate.protocols.{protocol}").cases(
        training, split, sizes, **showing
    )
    blocks: list[pd.DataFrame] = []
    for size, cases in by_size.items():
        if not blocks and len(
            cases.users
        ):  # Untimed, or cells would pay for loading compiled code.
            list(measurer(judge, cases.part(slice(1))))
        blocks += [pd.DataFrame(block | {"size": size}) for block in measurer(judge, cases)]
    if not blocks:
        return pd.DataFrame({"size": []})
    cells = pd.concat(blocks, ignore_index=True)
    return cells.assign(fold=fold, repeat=repeat, tuned=tuning_note(fitted))
