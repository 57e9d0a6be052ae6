"""Scoring a method that ranks the catalogue, on a block of one fold's users."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firstrate.core.cases import Cases
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.methods.fitting import check_item_ids, fit_model
from firstrate.methods.method import Method
from firstrate.methods.own_metrics import load_metrics
from firstrate.ranking.judging import Judge, Measured
from firstrate.scoring.fitted import Fitted, tuning_rows
from firstrate.scoring.samples import sample_lists

KEPT_PREDICTIONS = 20

Measurer = Callable[[Judge], Iterable[Measured]]
"""Gives blocks of cells, with their `case`, `method` and `seconds`."""


def score_recommender(
    training: Training, names: Sequence[str], methods: Mapping[str, Method], **settings: Any
) -> pd.DataFrame:
    [name] = names
    check_item_ids(name, methods[name], settings.get("data", training).items)
    fitted = take_fitted(names, methods, training, settings)
    model = fitted[name].model
    [main] = load_metrics(settings["metrics"][:1], "lists", methods)

    def measurer(judge: Judge) -> Iterable[Measured]:
        stale = None
        if judge.cases.replay and model.is_live and not main.pool:
            [stale] = Judge(training, judge.cases, [main], settings["novelty"]).scores_of(
                model, False
            )
        for block in judge.measure_model(model):
            never = {} if stale is None else {"never_updated": stale[block["case"]]}
            yield {"method": name} | block | never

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
    cases: Callable[..., Cases],
    metrics: Sequence[str],
    novelty: float,
    keep: bool,
    fold: int,
    repeat: int,
    with_samples: bool = False,
    **sources: Data,
) -> pd.DataFrame:
    """One row for each user, size and method, with its seconds and metrics.

    `sources` are what else `cases` reads.
    """
    measured, kept = load_metrics(metrics, "lists", methods), KEPT_PREDICTIONS if keep else 0
    found = cases(training, split, sizes, **sources)
    if not len(found.users):
        return pd.DataFrame({"size": []})
    # Untimed, or cells would pay for loading compiled code.
    list(measurer(Judge(training, found.part(np.arange(1)), measured, novelty, kept)))
    blocks = measurer(Judge(training, found, measured, novelty, kept))
    cells = pd.concat(map(pd.DataFrame, blocks), ignore_index=True)
    places = cells.pop("case").to_numpy()
    about = {"user": found.users, "size": found.sizes, "shown": found.shown_counts}
    cells = cells.assign(**{name: column[places] for name, column in about.items()})
    cells = cells.assign(fold=fold, repeat=repeat)
    cells.attrs = {"tuning": tuning_rows(fitted)}
    if with_samples:
        cells.attrs["samples"] = sample_lists(training, measurer, novelty)
    return cells
