"""Opening a `study.json` of format 1, which left its protocol, metrics and methods undescribed."""

from typing import Any

from firstrate.methods.registry import METHODS
from firstrate.metrics import metric_named
from firstrate.protocols.by_name import PROTOCOLS

# What format 1 always measured, whatever today's defaults are.
_METRICS = {"content": ["mae"], "given_n": ["p@5", "ap", "ndcg@10", "recall@20", "empty"]}


def from_version_1(facts: dict[str, Any]) -> dict[str, Any]:
    scale = facts["card"]["scale"]
    metrics = [metric_named(name).facts() for name in _METRICS[facts["protocol"]]]
    span = {"high": scale["max"] - scale["min"]}
    data = {key: facts[key] for key in ("dataset", "card", "attributes", "users", "left_out")}
    data |= {"is_events": False, "counts": {}}
    return facts | {
        "format_version": 2,
        "about": PROTOCOLS[facts["protocol"]].facts(is_events=False),
        "metrics": [metric | span if metric["high"] == "span" else metric for metric in metrics],
        "methods": [_described(method) for method in facts["methods"]],
        "by_variant": {
            variant: data | {"relevant_rating": _liked_from(settings, scale["max"])}
            for variant, settings in facts["variants"].items()
        },
        "files": [],
    }


def _described(method: dict[str, Any]) -> dict[str, Any]:
    """A user's own method may bear a name that has since become a built-in's."""
    if method["role"] != "user" and method["name"] in METHODS:
        return METHODS[method["name"]].facts() | method
    summary = "An expansion of the profile." if method["expression"] else "Your own method."
    return {"title": method["name"], "summary": summary, "personal": True} | method


def _liked_from(settings: dict[str, Any], top: float) -> float | None:
    """Format 1 left the default unresolved."""
    stated = settings.get("relevant_rating")
    return 0.8 * top if stated is None and "relevant_rating" in settings else stated
