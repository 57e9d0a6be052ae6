"""Calling a step's function, in the same way for the workflow and for `evaluate`."""

from collections.abc import Callable, Mapping
from typing import Any

from firstrate.methods.method import Method


def perform(
    work: Callable[..., Any],
    settings: Mapping[str, Any],
    inputs: Mapping[str, Any],
    methods: Mapping[str, Method],
    sizes: list[int] | None = None,
    shard: int = 1,
    shards: int = 1,
) -> Any:
    """An `evaluate` step also gets its `sizes`, and one of `shards` equal blocks of the users."""
    arguments: dict[str, Any] = {**settings, **inputs} | ({"methods": methods} if methods else {})
    if "fold" in settings and (split := inputs.get("split")) is not None:
        arguments["split"] = split[split["fold"] == settings["fold"]]
    if shards > 1:
        split = arguments["split"]
        users = sorted(split["user"].unique())[shard - 1 :: shards]
        arguments["split"] = split[split["user"].isin(users)]
    return work(**arguments | ({} if sizes is None else {"sizes": sizes}))
