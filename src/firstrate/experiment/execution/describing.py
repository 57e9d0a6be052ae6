"""What the report needs to know of a study besides its scores: its users and its provenance."""

import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from firstrate.datasets.store import Prepared
from firstrate.files import read_json, write_json, write_parquet

FORMAT_VERSION = 1
PACKAGES = "firstrate snakemake numpy scipy pandas pyarrow scikit-learn pyscipopt numba statsmodels"
# A finer scale is described in this many bands, not a column a level.
MOST_LEVELS = 101


def describe_users(
    split: pd.DataFrame, prepared: Prepared, attributes_file: Path | None
) -> pd.DataFrame:
    rated = split.drop_duplicates(["user", "item"])
    by_user = rated.groupby("user")
    users = by_user["rating"].agg(ratings="size", mean="mean", std="std")
    users["attributes"] = pd.Series(dtype="Int64")
    if attributes_file:
        matrix, catalogue = prepared.attributes(attributes_file).matrix, pd.Index(prepared.items)
        users["attributes"] = by_user["item"].apply(
            lambda items: matrix[catalogue.get_indexer(items)].any(axis=0).sum()
        )
    scale = prepared.scale
    if scale.levels > MOST_LEVELS:
        scale = scale._replace(step=scale.span / (MOST_LEVELS - 1))
    counts = np.zeros((len(users), scale.levels), np.int64)
    np.add.at(counts, (by_user.ngroup().to_numpy(), scale.level(rated["rating"])), 1)
    levels = scale.snap(np.linspace(scale.min, scale.max, scale.levels))
    histogram = pd.DataFrame(counts, users.index, [f"count_{level:g}" for level in levels])
    return users.join(histogram).reset_index()


def write_description(
    study: dict[str, Any],
    prepared: Prepared,
    attributes_file: Path,
    split_file: Path,
    results: Path,
) -> None:
    content = study["protocol"] == "content"
    users = describe_users(
        pd.read_parquet(split_file), prepared, attributes_file if content else None
    )
    write_parquet(results / "users.parquet", users)
    cells = pq.read_table(results / "fits.parquet", columns=["user", "size"])
    counted = cells.group_by("size").aggregate([("user", "count_distinct")]).to_pydict()
    scored = dict(zip(counted["size"], counted["user_count_distinct"], strict=True))
    versions = {package: metadata.version(package) for package in PACKAGES.split()}
    facts = {
        "format_version": FORMAT_VERSION,
        "variants": dict(study["variants"]),
        "users": len(users),
        "left_out": {size: len(users) - scored.get(size, 0) for size in study["sizes"]},
        "card": prepared.card,
        "attributes": read_json(attributes_file.with_suffix(".json")),
        "versions": {"python": platform.python_version()} | versions,
    }
    write_json(results / "study.json", study | facts)
