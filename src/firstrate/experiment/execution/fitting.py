"""Collaborative methods, fitted in a job or loaded from the job that fitted them."""

from inspect import signature
from pathlib import Path
from typing import Any

import joblib

from firstrate.collaborative.training import Training
from firstrate.datasets.store import Prepared
from firstrate.errors import InputError
from firstrate.experiment.execution.task import Task
from firstrate.files import atomic
from firstrate.methods.building import builder, load_class
from firstrate.methods.method import Recipe
from firstrate.methods.own import Repeatable
from firstrate.seeds import derive_seed


def fit(name: str, recipe: Recipe, training: Training, **offered: Any) -> Any:
    model = builder(recipe, **offered)(derive_seed(training.seed, "model", name))
    if hasattr(model, "fit") and "y" in signature(model.fit).parameters:
        raise InputError(f"'{name}' is a regressor, so it belongs in a content study.")
    if not (hasattr(model, "fit") and (hasattr(model, "score") or hasattr(model, "expand"))):
        raise InputError(
            f"'{name}' needs fit(training), and either score(profile), which returns one number "
            "an item, or expand(profile, count). See docs/own-methods.md."
        )
    model.fit(training)
    return model


def save(model: Any, target: Path) -> None:
    with atomic(target) as scratch:
        joblib.dump(model, scratch)


def fitted_methods(task: Task, training: Training) -> dict[str, Any]:
    models = {}
    for name, recipe in task.recipes.items():
        if recipe.fit_once:
            load_class(recipe)
            # Copy on write: shards share the pages, and a user's method may still change them.
            models[name] = joblib.load(task.inputs[f"model_{name}"], mmap_mode="c")
            if recipe.role == "user":
                models[name] = Repeatable(models[name], derive_seed(training.seed, "call", name))
        elif recipe.needs == "attributes":
            described = Prepared(task.inputs["prepared"]).attributes(task.attributes_file)
            models[name] = fit(name, recipe, training, attributes=described.matrix)
        else:
            models[name] = fit(name, recipe, training)
    return models
