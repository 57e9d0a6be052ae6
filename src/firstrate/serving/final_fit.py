"""Fitting a method on all of a data set, by the steps that its study takes for each fold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from firstrate.config.durations import spelled_moment, this_moment
from firstrate.config.validation import validate
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.experiment.arguments import study_of
from firstrate.experiment.in_memory import Runner
from firstrate.methods.fitting import check_item_ids
from firstrate.methods.method import STRATEGY, Method
from firstrate.methods.registry import METHODS, USUAL_STRATEGIES
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.protocols.protocol import Protocol, Variant
from firstrate.serving.model import Model
from firstrate.serving.served_catalogue import ServedCatalogue


def default_protocol(data: Data) -> str:
    return "given_n" if data.times is None else "arrivals"


def fit_given(
    method: Any, data: Data, protocol: Any, seed: int, cores: int | None, keys: Any
) -> Model:
    """Fit the model that the arguments of `firstrate.fit` describe."""
    if not isinstance(data, Data):
        raise InputError("fit needs a method, and then a data set from firstrate.load(...).")
    datasets, protocol = {"data": data}, protocol or default_protocol(data)
    ask = keys.pop("ask", None)
    ask = list(USUAL_STRATEGIES) if ask is None else ask
    ask = list(ask) if isinstance(ask, list | tuple) else [ask]
    strategies = {}
    if ask:
        asking = study_of(datasets, "interview", ["popular"], {"sweep": {"ask": ask}}).variants
        strategies = {
            variant.settings.strategy: variant.helpers[STRATEGY] for variant in asking.values()
        }
        keys |= {"ask": ask[0]} if protocol == "interview" else {}
    is_entry = isinstance(method, Mapping) and "class" in method
    study = study_of(datasets, protocol, [method] if is_entry else method, keys)
    if len(study.methods) > 1 or "methods" in keys or "sweep" in keys:
        raise InputError("fit takes one method and no sweep. firstrate.evaluate compares several.")
    [variant], [name] = study.variants.values(), study.methods
    return fit_final(study.protocol, variant, name, strategies, data, seed, cores)


def fit_final(
    protocol: Protocol,
    variant: Variant,
    name: str,
    strategies: Mapping[str, Method],
    data: Data,
    seed: int,
    cores: int | None = None,
) -> Model:
    if protocol.final_steps is None:
        protocol, variant = _for_lists(variant, data)
    assert protocol.final_steps is not None
    check_item_ids(name, variant.methods[name], data.items)
    last, runner = protocol.final_steps(variant, name, seed), Runner({"data": data})
    index = last.after["training"]
    steps = [index, last] + [
        replace(last, settings={"name": key}, after={"training": index}, methods={key: strategy})
        for key, strategy in strategies.items()
    ]
    keys = [runner.add(step, "data") for step in steps]
    done = runner.run(keys, cores, f"Fitting {name}")
    training, fitted, *askers = (done[key] for key in keys)
    catalogue = ServedCatalogue.counted(training.data.catalogue, training.item_counts)
    now = None if data.log.times is None else float(np.nanmax(data.log.times))
    about = describe_fit(data, training, protocol.name)
    about |= {"last_event": now and spelled_moment(now), "fitted": this_moment()}
    about |= {"updated": None, "study": None}
    fixed = METHODS[name].params if name in METHODS else {}
    params = fitted.method(variant.methods[name]).params
    chosen = {
        key: _plain(value)
        for key, value in params.items()
        if key not in fixed and value is not None
    }
    asking = {key: asker.model for key, asker in zip(strategies, askers, strict=True)}
    return Model(
        name,
        catalogue,
        fitted.model,
        asking,
        about,
        chosen,
        variant.settings.novelty,
        training.min_raters,
        data.reading | {"is_events": data.is_events},
        now,
        {
            "relevant": training.relevant,
            "min_item_ratings": data.min_item_ratings,
            "items": len(training.items),
        },
    )


def describe_fit(data: Data, training: Training, protocol: str) -> dict[str, Any]:
    """What a model's `about` holds."""
    about = {key: data.card.get(key) for key in ("title", "credit", "terms")}
    about |= {"protocol": protocol, "seed": training.seed}
    return about | {"users": len(training.users), "ratings": len(training.rows.items)}


def _for_lists(variant: Variant, data: Data) -> tuple[Protocol, Variant]:
    """A study that predicts ratings makes no lists, so its methods are fitted as for Given-N."""
    protocol = PROTOCOLS["given_n"]
    keys = variant.settings.model_dump(include={"methods", "trials"})
    settings = validate(protocol.settings, keys | {"protocol": protocol.name})
    return protocol, Variant(
        settings.for_data(data.is_events), variant.methods, {}, [*protocol.metrics]
    )


def _plain(value: Any) -> Any:
    return value if isinstance(value, str | int | float) else repr(value)
