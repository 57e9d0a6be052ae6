"""From a Python caller's arguments, which may be objects, to the study that a config would give."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firstrate.config.validation import validate
from firstrate.core.data import Data
from firstrate.errors import InputError, suggest
from firstrate.experiment.config_schema import MethodSettings
from firstrate.experiment.studies import ResolvedStudy, resolve_study
from firstrate.methods.interfaces import named, own_method
from firstrate.methods.method import PROTOCOL_SPLIT, Method
from firstrate.methods.naming import check_own_name
from firstrate.methods.own_metrics import metric_key
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.protocols.own import OwnProtocolSettings


def study_of(
    datasets: Mapping[str, Data], protocol: Any, methods: Any, keys: Mapping[str, Any]
) -> ResolvedStudy:
    own: dict[str, Method] = {}
    if callable(protocol):
        name = getattr(protocol, "__name__", "own")
        own[PROTOCOL_SPLIT] = named(name, protocol, "protocol", Path.cwd())
        protocol = f"given.{name}"
    if protocol not in PROTOCOLS and "." not in str(protocol):
        raise InputError(f"There is no protocol '{protocol}'. {suggest(str(protocol), PROTOCOLS)}")
    sweep = dict(keys.get("sweep") or {})
    study = {**keys, "protocol": protocol, "dataset": next(iter(datasets)), "sweep": sweep}
    study["methods"] = [_method(name, method, own) for name, method in _by_name(methods)]
    # An expander is only defined here. The expansions that name it are what is compared.
    study["methods"] = [
        name for name in study["methods"] if name not in own or own[name].kind != "expander"
    ]
    if len(datasets) > 1:
        sweep.setdefault("dataset", list(datasets))
    if keys.get("metrics") is not None:
        study["metrics"] = [
            _metric(name, metric, own) for name, metric in _by_name(keys["metrics"])
        ]
    if "ask" in keys:
        [study["ask"]] = (
            _method(name, strategy, own) for name, strategy in _by_name([keys["ask"]])
        )
    if "ask" in sweep:
        sweep["ask"] = [_method(name, strategy, own) for name, strategy in _by_name(sweep["ask"])]
    settings = validate(
        PROTOCOLS[protocol].settings if protocol in PROTOCOLS else OwnProtocolSettings, study
    )
    events = {name: data.is_events for name, data in datasets.items()}
    return resolve_study("study", settings, own, events, Path.cwd())


def _by_name(things: Any) -> list[tuple[str, Any]]:
    if isinstance(things, Mapping):
        return [(str(name), thing) for name, thing in things.items()]
    pairs = []
    for thing in things if isinstance(things, list | tuple) else [things]:
        target = thing.get("class") if isinstance(thing, Mapping) else thing
        name = target if isinstance(target, str) else getattr(target, "__name__", None)
        pairs.append((name or type(target).__name__, thing))
    if twice := [name for name, thing in pairs if dict(pairs)[name] is not thing and name != thing]:
        raise InputError(f"two entries are called '{twice[0]}'. Pass a dict that names each.")
    return pairs


def _method(name: str, thing: Any, own: dict[str, Method]) -> str:
    """Add what is not built in to `own`. Returns the name for the study's `methods`."""
    if isinstance(thing, str) and thing == name and "." not in name:
        return name
    entry = dict(thing) if isinstance(thing, Mapping) else {"class": thing}
    target = entry.get("class")
    if not (isinstance(target, str) and target == name):
        check_own_name(name)
    settings = validate(MethodSettings, entry | ({} if target is None else {"class": "given"}))
    own[name] = own_method(name, target, settings.params, settings.model_dump()["tune"], Path.cwd())
    return name


def _metric(name: str, thing: Any, own: dict[str, Method]) -> str:
    if isinstance(thing, str):
        return thing
    own[metric_key(name)] = named(name.partition("@")[0], thing, "metric", Path.cwd())
    return name
