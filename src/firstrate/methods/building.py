"""From a recipe to a method, the user's own included."""

import random
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from importlib import import_module
from importlib.util import cache_from_source
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.code_digests import import_closure, module_file
from firstrate.errors import InputError, suggest
from firstrate.methods.method import Recipe


def load_class(recipe: Recipe) -> Any:
    own_file = module_file(recipe.module, Path(recipe.folder)) if recipe.folder else None
    if own_file and recipe.folder not in sys.path:
        # On the path, so that the file can import its neighbours and its classes can be pickled.
        sys.path.insert(0, str(recipe.folder))
    if own_file and recipe.module not in sys.modules:
        _forget_bytecode(recipe.module, Path(str(recipe.folder)))
    module = import_module(recipe.module)
    if own_file and Path(getattr(module, "__file__", "")) != own_file:
        raise InputError(f"{own_file} has the name of an installed module. Rename it.")
    if not hasattr(module, recipe.attribute):
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        raise InputError(
            f"{own_file or recipe.module} has no class '{recipe.attribute}'. "
            f"{suggest(recipe.attribute, classes)}"
        )
    return getattr(module, recipe.attribute)


def _forget_bytecode(module: str, folder: Path) -> None:
    """Python trusts it by the source's size and date, which an edit can leave the same."""
    for name in filter(None, import_closure([module], folder)):
        if file := module_file(name, folder):
            with suppress(OSError):
                Path(cache_from_source(str(file))).unlink()


def builder(recipe: Recipe, **offered: Any) -> Callable[[int], Any]:
    """A function from a seed to a new method.

    Built-in classes take whichever of `offered` their constructors name. Any class takes
    `random_state`, unless its params set one.
    """
    method_class = load_class(recipe)
    accepted = signature(method_class).parameters
    ours = recipe.module.startswith("firstrate.") or recipe.module == "firstrate"
    params = {key: value for key, value in offered.items() if ours and key in accepted}
    seeded = "random_state" in accepted and recipe.params.get("random_state") is None

    def build(seed: int) -> Any:
        if recipe.role == "user":
            seed_globals(seed)
        own = deepcopy(recipe.params) | ({"random_state": seed} if seeded else {})
        return method_class(**params | own)

    return build


def seed_globals(seed: int) -> None:
    """Make a user's method repeatable even if it draws from the global generators."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
