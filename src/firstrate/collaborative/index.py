"""Writing one fold's training ratings as the index that every shard maps."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.collaborative.knn.item_similarity import store_dearest_rows
from firstrate.collaborative.knn.postings import postings_of
from firstrate.collaborative.training import Training, batches, save_arrays
from firstrate.datasets.data import Ratings
from firstrate.datasets.store import Prepared
from firstrate.errors import InputError
from firstrate.files import atomic
from firstrate.seeds import name_keys, pair_keys


def build_index(
    prepared: Prepared,
    split: pd.DataFrame,
    fold: int,
    training_share: float,
    relevant_rating: float | None,
    seed: int,
    folder: Path,
) -> None:
    """Write what `Training.open(folder)` reads, and `training.parquet` for people."""
    evaluated = split.loc[split["fold"] == fold, "user"].unique()
    others = ~pd.Index(prepared.users).isin(evaluated)
    if not others.any():
        raise InputError(
            f"all {len(others)} users are evaluated at once, which leaves no ratings to train on. "
            "Lower `users`, or use `users: all` with `folds: 2` or more."
        )
    training = Training.from_prepared(
        prepared, relevant_rating, seed, _draw_ratings(prepared, others, training_share, seed)
    )
    with atomic(folder) as scratch:
        scratch.mkdir()
        training.save(scratch)
        _write_table(training, scratch / "training.parquet")
        save_arrays(scratch, postings_of(training))
        store_dearest_rows(training, scratch)


def _draw_ratings(prepared: Prepared, users: np.ndarray, share: float, seed: int) -> Ratings:
    """The ratings of `users` whose hash falls below `share`, so a larger share only adds some."""
    ratings = prepared.ratings()
    user_keys = name_keys(seed, "training user", prepared.users)
    item_keys = name_keys(seed, "training item", prepared.items)
    kept = 0
    for part in batches(len(ratings.user)):
        user, item = ratings.user[part], ratings.item[part]
        draws = pair_keys(user_keys[user], item_keys[item]) >> np.uint64(11)
        chosen = np.flatnonzero(users[user] & (draws < share * 2.0**53))
        for column in ratings:  # In place, because a copy would double the memory.
            column[kept : kept + len(chosen)] = column[part][chosen]
        kept += len(chosen)
    if not kept:
        raise InputError(
            f"a `training_share` of {share:g} leaves no ratings to train on. "
            "Raise it, or lower `users`."
        )
    return Ratings(ratings.user[:kept], ratings.item[:kept], ratings.value[:kept])


def _write_table(training: Training, path: Path) -> None:
    rows = training.rows
    users, items = pa.array(training.users, pa.string()), pa.array(training.items, pa.string())
    schema = pa.schema({"user": pa.string(), "item": pa.string(), "rating": pa.float64()})
    with pq.ParquetWriter(path, schema, write_statistics=False) as writer:
        for part in batches(len(rows.items)):
            in_part = np.diff(rows.start.clip(part.start, part.stop))
            raters = users.take(np.repeat(np.arange(len(users)), in_part))
            columns = [raters, items.take(rows.items[part]), rows.levels[rows.codes[part]]]
            writer.write_table(pa.table(columns, schema=schema))
