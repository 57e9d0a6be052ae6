"""The config as the report shows it: with its defaults, and without the keys that do nothing."""

from typing import Any

from firstrate.experiment.configs import Experiment
from firstrate.experiment.studies import ResolvedStudy

# The keys that matter only to a method that takes this parameter from its study.
_FOR_PARAMETER = {
    "hybrid": "switch",
    "solver": "solver",
    "time_limit": "time_limit",
    "knn": "neighbors",
    "max_model_items": "max_items",
}


def config_in_force(experiment: Experiment) -> dict[str, Any]:
    config = experiment.portable(experiment.config)
    for name, dataset in experiment.config.datasets.items():
        config["datasets"][name] = _only(config["datasets"][name], dataset.in_force())
    for name, study in experiment.studies.items():
        first = next(iter(study.variants.values()))
        is_events = experiment.config.datasets[first.settings.dataset].format == "events"
        settings, idle = experiment.portable(study.settings.for_data(is_events)), _idle_keys(study)
        config["studies"][name] = {key: value for key, value in settings.items() if key not in idle}
    return _with_values(config)


def _idle_keys(study: ResolvedStudy) -> set[str]:
    used = [method for v in study.variants.values() for method in (v.methods | v.helpers).values()]
    taken = {parameter for method in used for parameter in method.takes}
    idle = {key for key, parameter in _FOR_PARAMETER.items() if parameter not in taken}
    if not any(method.is_tuned for method in used):
        idle.add("trials")
    return idle | {*study.settings.sweep}


def _only(values: Any, kept: Any) -> Any:
    """`values` has the portable paths, and `kept` the keys."""
    if not isinstance(kept, dict):
        return values
    return {key: _only(values[key], inner) for key, inner in kept.items()}


def _with_values(config: dict[str, Any]) -> dict[str, Any]:
    """Drop each section's unset keys. Below that, as in `params`, a null is a value."""
    for section in ("datasets", "methods", "studies"):
        config[section] = {
            name: {key: value for key, value in keys.items() if value not in (None, {})}
            for name, keys in config[section].items()
        }
    return {key: value for key, value in config.items() if value != {}}
