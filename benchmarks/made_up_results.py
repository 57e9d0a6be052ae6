"""Result folders with made-up scores."""

import json
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.collaborative.expressions import PAPER_EXPANDERS, parse
from firstrate.errors import InputError
from firstrate.files import write_json
from firstrate.safe_csv import write_csv

AWKWARD = ["mr2>ig2", "mr5&ig100", "a|b", "<script>x</script>", "=1+1", "50% $x_1$", "-minus"]
AWKWARD += ["_Ёж é 東京", "[a]\\{b}~^#"]
RANKING_METRICS = ["p@5", "ap", "ndcg@10", "recall@20", "empty"]
TITLES = {"mae": "MAE", "p@5": "P@5", "ap": "MAP", "empty": "Share of empty lists"}
PLAIN_LISTS = ["popular", "most_liked", "trending"]
PRIVATE = ["algo1", "algo2", "bayes"]
# For each protocol: its size's symbol and noun, its paper, and its sections.
PROTOCOLS = {
    "content": ("ℓ", "ratings", "hypercube", ["users", "solves"]),
    "given_n": ("N", "ratings", "hope", ["expansions", "activity"]),
    "arrivals": ("N", "ratings", None, ["expansions", "periods", "segments", "activity"]),
    "interview": ("N", "questions", None, ["questions", "activity"]),
}
SETTINGS = {
    "content": {"ask": "random", "solver": "fast", "round_predictions": True, "items_per_user": 50},
    "ranking": {
        "knn": {"neighbors": 25, "similarity": "pearson", "scoring": "mean"},
        "training_share": 0.9,
        "relevant_rating": None,
        "novelty": 0,
    },
}
COUNTS = {"relevant": 900, "relevant_new": 45, "relevant_same_time": 180}
LEVELS = np.arange(1, 11) / 2
CARD = {
    "format": "movielens",
    "source": "made-up <b>films</b>",
    "release": None,
    "title": "Made-up films",
    "scale": {"min": 0.5, "max": 5, "step": 0.5},
    "ratings": 5500,
    "users": 100,
    "items": 400,
    "rows_read": 5503,
    "histogram": [[level, 100 * place] for place, level in enumerate(LEVELS.tolist(), 1)],
    "ratings_per_user": [[1, 50], [2, 25], [10, 15], [100, 9], [4350, 1]],
    "changes": [{"count": 3, "reason": "empty rating"}],
    "checksums": {"ratings.csv": "sha256:" + "ab" * 32},
    "credit": "Nobody: the numbers are made up.",
    "terms": "None.",
}
ATTRIBUTES = {
    "kind": "table",
    "attributes": len(AWKWARD),
    "items_described": 390,
    "items": 400,
    "mean_per_item": 2.5,
    "coverage": [[name, 300 // place] for place, name in enumerate(AWKWARD, 1)],
}
ROLES = {
    "paper": ["algo1", "algo2"],
    "baseline": ["nb", "rf", "svr", "dt", "nn", "knn", "ease"],
    "yardstick": ["constant", "mean", "shrunk", *PLAIN_LISTS, "knn_cosine", "random"],
    "ours": ["bayes", "bayes_prior", "hybrid", "newcomer"],
}


def describe(name, content):
    try:
        expression = None if content else parse(name, PAPER_EXPANDERS)
    except InputError:
        expression = None
    other = "paper" if expression else "user"
    role = next((role for role, names in ROLES.items() if name in names), other)
    return {
        "name": name,
        "title": name,
        "summary": f"A made-up method called {name}.",
        "role": role,
        "personal": name not in [*PLAIN_LISTS, "constant", "random"],
        "uses_other_users": name == "bayes_prior" if content else name not in PRIVATE,
        "expression": expression,
    }


def _metric(name):
    return {
        "name": name,
        "title": TITLES.get(name, name),
        "direction": -1 if name in ("mae", "empty") else 1,
        "low": 0,
        "high": None if name == "mae" or name.startswith("novelty") else 1,
        "summary": f"A made-up score called {name}.",
    }


def _about(protocol):
    symbol, noun, paper, sections = PROTOCOLS[protocol]
    return {
        "title": protocol.replace("_", " ").title(),
        "summary": "Each method gets a made-up score.",
        "size_symbol": symbol,
        "size_noun": noun,
        "real_newcomers": protocol == "arrivals",
        "claims": paper,
        "paper_test": "one-sided" if paper == "hope" else "two-sided",
        "sections": sections,
    }


def _side_tables(protocol, variants, sizes, folds, users):
    if protocol == "arrivals":
        yield (
            "periods.csv",
            [
                {"fold": fold, "start": f"{2010 + fold}-01-01T00:00:00Z"}
                | {"end": f"{2011 + fold}-01-01T00:00:00Z", "eligible": users}
                | {"users": len(range(fold, users, folds)), "training_ratings": 1000 * (fold + 1)}
                | COUNTS
                for fold in range(folds)
            ],
        )
    if protocol == "interview":
        yield (
            "questions.csv",
            [
                {"variant": variant, "fold": 0, "strategy": settings["ask"], "position": place}
                | {"item": f"i{place}", "title": AWKWARD[place % 9], "known_share": 0.25}
                for variant, settings in variants.items()
                for place in range(1, max(sizes) + 1)
            ],
        )


def _variants(settings, sweep):
    variants = {}
    for values in product(*sweep.values()):
        variant = json.loads(json.dumps(settings))
        for key, value in zip(sweep, values, strict=True):
            *section, last = key.split(".")
            (variant[section[0]] if section else variant)[last] = value
        variants[", ".join(f"{k}={v}" for k, v in zip(sweep, values, strict=True))] = variant
    return variants


def _table(axes, **columns):
    """Every combination of the axes' values, with more columns."""
    places = np.indices([len(axis) for axis in axes.values()], np.int32).reshape(len(axes), -1)
    keys = {
        name: pa.DictionaryArray.from_arrays(place, axis)
        if isinstance(axis[0], str)
        else np.array(axis, np.int32)[place]
        for (name, axis), place in zip(axes.items(), places, strict=True)
    }
    return pa.table(keys | columns)


def make_results(
    folder,
    methods,
    *,
    protocol="content",
    sizes=(1, 2, 5, 10),
    users=30,
    folds=1,
    sweep=None,
    baselines=None,
    noise=0.02,
    spread=0.1,
    seconds=0.001,
    card=None,
    seed=0,
    metrics=None,
    repeats=1,
    tuning=(),
    incumbent=None,
):
    """`methods` maps a name to its true mean: a number, or a function of (variant, size, metric).

    A score is that mean times a user's own factor, plus noise. A mean of NaN leaves no rows.
    """
    folder.mkdir(parents=True, exist_ok=True)
    content = protocol == "content"
    random = np.random.default_rng(seed)
    names, sizes, sweep = list(methods), list(sizes), sweep or {}
    users = [f"u{n}" for n in range(users)] if isinstance(users, int) else users
    settings = {"protocol": protocol, "dataset": "films", "methods": names, "sweep": sweep}
    settings |= {"incumbent": incumbent, "refresh": "1h"}
    settings |= {"folds": 10, "ask": "popular"} | SETTINGS["content" if content else "ranking"]
    variants = _variants(settings, sweep)
    metrics = metrics or (["mae"] if content else RANKING_METRICS)
    cells = {"variant": list(variants), "size": sizes, "method": names}
    # Under arrivals a user belongs to one period; elsewhere, to every fold.
    draws = 1 if protocol == "arrivals" else folds
    people = {"repeat": list(range(repeats))} if repeats > 1 else {}
    people |= {"fold": list(range(draws)), "user": users}
    truth = [
        methods[method](variant, size, metric) if callable(methods[method]) else methods[method]
        for variant, size, method, metric in product(*cells.values(), metrics)
    ]
    factors = 1 + spread * random.uniform(-1, 1, len(users))
    values = np.tile(np.outer(truth, factors), draws * repeats).ravel()
    values = abs(values + noise * random.standard_normal(len(values)))
    scores = _table(cells | {"metric": metrics} | people, value=values)
    pq.write_table(scores.filter(~np.isnan(values)), folder / "scores.parquet")

    fits = _table(cells | people)
    solved = np.isin(names, ROLES["paper"])[fits["method"].combine_chunks().indices]
    status = pa.array(np.where(np.arange(len(fits)) % 10, "optimal", "work_limit"), mask=~solved)
    fits = fits.append_column("seconds", [np.full(len(fits), float(seconds))])
    pq.write_table(fits.append_column("status", status), folder / "fits.parquet")

    same = {"ratings": 50, "mean": 3.5, "std": 0.9, "attributes": 20 if content else None}
    same |= {f"count_{level:g}": 5 for level in LEVELS}
    described = {"user": users} | {key: [value] * len(users) for key, value in same.items()}
    if not content:
        places = np.arange(len(users))
        described |= {"fold": places % folds, "ratings": 20 + 3 * places}
    datasets = [
        pa.table(described | {"dataset": [name] * len(users)}) for name in sweep.get("dataset", [])
    ]
    pq.write_table(pa.concat_tables(datasets or [pa.table(described)]), folder / "users.parquet")

    side = dict(_side_tables(protocol, variants, sizes, folds, len(users)))
    side |= {"tuning.csv": tuning} if tuning else {}
    for name, rows in side.items():
        write_csv(folder / name, list(rows[0]), (row.values() for row in rows))
    data = {
        "users": len(users),
        "left_out": dict.fromkeys(sizes, 0),
        "card": CARD | (card or {}),
        "attributes": ATTRIBUTES if content else None,
    }
    counts = {"arrivals": 4 * len(users), "eligible": 2 * len(users), "evaluated": len(users)}
    facts = data | {
        "format_version": 2,
        "about": _about(protocol),
        "metrics": [_metric(name) for name in metrics],
        "by_variant": {
            label: data
            | {"dataset": variant["dataset"], "is_events": False}
            | {"relevant_rating": None if content else variant["relevant_rating"] or 4}
            | {"counts": counts | COUNTS if protocol == "arrivals" else {}}
            for label, variant in variants.items()
        },
        "files": list(side),
        "name": folder.name,
        "protocol": protocol,
        "dataset": "films",
        "seed": seed,
        "settings": settings,
        "variants": variants,
        "sizes": sizes,
        "methods": [describe(name, content) for name in names],
        "baselines": baselines or names[:1],
        "dataset_settings": {"format": "movielens", "attributes": {"threshold": 0.5}},
        "versions": {"firstrate": "0.1.0", "numpy": np.__version__},
        "fingerprint": "0123456789abcdef",
    }
    write_json(folder / "study.json", facts)
    return folder
