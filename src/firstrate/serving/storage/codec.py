"""An object's state as JSON, with its arrays beside it, and back.

Plain values and lists stand as they are. Anything else is an object with one key, which says what
it is. What has no such form is pickled, and is then opened only for a caller who trusts it.
"""

import pickle
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from importlib import import_module, metadata
from inspect import getattr_static
from typing import Any

import numpy as np
from scipy import sparse

from firstrate.collaborative.training import Training
from firstrate.datasets.data import NO_REVISIONS
from firstrate.errors import InputError
from firstrate.methods.building import load_class
from firstrate.methods.method import Method
from firstrate.methods.registry import METHODS
from firstrate.serving.storage.storable import STORABLE

_NAMES = {f"firstrate.{place}": name for name, place in STORABLE.items()}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_SPARSE = {"csr": sparse.csr_array, "csc": sparse.csc_array}
_SPARSE |= {"csr_matrix": sparse.csr_matrix, "csc_matrix": sparse.csc_matrix}


class Encoder:
    def __init__(self) -> None:
        self.parts: dict[str, Any] = {}
        """Arrays and pickles, by their names in the file."""
        self._named: dict[int, str] = {}

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return [self.encode(it) for it in value]
        if kind is dict:
            return {"dict": [self.encode([*pair]) for pair in value.items()]}
        if kind in _COLLECTIONS.values():
            return {kind.__name__: self.encode([*value])}
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return {"scalar": [value.dtype.str, value.item()]}
        if kind in (np.ndarray, np.memmap) and value.dtype != object:
            return self._part(value, "npy")
        if kind is np.ndarray and value.ndim == 1 and all(type(it) is str for it in value):
            return self._part(value, "json")
        for name in (name for name, it in _SPARSE.items() if it is kind):
            return {name: self.encode([value.data, value.indices, value.indptr, [*value.shape]])}
        if kind is Method:
            return self._method(value)
        if name := _NAMES.get(f"{kind.__module__}:{kind.__qualname__}", ""):
            state = _state(_anonymous(value) if kind is Training else value)
            return {"object": [name, {key: self.encode(it) for key, it in state.items()}]}
        return self._part(_pickled(value), "pickle")

    def _part(self, value: Any, suffix: str) -> Any:
        name = self._named.setdefault(id(value), f"{len(self.parts)}.{suffix}")
        self.parts[name] = value
        return {"part": name}

    def _method(self, method: Method) -> Any:
        """A built-in by its name, since a file that named a module could run any."""
        for name, known in METHODS.items():
            if method[:4] == known[:4] and method.given is None:
                return {"method": [name, self.encode(method.params)]}
        return self._part(
            _pickled(method._replace(given=load_class(method), folder=None)), "pickle"
        )


def _state(value: Any) -> dict[str, Any]:
    state = value._asdict() if hasattr(value, "_asdict") else value.__getstate__() or {}
    return {
        key: it
        for key, it in state.items()
        if not isinstance(getattr_static(type(value), key, None), cached_property)
    }


def _anonymous(training: Training) -> Training:
    """The ratings that a kNN searches, without who gave them or when."""
    nobody = np.full(len(training.users), "", object)
    return replace(
        training,
        users=nobody,
        times=None,
        now=None,
        revisions=NO_REVISIONS,
        rehearsal={},
        folder=None,
    )


def _pickled(value: Any) -> bytes:
    """With the code of the user's own modules, which will not lie beside a moved file."""
    import cloudpickle

    installed = {"firstrate", *sys.stdlib_module_names, *metadata.packages_distributions()}
    installed |= cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in installed
        and getattr(module, "__name__", "") == name
        and str(getattr(module, "__file__", "")).endswith(".py")
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The model cannot be saved: {error}. Keep open files, connections and locks out of "
            "your class and of the globals that it uses."
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def decode(node: Any, part: Callable[[str], Any]) -> Any:
    """`part` reads an array or a pickle by name. What `Encoder` cannot have written raises."""
    if isinstance(node, list):
        return [decode(it, part) for it in node]
    if not isinstance(node, dict):
        return node
    [(tag, content)] = node.items()
    if tag == "part":
        return part(content)
    if tag == "object":
        name, state = content
        return _restored(name, {key: decode(it, part) for key, it in state.items()})
    content = decode(content, part)
    if tag == "scalar":
        return np.dtype(content[0]).type(content[1])
    if tag == "method":
        return METHODS[content[0]]._replace(params=content[1])
    if tag in _SPARSE:
        matrix = _SPARSE[tag](tuple(content[:3]), tuple(content[3]))
        matrix.check_format()
        return matrix
    return dict(content) if tag == "dict" else _COLLECTIONS[tag](content)


def _restored(name: str, state: dict[str, Any]) -> Any:
    module, _, attribute = STORABLE[name].partition(":")
    kind = getattr(import_module(f"firstrate.{module}"), attribute)
    if issubclass(kind, tuple):
        return kind(**state)
    value = kind.__new__(kind)
    getattr(value, "__setstate__", vars(value).update)(state)
    return value
