"""A method as data, so that work can be planned without importing any method."""

from typing import Any, Literal, NamedTuple

Role = Literal["paper", "baseline", "yardstick", "ours", "user"]


class Recipe(NamedTuple):
    module: str
    attribute: str
    params: dict[str, Any]
    role: Role
    seconds: float = 0.001
    """A rough time for one cell, for cutting the work into shards."""
    needs: Literal["", "prior", "attributes"] = ""
    """Aggregates of other users' ratings, or the catalogue's attributes."""
    fit_once: bool = False
    """Fitting is dear or may be random, so a rule does it once for all shards."""
    folder: str | None = None
    """Where to look for a user's own module."""
