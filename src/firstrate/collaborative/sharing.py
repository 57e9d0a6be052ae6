"""Work that the trials of one search have in common, such as a Gram matrix."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from scipy.sparse import issparse

Made = TypeVar("Made")
MOST_BYTES = 1_500_000_000
_kept: ContextVar[dict[Hashable, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    """Inside this block, `shared` remembers."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def shared(key: Hashable, make: Callable[[], Made]) -> Made:
    """What `make` gives, which has a size and must not be changed. The stalest go first."""
    kept = _kept.get()
    if kept is None:
        return make()
    kept[key] = made = kept.pop(key) if key in kept else make()
    while sum(map(_size, kept.values())) > MOST_BYTES:
        del kept[next(iter(kept))]
    return made


def _size(made: Any) -> int:
    return 2 * made.data.nbytes if issparse(made) else made.nbytes
