"""One search for every method: the same steps, and the same number of trials."""

from collections.abc import Callable, Mapping
from inspect import Parameter, isclass, signature
from itertools import product
from math import isfinite, prod
from typing import Any

import numpy as np

from firstrate.errors import InputError
from firstrate.methods.building import load_class
from firstrate.methods.method import Method
from firstrate.running_step import report_progress
from firstrate.scoring.fitted import Choice
from firstrate.scoring.search_space import Axis

Setting = dict[str, Any]
# The share of the trials that is spread over the whole space before any is aimed.
SPREAD = 0.4
CANDIDATES = 500
# The last one in this many trials may take a costly parameter beyond its usual range,
COSTLY_TRIALS = 8
# by this share of that range each, if the best value lies within as much of its top.
COSTLY_STEP = 0.2


def search(
    name: str,
    space: Mapping[str, Any],
    trials: int,
    merit: Callable[[Setting], float],
    seed: int,
    defaults: Mapping[str, Any] | None = None,
) -> list[Choice]:
    """The best of at most `trials` different settings. `defaults` go first, and win a tie.

    >>> search("tree", {"depth": [2, 4, 8]}, 20, lambda params: -abs(params["depth"] - 5), 0)
    [Choice(parameter='depth', value=4, edge='', range='2 to 8')]
    """
    from scipy.stats import qmc  # Slow to load, and planning a study imports this module.

    axes = {key: Axis(space[key]) for key in sorted(space)}
    first = {key: axis.value(0.5) for key, axis in axes.items()}
    first |= {
        key: value
        for key, value in (defaults or {}).items()
        if key in axes and axes[key].holds(value)
    }
    random = np.random.default_rng(seed)
    if 0 < prod(len(axis.choices) for axis in axes.values()) <= trials:
        grid = product(*(axis.choices for axis in axes.values()))
        planned = [dict(zip(axes, values, strict=True)) for values in grid]
    else:
        spread = qmc.LatinHypercube(len(axes), rng=random).random(max(int(SPREAD * trials), 1))
        planned = _settings(axes, spread)
    planned, tried, merits = [first, *planned], list[Setting](), list[float]()
    while len(tried) < trials:
        if trials - len(tried) <= trials // COSTLY_TRIALS:
            planned = _costlier(axes, tried[int(np.argmax(merits))]) + planned
        planned = [setting for setting in planned if setting not in tried] or _aimed(
            axes, tried, merits, random
        )
        if not planned:
            break
        tried.append(planned[0])
        merits.append(_tried(name, merit, planned[0]))
        report_progress(1 / (trials + 1))
    best, tells = tried[int(np.argmax(merits))], min(merits) < max(merits)
    return [
        Choice(key, best[key], axis.edge(best[key]) if tells else "", str(axis))
        for key, axis in axes.items()
    ]


def defaults_of(method: Method) -> Setting:
    """What the method's parameters are if nothing sets them."""
    source = load_class(method)
    if not isclass(source):
        return getattr(source, "__dict__", {}) | method.params
    found = {name: parameter.default for name, parameter in signature(source).parameters.items()}
    return {
        name: default for name, default in found.items() if default is not Parameter.empty
    } | method.params


def _tried(name: str, merit: Callable[[Setting], float], setting: Setting) -> float:
    try:
        value = merit(setting)
    except Exception as error:
        values = ", ".join(f"{key}={value!r}" for key, value in setting.items())
        note = (
            f"This came from tuning '{name}' with {values}. Mend the method or narrow its `tune`."
        )
        if isinstance(error, InputError):
            raise InputError(f"{error} {note}") from error
        error.add_note(note)
        raise
    return value if isfinite(value) else -np.inf


def _settings(axes: Mapping[str, Axis], places: Any) -> list[Setting]:
    rows = places.tolist()
    return [{key: axes[key].value(at) for key, at in zip(axes, row, strict=True)} for row in rows]


def _costlier(axes: Mapping[str, Axis], best: Setting) -> list[Setting]:
    return [
        best | {key: axis.value(max(axis.place(best[key]), 1) + COSTLY_STEP)}
        for key, axis in axes.items()
        if axis.is_costly and axis.place(best[key]) >= 1 - COSTLY_STEP
    ]


def _aimed(
    axes: Mapping[str, Axis], tried: list[Setting], merits: list[float], random: np.random.Generator
) -> list[Setting]:
    """The untried setting, if any, of which a Gaussian process expects the most improvement."""
    from scipy.stats import norm, rankdata
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern

    def features(settings: list[Setting]) -> list[list[float]]:
        return [
            [x for key in axes for x in axes[key].features(setting[key])] for setting in settings
        ]

    best = tried[int(np.argmax(merits))]
    centre = [axis.place(best[key]) for key, axis in axes.items()]
    shape = CANDIDATES // 2, len(axes)
    places = np.vstack([random.random(shape), random.normal(centre, 0.2, shape)])
    places = np.minimum(places, [1 if axis.is_costly else np.inf for axis in axes.values()])
    candidates = [setting for setting in _settings(axes, places) if setting not in tried]
    if not candidates:
        return []
    # Ranks, so that one hopeless setting does not flatten the differences among the good ones.
    heights = norm.ppf(rankdata(merits) / (len(merits) + 1))
    process = GaussianProcessRegressor(Matern(0.35 * len(axes) ** 0.5), alpha=0.02, optimizer=None)
    mean, deviation = process.fit(features(tried), heights).predict(features(candidates), True)
    gain = (mean - heights.max()) / deviation
    return [candidates[np.argmax(deviation * (gain * norm.cdf(gain) + norm.pdf(gain)))]]
