"""A fitted object's state, kept so that what a call changes can be seen and undone."""

import io
import pickle
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from firstrate.core.training import Training

# These are referred to and not copied, so a class from a notebook works too.
_SHARED = (type, FunctionType, ModuleType, Training)


class Snapshot:
    """A pickle whose large arrays lie beside it, where they are quick to compare."""

    def __init__(self, model: Any) -> None:
        self._shared: list[Any] = []
        self._skeleton, arrays = self._taken(model)
        self._arrays = [array.copy() for array in arrays]
        self._working: list[Any] = []
        self._fresh = b""

    def restored(self) -> Any:
        """The object as it was. It takes over the arrays of the one restored before."""
        self._working = self._working or [array.copy() for array in self._arrays]
        for working, original in zip(self._working, self._arrays, strict=True):
            working[:] = original
        unpickler = _Unpickler(io.BytesIO(self._skeleton), buffers=self._working)
        unpickler.shared = self._shared
        model = unpickler.load()
        # Pickles of equal objects may differ, so a restored one is compared with a restored one.
        self._fresh = self._fresh or self._taken(model)[0]
        return model

    def matches(self, model: Any) -> bool:
        try:
            skeleton, arrays = self._taken(model)
        except (pickle.PicklingError, TypeError):
            return False
        return skeleton == self._fresh and all(map(np.array_equal, arrays, self._arrays))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_working": [], "_fresh": b""}

    def _taken(self, model: Any) -> tuple[bytes, list[Any]]:
        stream, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
        pickler = _Pickler(stream, 5, buffer_callback=buffers.append)
        pickler.shared = self._shared
        pickler.dump(model)
        return stream.getvalue(), [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers]


class _Pickler(pickle.Pickler):
    shared: list[Any]

    def persistent_id(self, thing: Any) -> int | None:
        if not isinstance(thing, _SHARED):
            return None
        if not any(thing is known for known in self.shared):
            self.shared.append(thing)
        return next(place for place, known in enumerate(self.shared) if known is thing)


class _Unpickler(pickle.Unpickler):
    shared: list[Any]

    def persistent_load(self, place: int) -> Any:
        return self.shared[place]
