"""Tuning a method on rehearsals of its study, then fitting it to all of the training data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from firstrate.collaborative.sharing import sharing
from firstrate.core.cases import Cases
from firstrate.core.training import Rehearsal, Training
from firstrate.errors import InputError
from firstrate.methods.building import builder, load_class
from firstrate.methods.fitting import check_needs, fit_model
from firstrate.methods.method import PROTOCOL_SPLIT, STRATEGY, Method
from firstrate.methods.own_metrics import load_metrics, metric_key
from firstrate.metrics import MAX_CUTOFF, Metric, metric_named
from firstrate.ranking.judging import Judge
from firstrate.ranking.rehearsals import Rehearsals, rehearsals
from firstrate.scoring.fitted import Choice, Fitted
from firstrate.scoring.tuning import defaults_of, search
from firstrate.seeds import derive_seed

Played = tuple[Training, Cases]
# Rehearsals are added until they hold this many users.
ENOUGH_USERS = 300
MOST_REHEARSALS = 2


def tune_and_fit(
    training: Training,
    name: str,
    methods: Mapping[str, Method],
    rehearse: Callable[..., Rehearsals] | None = None,
    sizes: Sequence[int] = (),
    in_time: bool = False,
    trials: int = 0,
    metric: str = "",
    **parts: Fitted,
) -> Fitted:
    """`parts` are the fitted expanders of an expansion."""
    method = methods[name]
    if rehearse:
        if methods.keys() & {STRATEGY, PROTOCOL_SPLIT}:
            rehearse = partial(rehearse, methods=methods)
        training = replace(training, rehearsal=Rehearsal(rehearse, list(sizes), in_time))
    check_needs(name, method, training)
    with sharing():
        choices = _tune(name, methods, training, trials, metric) if trials else []
    expanders = {key.removeprefix("fitted_"): part.model for key, part in parts.items()}
    tuned = Fitted(None, choices).method(method)
    return Fitted(fit_model(name, tuned, training, expanders), choices)


def rehearsals_for_tuning(training: Training) -> list[Played]:
    """The study's own kind of newcomer or, if those are few, also users with shorter histories."""
    for admits_short_histories in (False, True):
        played = []
        for rehearsal in rehearsals(
            training, MOST_REHEARSALS, admits_short_histories=admits_short_histories
        ):
            played.append(rehearsal)
            if _users(played) >= ENOUGH_USERS:
                return played
    return played


def _users(played: list[Played]) -> int:
    return sum(int(np.bincount(cases.sizes).max()) for _, cases in played)


def _tune(
    name: str, methods: Mapping[str, Method], training: Training, trials: int, metric: str
) -> list[Choice]:
    method = methods[name]
    space = _space(method, training)
    if not space:
        return []
    played = rehearsals_for_tuning(training)
    if not played and method.space:
        raise InputError(
            f"'{name}' is tuned on users from the training data, and there are too few who have "
            "more items than the study's largest size. Lower the sizes, or move its `tune` to "
            "`params`."
        )
    if not played:
        return []  # A class that brings its own search space also has sound defaults.
    metrics = _signals(metric, methods, _users(played) < ENOUGH_USERS)
    defaults = defaults_of(method)
    caps = getattr(load_class(method), "trial_caps", {}) if method.is_ours else {}
    fixed = method.params | {key: min(defaults[key], cap) for key, cap in caps.items()}

    judges = [Judge(earlier, cases, metrics) for earlier, cases in played]

    def merit(params: dict[str, Any]) -> float:
        tried = method._replace(params=fixed | params)
        scores = [judge.scores_of(fit_model(name, tried, judge.training)) for judge in judges]
        rows = zip(metrics, np.hstack(scores), strict=True)
        return sum(metric.direction * float(row.mean()) for metric, row in rows)

    seed = derive_seed(training.fit_seed, "tuning")
    return search(name, space, trials, merit, seed, defaults)


def _space(method: Method, training: Training) -> dict[str, Any]:
    space = {}
    if method.tunes:
        source = builder(method)(0) if method.is_ours or method.adapter else load_class(method)
        space = source.search_space(replace(training))
    return {
        key: options for key, options in space.items() if key not in method.params
    } | method.space


def _signals(name: str, methods: Mapping[str, Method], is_noisy: bool) -> list[Metric]:
    """Few users make few hits, so the metric is joined by itself on longer lists."""
    [metric] = load_metrics([name], "lists", methods)
    if not (is_noisy and metric.cutoff) or metric_key(name) in methods:
        return [metric]
    cutoffs = {min(metric.cutoff * times, MAX_CUTOFF) for times in (1, 2, 4)}
    return [metric_named(f"{name.partition('@')[0]}@{cutoff}") for cutoff in sorted(cutoffs)]
