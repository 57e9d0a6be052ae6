"""Fitting any method to a training set, so that it ranks the catalogue or asks questions."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

import pandas as pd

from firstrate.arrays import Texts
from firstrate.collaborative.expressions import from_lists, other_expanders
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.methods.building import builder
from firstrate.methods.method import CONTENT_RANKER, EXPANSION, Method
from firstrate.methods.own import OwnModel
from firstrate.seeds import derive_seed


def check_needs(name: str, method: Method, training: Training) -> None:
    """What only the data itself can tell. The rest is refused when a study is planned."""
    if "times" in method.needs and training.times is None:
        raise InputError(
            f"'{name}' needs the time of each rating, and this data set has none that can be "
            "read. Its data card says why. Add a timestamp column, or leave the method out."
        )
    if "attributes" in method.needs and not training.attributes.any():
        raise InputError(
            f"'{name}' needs item attributes, and this data set has none. Give it an `items` "
            "file, or leave the method out."
        )


def check_item_ids(name: str, method: Method, items: Texts) -> None:
    """`items` are those of the whole data set, since a period's fit may not know them all yet."""
    named = pd.Index(map(str, method.params[method.item_ids]) if method.item_ids else [])
    if len(named) and len(unknown := named.difference(items)):
        raise InputError(
            f"'{name}' lists '{unknown[0]}', which is no item of the data set. Ids are compared as "
            "text, so put quotes around one such as 007."
        )


def fit_model(
    name: str, method: Method, training: Training, expanders: Mapping[str, Any] | None = None
) -> Any:
    """Fit a method with its `params` as they stand. `expanders` are an expansion's parts."""
    check_needs(name, method, training)
    seed = derive_seed(training.fit_seed, "model", name)
    # Adapters are loaded by name, so that editing one reruns only the methods that use it.
    if method.expression:
        expression = from_lists(method.expression)
        parts = {part: (expanders or {})[part] for part in sorted(other_expanders(expression))}
        return import_module(EXPANSION).ExpandedKNN(expression, method.params, parts).fit(training)
    if method.kind == "regressor":
        return import_module(CONTENT_RANKER).ContentRanker(method).fit(training)
    model = builder(method)(seed)
    if method.is_ours or method.adapter:
        return model.fit(training)
    # A copy, so that changing one of its views cannot change what other methods learn from.
    model.fit(replace(training))
    return OwnModel(name, model, training)
