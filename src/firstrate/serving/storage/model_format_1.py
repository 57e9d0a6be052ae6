"""The migration from model files of format 1, which held each object's own attributes."""

import io
import pickle
from collections.abc import Callable
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from firstrate.arrays import Texts
from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data
from firstrate.core.log import Log, Rows
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.methods.method import Method
from firstrate.scale import Scale

_FEEDBACK = {
    "input": "input",
    "relevant": "relevant_",
    "items": "items_",
    "popularity": "popularity_",
}
_PLAIN_LIST = "plain list", {"scores": "scores_"}
_ITEM_LINKS = "item links", _FEEDBACK | {"links": "links_"}
_FIXED_QUESTIONS = "fixed questions", {"order": "order_"}


def _same(*names: str) -> dict[str, str]:
    return {name: name for name in names}


# For each class of format 1: its kind now, and for each name of its state, the attribute then.
_RENAMED: dict[str, tuple[str, dict[str, str]]] = {
    **dict.fromkeys(["Popular", "MostLiked", "Trending"], _PLAIN_LIST),
    **dict.fromkeys(["ItemKNN", "RP3beta"], _ITEM_LINKS),
    **dict.fromkeys(["BestKnown", "Random", "Designed", "HypercubeSet"], _FIXED_QUESTIONS),
    "ALS": (
        "als",
        _FEEDBACK
        | {
            "unobserved": "unobserved",
            "penalty": "reg_",
            "spread": "spread_",
            "item_factors": "factors_",
        },
    ),
    "Ease": (
        "ease",
        _FEEDBACK | {"weights": "weights_", "weights_by_size": "levels_", "feedback": "feedback_"},
    ),
    "UserKNN": (
        "user knn",
        _same("neighbors", "similarity", "scoring")
        | {"index": "postings_", "ratings": "training_.rows", "seed": "training_.seed"},
    ),
    "ExpandedKNN": ("expanded knn", _same("expression", "expanders") | {"knn": "knn_"}),
    "ContentExpander": ("hypercube expander", {"seed": "seed_"}),
    "ContentRanker": (
        "content method",
        {"among": "among", "seed": "seed_", "prior": "prior_.table", "counts": "prior_.counts"}
        | {name: f"method.{name}" for name in ("regressor", "params", "needs")},
    ),
    "Newcomer": ("newcomer", {"items": "width_", "experts": "experts_", "rankers": "rankers_"}),
    "Experts": (
        "newcomer experts with themes",
        _same("freshness", "leaders", "links", "personas")
        | {"popularity_rank": "fame", "item_features": "traits", "mean_item_features": "usual"}
        | {"attributes": "likeness", "rating_norms": "norms"}
        | {"theme_matrix": "themes.matrix", "theme_shares": "themes.shares"},
    ),
    "Links": ("newcomer links", _same("start", "targets", "measures", "chances", "gains")),
    "Likeness": (
        "newcomer attributes",
        _same("vectors", "newest") | {"mean_vector": "usual", "trend_match": "vogue"},
    ),
    "Personas": (
        "newcomer personas",
        _same("activity", "leniency", "liked", "expected", "taste")
        | {"item_factors": "places", "log_priors": "priors", "known": "knows"}
        | {"mean_log_odds": "usual", "mean_log_activity": "usual_activity"},
    ),
    "Ranker": ("newcomer ranker", _same("weights", "penalty", "users")),
    "Adaptive": (
        "adaptive questions",
        {
            "order": "order_",
            "statistics": "moments_",
            "relevant": "relevant_",
            "variety": "variety",
        },
    ),
    "Moments": (
        "answer statistics",
        {"candidates": "count", "answer_means": "answers", "like_shares": "likes"}
        | {"answer_covariances": "among", "like_covariances": "across"},
    ),
    "Pooled": (
        "informative questions",
        {"order": "order_", "prior": "prior_.table", "pool": "pool"},
    ),
}


def migrated(index: dict[str, Any], read: Callable[[str], Any]) -> dict[str, Any]:
    """The `model.json` of format 2, from that of format 1. It names the same files."""
    model = _converted(index["model"], read)
    catalogue = model["catalogue"]
    # Such a file may hold weights for rare items, and keeps the lists that it gave with them.
    facts = {name: model[name] for name in ("method", "about", "chosen", "novelty")}
    return {
        "facts": facts | {"min_raters": 0, "reading": {}},
        "catalogue": catalogue | {"scale": list(catalogue["scale"].values())},
        "parts": {name: model[name] for name in ("recommender", "strategies")},
    }


def method_name(index: dict[str, Any]) -> str:
    return str(index["model"]["object"][1]["method"])


def _converted(node: Any, read: Callable[[str], Any]) -> Any:
    if isinstance(node, list):
        return [_converted(part, read) for part in node]
    if not isinstance(node, dict):
        return node
    [(tag, content)] = node.items()
    if tag == "part":
        unpickled = read(content) if content.endswith(".pickle") else None
        if isinstance(unpickled, Method):
            return {
                "regressor": unpickled.given,
                "params": unpickled.params,
                "needs": unpickled.needs,
            }
        return {"$array": content} if unpickled is None else unpickled
    if tag == "object":
        name, attributes = content
        return _object(name, {key: _converted(part, read) for key, part in attributes.items()})
    content = _converted(content, read)
    if tag == "scalar":
        return np.dtype(content[0]).type(content[1])
    if tag == "method":
        return {"regressor": content[0], "params": content[1], "needs": []}
    if tag.startswith(("csr", "csc")):
        matrix = dict(zip(("data", "indices", "indptr", "shape"), content, strict=True))
        return {"$sparse": matrix | {"layout": tag[:3]}}
    return dict(content) if tag == "dict" else content


def _object(name: str, attributes: dict[str, Any]) -> Any:
    if name in ("Addition", "Combination"):
        return list(attributes.values())
    if name not in _RENAMED:
        return attributes
    kind, places = _RENAMED[name]
    attributes = attributes | {"pool": 100}  # `Pooled` had this as a constant.
    state = {
        key: reduce(getitem, place.split("."), attributes)
        for key, place in places.items()
        if place.partition(".")[0] in attributes
    }
    return state | {"$kind": kind}


def unpickle(content: bytes) -> Any:
    return _Unpickler(io.BytesIO(content)).load()


class _Revisions(NamedTuple):
    entry: Any
    value: Any
    until: Any


class _Unpickler(pickle.Unpickler):
    """A user's object may have kept our training data, whose classes have changed since."""

    def find_class(self, module: str, name: str) -> Any:
        moved = {
            "Training": _training,
            "Rows": Rows,
            "Revisions": _Revisions,
            "Recommender": Recommender,
        }
        is_ours = module.startswith("firstrate.") and name in moved
        return moved[name] if is_ours else super().find_class(module, name)


def _training(
    rows: Rows, users: Texts, items: Texts, scale: Scale, relevant: float, seed: int, *rest: Any
) -> Training:
    titles, attributes, names, listed, is_events, times, now = rest[:7]
    table = Catalogue.of(items, titles, scale).table
    catalogue = Catalogue(table, names, attributes, listed, scale, is_events)
    data = Data(pa.table({"user": pa.array(users, pa.string())}), catalogue, Log(rows, times))
    return Training(data, relevant, seed, now)
