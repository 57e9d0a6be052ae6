"""Writing the ratings and users of a prepared folder."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firstrate.datasets.cells import look_up
from firstrate.datasets.collect import Collected
from firstrate.datasets.data import as_written
from firstrate.datasets.duplicates import Merged

_SCHEMA = pa.schema(
    pa.field(name, kind, nullable=False)
    for name, kind in (("user_row", pa.int32()), ("item_row", pa.int32()), ("rating", pa.float32()))
)


def write_ratings(
    ratings: Collected, merged: Merged, keep: NDArray[np.bool_], folder: Path
) -> dict[str, Any]:
    """Write the kept items' ratings and the users who gave one. Returns the card's counts."""
    scale = ratings.scale
    # The means of duplicates are numbered as further levels.
    means, mean_numbers = np.unique(merged.levels, return_inverse=True)
    values = (scale.min + scale.step * np.r_[: scale.levels, means]).round(9).astype(np.float32)
    item_rows = (np.cumsum(keep) - 1).astype(np.int32)
    per_user, per_value = np.zeros(len(ratings.users), np.int64), np.zeros(len(values), np.int64)
    with pq.ParquetWriter(
        folder / "ratings.parquet",
        _SCHEMA,
        compression="none",
        use_dictionary=False,
        write_statistics=False,
        column_encoding=dict.fromkeys(["user_row", "item_row"], "DELTA_BINARY_PACKED"),
    ) as writer:
        for start, chunk in ratings.chunks():
            level, item, keys = ratings.level_of(chunk), ratings.item_of(chunk), chunk
            inside = slice(*np.searchsorted(merged.positions, [start, start + len(chunk)]))
            level[merged.positions[inside] - start] = scale.levels + mean_numbers[inside]
            if not keep.all():
                kept = np.flatnonzero(keep[item])
                level, item, keys = level[kept], item[kept], keys[kept]
            if not len(keys):
                continue
            user_row = _user_rows(ratings, keys, per_user)
            columns = [user_row, look_up(item_rows, item), look_up(values, level)]
            writer.write_table(pa.table(columns, schema=_SCHEMA))
            per_value += np.bincount(level, minlength=len(values))
    users = ratings.users.filter(per_user > 0)
    pq.write_table(pa.table({"user": users}), folder / "users.parquet")
    histogram: Counter[float] = Counter()
    for value, count in zip(
        as_written(values[per_value > 0]), per_value[per_value > 0], strict=True
    ):
        histogram[float(value)] += int(count)
    tail = np.unique(per_user[per_user > 0], return_counts=True)
    return {
        "users": len(users),
        "ratings": int(per_user.sum()),
        "histogram": sorted(histogram.items()),
        "ratings_per_user": np.column_stack(tail).tolist(),
    }


def _user_rows(
    ratings: Collected, keys: NDArray[np.int64], per_user: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Add the keys to `per_user`, and give each one's row among the users who have any."""
    first, last = ratings.user_of(keys[[0, -1]])
    lowest_keys = np.arange(first, last + 1) << (ratings.item_bits + ratings.level_bits)
    counts = np.diff(np.searchsorted(keys, lowest_keys), append=len(keys))
    per_user[first : last + 1] += counts
    # Users come in order, so the rows of all up to here are settled.
    rows = np.count_nonzero(per_user[:first]) + np.cumsum(per_user[first : last + 1] > 0) - 1
    return np.repeat(rows.astype(np.int32), counts)
