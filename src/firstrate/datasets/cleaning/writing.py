"""Writing the ratings, revisions and users of a prepared folder, and counting them for its card."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.config.datasets import Dataset
from firstrate.datasets.cleaning.collect import Collected
from firstrate.datasets.cleaning.repeats import merge_by_users
from firstrate.datasets.data import NO_REVISIONS, Revisions, as_written
from firstrate.datasets.store import Prepared
from firstrate.errors import InputError
from firstrate.scale import Scale

MAX_UNDATED_SHARE = 0.01
MAX_BARS = 41


def write_ratings(read: Collected, dataset: Dataset, folder: Path) -> tuple[Counter[str], str]:
    """Returns how many rows were merged for each reason, and why there are no times, if so."""
    problem = _times_problem(read)
    columns = {"user_row": pa.int32(), "item_row": pa.int32(), "rating": pa.float32()}
    if read.times is not None and not problem:
        columns["time"] = pa.float64()
    schema = pa.schema(pa.field(name, kind, nullable=False) for name, kind in columns.items())
    changes, revisions, done = Counter[str](), [NO_REVISIONS], 0
    with pq.ParquetWriter(
        folder / "ratings.parquet",
        schema,
        compression="none",
        use_dictionary=False,
        write_statistics=False,
        column_encoding=dict.fromkeys(["user_row", "item_row"], "DELTA_BINARY_PACKED"),
    ) as writer:
        for merged in merge_by_users(read.rows, read.times, dataset.format == "events"):
            if merged.undecided:
                raise InputError(f"{problem} Times decide between two ratings of one item here.")
            arrays = [*merged.ratings, merged.times]
            writer.write_table(pa.table(arrays[: len(columns)], schema=schema))
            if "time" in columns:
                entry, value, until = merged.revisions
                revisions.append(Revisions(entry + done, value, until))
            changes.update(merged.changes)
            done += len(merged.times)
    joined = Revisions(*map(np.concatenate, zip(*revisions, strict=True)))
    pq.write_table(pa.table(joined._asdict()), folder / "revisions.parquet")
    pq.write_table(pa.table({"user": read.users}), folder / "users.parquet")
    return changes, problem


def _times_problem(read: Collected) -> str:
    if read.times is None or read.times_problem:
        return read.times_problem
    undated = np.count_nonzero(np.isnan(read.times)) - read.strays.rows
    if undated <= MAX_UNDATED_SHARE * len(read.times):
        return ""
    return (
        f"{read.first_undated}: the row has no time. That holds for {undated:,} of "
        f"{len(read.times):,} rows, and the limit is {MAX_UNDATED_SHARE:.0%}. Fill them in, or "
        "remove those rows."
    )


def count_ratings(folder: Path, least: int, scale: Scale) -> dict[str, Any]:
    """What `min_item_ratings` leaves, and under `whole` what there is before it."""
    user, item, value = Prepared(folder).ratings()
    per_item = np.bincount(item)
    whole = {"users": int(user[-1]) + 1, "items": int((per_item > 0).sum()), "ratings": len(user)}
    if not (kept := per_item >= least).any():
        raise InputError(
            f"No rating is left, as no item has {least} ratings (`min_item_ratings`). Relax that "
            "setting."
        )
    if least > 1:
        rows = kept[item]
        user, value = user[rows], value[rows]
    per_user = np.bincount(user)
    values, counts = np.unique(value, return_counts=True)
    levels = as_written(values)
    if is_binned := len(levels) > MAX_BARS or scale.levels > MAX_BARS:
        counts, edges = np.histogram(
            levels, 20, (scale.min - 1e-9, scale.max + 1e-9), weights=counts
        )
        levels = as_written((edges[1:] + edges[:-1]) / 2)
    return {
        "users": int((per_user > 0).sum()),
        "items": int(kept.sum()),
        "ratings": len(user),
        "whole": whole,
        "histogram": list(zip(levels.tolist(), counts.tolist(), strict=True)),
        "bin_width": scale.span / 20 if is_binned else None,
        "ratings_per_user": np.column_stack(
            np.unique(per_user[per_user > 0], return_counts=True)
        ).tolist(),
    }
