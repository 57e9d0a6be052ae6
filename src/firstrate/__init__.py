"""Which recommender best serves a new user from their first few ratings?"""

from importlib import import_module
from typing import Any

from firstrate.exports import HOMES

__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    """Each name is loaded on first use, so that a command imports only what it needs."""
    if name not in HOMES:
        raise AttributeError(f"module 'firstrate' has no attribute {name!r}")
    return getattr(import_module(HOMES[name]), name)
