"""A user's own function as a metric."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from firstrate.errors import InputError
from firstrate.methods.interfaces import first_sentence, inspecting
from firstrate.methods.method import Method
from firstrate.metrics import Lists, Metric, Predictions, metric_named, stem_of


def metric_key(name: str) -> str:
    """Where a step's `methods` hold the function. No method's name has a colon."""
    return f"metric:{stem_of(name)}"


def load_metrics(names: Sequence[str], judges: str, methods: Mapping[str, Method]) -> list[Metric]:
    metrics = []
    for name in names:
        own = methods.get(metric_key(name))
        metric = metric_named(name, own and _own_metric(own, judges))
        if metric.judges != judges:
            raise InputError(f"the metric '{name}' judges {metric.judges}, not {judges}.")
        metrics.append(metric)
    return metrics


def _own_metric(method: Method, judges: Any) -> Metric:
    with inspecting(method) as function:
        summary = first_sentence(function).replace("{", "{{").replace("}", "}}")

    def checked(*arguments: Any) -> float:
        value = function(*arguments)
        if not isinstance(value, int | float | np.number | np.bool_) or not np.isfinite(value):
            raise InputError(f"the metric {method.title} must return a number, not {value!r}.")
        return float(value)

    def of_lists(lists: Lists, cutoff: int) -> list[float]:
        items, relevant = lists.items.ids, lists.cases.relevant
        return [
            checked(items[row[row >= 0]].tolist(), set(items[relevant.row(user)]))
            for user, row in zip(lists.users, lists.top[:, :cutoff], strict=True)
        ]

    def of_predictions(judged: Predictions, _: None) -> float:
        return checked(judged.actual.copy(), judged.predicted.copy())

    rises = getattr(function, "higher_is_better", None)
    if rises is None:
        rises = judges == "lists" or _rewards_accuracy(checked)
    bounds: dict[str, Any] = {"direction": 1 if rises else -1, "low": None, "high": None}
    if judges == "lists":
        summary = f"{summary} Your own metric, of {{top}}.".strip()
        return Metric(method.title, summary, of_lists, cutoff=10, reads_items=True, **bounds)
    return Metric(method.title, summary or "Your own metric.", of_predictions, judges, **bounds)


def _rewards_accuracy(function: Callable[..., float]) -> bool:
    """Whether perfect predictions score above poor ones, as with R² and unlike with an error."""
    actual = np.arange(1.0, 6.0)
    return function(actual.copy(), actual.copy()) > function(actual, np.array([4.0, 5, 2, 1, 1]))
