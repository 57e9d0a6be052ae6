"""Work that the trials of one search have in common, such as a Gram matrix."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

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
    """What `make` gives, which has `nbytes` and must not be changed. The stalest go first."""
    kept = _kept.get()
    if kept is None:
        return make()
    kept[key] = made = kept.pop(key) if key in kept else make()
    while sum(shared.nbytes for shared in kept.values()) > MOST_BYTES:
        del kept[next(iter(kept))]
    return made
