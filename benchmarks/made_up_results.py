"""Result folders with made-up scores."""

import json
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.collaborative.expressions import PAPER_EXPANDERS, parse
from firstrate.config.studies import ContentStudy, GivenNStudy
from firstrate.errors import InputError
from firstrate.files import write_json

AWKWARD = ["mr2>ig2", "mr5&ig100", "a|b", "<script>x</script>", "=1+1", "50% $x_1$", "-minus"]
AWKWARD += ["_Ёж é 東京", "[a]\\{b}~^#"]
RANKING_METRICS = ["p@5", "ap", "ndcg@10", "recall@20", "empty"]
LEVELS = np.arange(1, 11) / 2
CARD = {
    "format": "movielens",
    "source": "made-up <b>films</b>",
    "release": None,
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
    "yardstick": ["constant", "mean", "shrunk", "popular", "knn_cosine"],
    "ours": ["bayes", "bayes_prior", "hybrid", "newcomer"],
}


def describe(name, content):
    try:
        expression = None if content else parse(name, PAPER_EXPANDERS)
    except InputError:
        expression = None
    other = "paper" if expression else "user"
    role = next((role for role, names in ROLES.items() if name in names), other)
    shares = not content or name == "bayes_prior"
    return {"name": name, "role": role, "uses_other_users": shares, "expression": expression}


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
    places = np.indices([len(axis) for axis in axes.values()], np.int16).reshape(len(axes), -1)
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
):
    """`methods` maps a name to its true mean: a number, or a function of (variant, size, metric).

    A score is that mean times a user's own factor, plus noise. A mean of NaN leaves no rows.
    """
    folder.mkdir(parents=True, exist_ok=True)
    content = protocol == "content"
    random = np.random.default_rng(seed)
    names, sizes, sweep = list(methods), list(sizes), sweep or {}
    users = [f"u{n}" for n in range(users)] if isinstance(users, int) else users
    model = ContentStudy if content else GivenNStudy
    settings = model(protocol=protocol, dataset="films", methods=names, sweep=sweep)
    settings = settings.model_dump(mode="json")
    variants = _variants(settings, sweep)
    metrics = ["mae"] if content else RANKING_METRICS
    cells = {"variant": list(variants), "size": sizes, "method": names}
    people = {"fold": list(range(folds)), "user": users}
    truth = [
        methods[method](variant, size, metric) if callable(methods[method]) else methods[method]
        for variant, size, method, metric in product(*cells.values(), metrics)
    ]
    factors = 1 + spread * random.uniform(-1, 1, len(users))
    values = np.tile(np.outer(truth, factors), folds).ravel()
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
    pq.write_table(pa.table(described), folder / "users.parquet")
    facts = {
        "name": folder.name,
        "protocol": protocol,
        "dataset": "films",
        "seed": seed,
        "settings": settings,
        "variants": variants,
        "sizes": sizes,
        "methods": [describe(name, content) for name in names],
        "baselines": baselines or names[:1],
        "users": len(users),
        "left_out": {} if content else dict.fromkeys(sizes, 0),
        "card": CARD | (card or {}),
        "attributes": ATTRIBUTES if content else None,
        "dataset_settings": {"format": "movielens", "attributes": {"threshold": 0.5}},
        "versions": {"firstrate": "0.1.0", "numpy": np.__version__},
        "fingerprint": "0123456789abcdef",
    }
    write_json(folder / "study.json", facts)
    return folder
