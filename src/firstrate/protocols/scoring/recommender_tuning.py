"""Tuning a method on rehearsals of its study, then fitting it to all of the training data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from firstrate.collaborative.training import Training
from firstrate.methods.building import load_class
from firstrate.methods.fitting import check_needs, fit_model
from firstrate.methods.method import Method
from firstrate.methods.own_metrics import load_metrics
from firstrate.metrics import Metric
from firstrate.protocols.fitted import Choice, Fitted
from firstrate.protocols.tuning import search
from firstrate.ranking.judging import user_scores
from firstrate.seeds import derive_seed

# Rehearsals are added until they hold this many users.
ENOUGH_USERS = 300
MOST_REHEARSALS = 2


def tune_and_fit(
    training: Training,
    name: str,
    methods: Mapping[str, Method],
    rehearsal: Mapping[str, Any] | None = None,
    trials: int = 0,
    metric: str = "",
    **parts: Fitted,
) -> Fitted:
    """`parts` are the fitted expanders of an expansion."""
    method = methods[name]
    if rehearsal:
        training = replace(training, rehearsal={**rehearsal, "methods": methods})
    check_needs(name, method, training)
    choices = []
    if trials:
        choices = _tune(name, method, training, trials, *load_metrics([metric], "lists", methods))
    expanders = {key.removeprefix("fitted_"): it.model for key, it in parts.items()}
    tuned = Fitted(None, choices).method(method)
    return Fitted(fit_model(name, tuned, training, expanders), choices)


def _tune(
    name: str, method: Method, training: Training, trials: int, metric: Metric
) -> list[Choice]:
    space = load_class(method).search_space(training) if method.tunes else {}
    space = {key: it for key, it in space.items() if key not in method.params} | method.space
    if not space:
        return []
    rehearsals, users = [], 0
    for earlier, cases in training.rehearsals(MOST_REHEARSALS):
        rehearsals.append((earlier, cases))
        users += max(len(it.users) for it in cases.values())
        if users >= ENOUGH_USERS:
            break

    def merit(params: dict[str, Any]) -> float:
        scores = []
        for earlier, cases in rehearsals:
            model = fit_model(name, method._replace(params=method.params | params), earlier)
            scores += [user_scores(model, earlier, it, metric) for it in cases.values()]
        return metric.direction * float(np.concatenate(scores).mean()) if scores else 0.0

    if not rehearsals and not method.space:
        return []  # Too little data to tell. Our own methods have sound defaults.
    return search(space, trials, merit, derive_seed(training.seed, "tuning"))
