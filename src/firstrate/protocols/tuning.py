"""One search for every method: the same sampler, and the same number of trials."""

from collections.abc import Callable, Mapping
from itertools import product
from math import log, prod
from typing import Any

from firstrate.protocols.fitted import Choice

# A value in this share of either end of its range lies at the edge.
EDGE = 0.05


def search(
    space: Mapping[str, Any], trials: int, merit: Callable[[dict[str, Any]], float], seed: int
) -> list[Choice]:
    """The best of at most `trials` settings. A range has `min`, `max` and perhaps `log`.

    >>> search({"depth": [2, 4, 8]}, 20, lambda params: -abs(params["depth"] - 5), 0)
    [Choice(parameter='depth', value=4, at_edge=False)]
    """
    names = sorted(space)
    options = [space[name] for name in names]
    if all(isinstance(it, list) for it in options) and prod(map(len, options)) <= trials:
        best = max((dict(zip(names, it, strict=True)) for it in product(*options)), key=merit)
    else:
        best = _sampled(dict(zip(names, options, strict=True)), trials, merit, seed)
    return [Choice(name, best[name], _at_edge(space[name], best[name])) for name in names]


def _sampled(
    space: Mapping[str, Any], trials: int, merit: Callable[[dict[str, Any]], float], seed: int
) -> dict[str, Any]:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    tried = []
    for _ in range(trials):
        trial = study.ask()
        params = {name: _suggested(trial, name, it) for name, it in space.items()}
        tried.append((merit(params), params))
        study.tell(trial, tried[-1][0])
    return max(tried, key=lambda it: it[0])[1]


def _suggested(trial: Any, name: str, options: Any) -> Any:
    if isinstance(options, list):
        return options[trial.suggest_categorical(name, range(len(options)))]
    ends = options["min"], options["max"]
    suggest = trial.suggest_int if all(isinstance(it, int) for it in ends) else trial.suggest_float
    return suggest(name, *ends, log=options.get("log", False))


def _at_edge(options: Any, value: Any) -> bool:
    if isinstance(options, list):
        numbers = all(isinstance(it, int | float) and not isinstance(it, bool) for it in options)
        return numbers and len(options) > 1 and value in (min(options), max(options))
    low, here, high = map(
        log if options.get("log") else float, (options["min"], value, options["max"])
    )
    return min(here - low, high - here) <= EDGE * (high - low)
