"""Opening a `study.json` of format 1, which left its protocol and metrics undescribed."""

from typing import Any

_ABOUT = {
    "content": {
        "title": "Predicting ratings",
        "summary": "Each method predicts a user's other ratings from a few of them.",
        "size_symbol": "ℓ",
        "claims": "hypercube",
        "paper_test": "two-sided",
        "sections": ["users", "solves"],
    },
    "given_n": {
        "title": "Given-N",
        "summary": "Each method makes a list from a few random ratings of an established user.",
        "size_symbol": "N",
        "claims": "hope",
        "paper_test": "one-sided",
        "sections": ["expansions"],
    },
}
_METRICS = {
    "content": [("mae", "MAE", -1)],
    "given_n": [
        ("p@5", "P@5", 1),
        ("ap", "MAP", 1),
        ("ndcg@10", "nDCG@10", 1),
        ("recall@20", "Recall@20", 1),
        ("empty", "Share of empty lists", -1),
    ],
}


def from_version_1(facts: dict[str, Any]) -> dict[str, Any]:
    protocol = facts["protocol"]
    data = {key: facts[key] for key in ("dataset", "card", "attributes", "users", "left_out")}
    return facts | {
        "format_version": 2,
        "about": _ABOUT[protocol] | {"size_noun": "ratings", "real_newcomers": False},
        "metrics": [
            {"name": name, "title": title, "direction": sign, "summary": ""}
            | {"low": 0, "high": None if name == "mae" else 1}
            for name, title, sign in _METRICS[protocol]
        ],
        "methods": [
            method | {"title": method["name"], "summary": "", "personal": True}
            for method in facts["methods"]
        ],
        "by_variant": {
            variant: data
            | {"relevant_rating": _liked_from(settings, facts), "is_events": False, "counts": {}}
            for variant, settings in facts["variants"].items()
        },
        "files": [],
    }


def _liked_from(settings: dict[str, Any], facts: dict[str, Any]) -> float | None:
    """Format 1 left the default unresolved."""
    stated = settings.get("relevant_rating")
    is_default = stated is None and "relevant_rating" in settings
    return 0.8 * facts["card"]["scale"]["max"] if is_default else stated
