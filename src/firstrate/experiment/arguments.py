"""From a Python caller's arguments, which may be objects, to the study that a config would give."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firstrate.config.root import MethodSettings
from firstrate.config.validation import validate
from firstrate.datasets.data import Data
from firstrate.errors import InputError, suggest
from firstrate.experiment.studies import ResolvedStudy, resolve_study
from firstrate.methods.interfaces import named, own_method
from firstrate.methods.method import Method
from firstrate.methods.naming import check_own_name
from firstrate.methods.own_metrics import metric_key
from firstrate.protocols.by_name import PROTOCOLS


def study_of(
    datasets: Mapping[str, Data], protocol: str, methods: Any, keys: Mapping[str, Any]
) -> ResolvedStudy:
    if protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol '{protocol}'. {suggest(str(protocol), PROTOCOLS)}")
    own: dict[str, Method] = {}
    sweep = dict(keys.get("sweep") or {})
    told = {**keys, "protocol": protocol, "dataset": next(iter(datasets)), "sweep": sweep}
    told["methods"] = [_method(name, it, own) for name, it in _by_name(methods)]
    # An expander is only defined here. The expansions that name it are what is compared.
    told["methods"] = [it for it in told["methods"] if it not in own or own[it].kind != "expander"]
    if len(datasets) > 1:
        sweep.setdefault("dataset", list(datasets))
    if keys.get("metrics") is not None:
        told["metrics"] = [_metric(name, it, own) for name, it in _by_name(keys["metrics"])]
    if "ask" in keys:
        [told["ask"]] = (_method(name, it, own) for name, it in _by_name([keys["ask"]]))
    if "ask" in sweep:
        sweep["ask"] = [_method(name, it, own) for name, it in _by_name(sweep["ask"])]
    settings = validate(PROTOCOLS[protocol].settings, told)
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
