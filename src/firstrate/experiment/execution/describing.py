"""What the report needs to know of a study besides its scores: its users and its provenance."""

import platform
from collections import defaultdict
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.core.context import CONTEXT_PREFIX
from firstrate.core.training import relevance_threshold
from firstrate.files import write_json, write_parquet
from firstrate.safe_csv import write_csv
from firstrate.scale import Scale

FORMAT_VERSION = 2
PACKAGES = (
    "firstrate snakemake numpy scipy pandas pyarrow scikit-learn pyscipopt numba statsmodels "
    "irspack"
)
# A finer scale is described in this many bands, not a column a level.
MOST_LEVELS = 101


class Sources(NamedTuple):
    """What one variant was evaluated on."""

    card: dict[str, Any]
    attributes: dict[str, Any]
    split: pd.DataFrame
    notes: list[dict[str, Any]]
    """The `attrs` of the steps that reordered the split."""


def describe_users(split: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    rated = split.drop_duplicates(["user", "item"]) if "role" in split else split
    by_user = rated.groupby("user")
    users = by_user["rating"].agg(ratings="size", mean="mean", std="std")
    users["attributes"] = pd.Series(dtype="Int64")
    # A content study has every user in every fold, with attributes of their own.
    own = "attributes" if "attributes" in rated else "fold"
    for name in (own, *(name for name in rated if name.startswith(CONTEXT_PREFIX))):
        users[name] = by_user[name].first()
    if scale.levels > MOST_LEVELS:
        scale = scale._replace(step=scale.span / (MOST_LEVELS - 1))
    counts = np.zeros((len(users), scale.levels), np.int64)
    np.add.at(counts, (by_user.ngroup().to_numpy(), scale.level(rated["rating"])), 1)
    levels = scale.snap(np.linspace(scale.min, scale.max, scale.levels))
    histogram = pd.DataFrame(counts, users.index, [f"count_{level:g}" for level in levels])
    return users.join(histogram).reset_index()


def _describe_lists(results: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Facts of the lists of each variant and size, and each method's `never_updated`."""
    columns = ["variant", "size", "method", "user", "shown", "never_updated"]
    cells = pq.read_table(results / "fits.parquet", columns=columns, read_dictionary=["method"])
    first = cells.filter(pc.equal(cells["method"], cells["method"][0].as_py()))
    first = first.append_column("none", pc.equal(first["shown"], 0))
    sizes = first.group_by(["variant", "size"], use_threads=False).aggregate(
        [("user", "count_distinct"), ("shown", "mean"), ("none", "mean")]
    )
    sizes = sizes.to_pandas().rename(
        columns={"user_count_distinct": "users", "shown_mean": "shown"}
    )
    # As everywhere, a user's sizes are averaged first.
    stale = cells.filter(cells["never_updated"].is_valid()).to_pandas()
    by_user = stale.groupby(["variant", "method", "user"], observed=True)["never_updated"].mean()
    return sizes.set_index(["variant", "size"]), by_user.groupby(level=[0, 1], observed=True).mean()


def _of_variant(values: dict[tuple[str, Any], float], label: str) -> dict[Any, float]:
    return {key: value for (variant, key), value in values.items() if variant == label}


def write_description(study: dict[str, Any], variants: Iterable[Sources], results: Path) -> None:
    """`variants` follow the order of the study's. The scores are in `results` already."""
    by_size, stale = _describe_lists(results)
    scored, shown = by_size["users"].to_dict(), by_size["shown"].dropna().to_dict()
    none_shown = by_size["none_mean"].dropna().to_dict()
    by_dataset = "dataset" in study["settings"]["sweep"]
    people: dict[str, pd.DataFrame] = {}
    tables: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    by_variant = {}
    for (label, settings), found in zip(study["variants"], variants, strict=True):
        dataset, scale = settings["dataset"], Scale(**found.card["scale"])
        if dataset not in people:
            named = {"dataset": dataset} if by_dataset else {}
            people[dataset] = describe_users(found.split, scale).assign(**named)
            for name, rows in found.split.attrs.get("tables", {}).items():
                tables[name] += [named | row for row in rows]
        for name, rows in (
            table for note in found.notes for table in note.get("tables", {}).items()
        ):
            tables[name] += [{"variant": label} | row for row in rows]
        users, is_ranked = len(people[dataset]), "relevant_rating" in settings
        by_variant[label] = {
            "dataset": dataset,
            "card": found.card,
            "attributes": found.attributes,
            "users": users,
            "left_out": {size: users - scored.get((label, size), 0) for size in study["sizes"]},
            "shown": _of_variant(shown, label),
            "none_shown": _of_variant(none_shown, label),
            "never_updated": _of_variant(stale.to_dict(), label),
            "relevant_rating": relevance_threshold(scale, settings["relevant_rating"])
            if is_ranked
            else None,
            "is_events": found.card["format"] == "events",
            "counts": found.split.attrs.get("counts", {}),
        }
    write_parquet(results / "users.parquet", pd.concat(people.values(), ignore_index=True))
    for name, rows in tables.items():
        write_csv(results / f"{name}.csv", list(rows[0]), (row.values() for row in rows))
    first = next(iter(by_variant.values()))
    versions = {package: metadata.version(package) for package in PACKAGES.split()}
    span = max(Scale(**variant["card"]["scale"]).span for variant in by_variant.values())
    facts = {key: first[key] for key in ("dataset", "users", "left_out", "card", "attributes")} | {
        "format_version": FORMAT_VERSION,
        "variants": dict(study["variants"]),
        "by_variant": by_variant,
        "metrics": [
            metric | {"high": span} if metric["high"] == "span" else metric
            for metric in study["metrics"]
        ],
        "files": [
            f"{name}.csv"
            for name in (*tables, "tuning", "samples")
            if (results / f"{name}.csv").exists()
        ],
        "versions": {"python": platform.python_version()} | versions,
    }
    write_json(results / "study.json", study | facts)
