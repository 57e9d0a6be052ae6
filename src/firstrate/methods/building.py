"""From a method's description to its class and to new instances, the user's own included."""

import random
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from importlib import import_module
from inspect import isclass, signature
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.code_digests import module_file
from firstrate.errors import InputError, suggest
from firstrate.methods.method import Method


def load_class(method: Method) -> Any:
    """The class that a method names, or for a metric or a protocol its function."""
    if method.given is not None:
        return method.given
    own_file = module_file(method.module, Path(method.folder)) if method.folder else None
    if own_file and method.folder not in sys.path:
        # On the path, so that the file can import its neighbours and its classes can be pickled.
        sys.path.insert(0, str(method.folder))
    module = import_module(method.module)
    if own_file and Path(getattr(module, "__file__", "")) != own_file:
        raise InputError(f"{own_file} has the name of an installed module. Rename it.")
    if not hasattr(module, method.attribute):
        offered = [name for name, value in vars(module).items() if callable(value)]
        kind = "function" if method.kind in ("metric", "protocol") else "class"
        raise InputError(
            f"{own_file or method.module} has no {kind} '{method.attribute}'. "
            f"{suggest(method.attribute, offered)}"
        )
    return getattr(module, method.attribute)


def builder(method: Method, **offered: Any) -> Callable[[int], Any]:
    """A function from a seed to a new instance.

    Built-in classes take whichever of `offered` their constructors name. Any class takes
    `random_state`, unless its params set one. A given instance is copied, never fitted itself.
    """
    source = load_class(method)
    if method.adapter:
        return partial(import_module(method.adapter).Adapter, source, **method.params)
    accepted = signature(source).parameters if isclass(source) else {}
    params = {key: value for key, value in offered.items() if method.is_ours and key in accepted}
    seeded = "random_state" in accepted and method.params.get("random_state") is None

    def build(seed: int) -> Any:
        if not method.is_ours and method.role == "user":
            seed_globals(seed)
        own = deepcopy(method.params) | ({"random_state": seed} if seeded else {})
        if isclass(source):
            return source(**params | own)
        copy = deepcopy(source)
        if getattr(copy, "random_state", 0) is None:
            own.setdefault("random_state", seed)
        for name, value in own.items():
            setattr(copy, name, value)
        return copy

    return build


def seed_globals(seed: int) -> None:
    """Make a user's method repeatable even if it draws from the global generators."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
