"""One fold's training data on disk, as arrays that every shard maps."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.collaborative.training import Rows, Training, batches
from firstrate.datasets.data import Revisions
from firstrate.files import atomic, read_json, write_json
from firstrate.scale import Scale

_PLAIN: tuple[str, ...] = (
    "scale",
    "relevant",
    "seed",
    "attribute_names",
    "is_events",
    "now",
    "min_item_ratings",
)
_PLAIN += ("min_raters", "fold")
_TEXTS = ("users", "items", "titles")
_ARRAYS = ("attributes", "listed", "times")
_GROUPS: dict[str, Any] = {"rows": Rows, "revisions": Revisions}


def write_index(training: Training, folder: Path) -> None:
    """Write what `read_index` reads, and `training.parquet` for people."""
    arrays = {name: getattr(training, name) for name in _ARRAYS}
    for group in _GROUPS:
        arrays |= {f"{group}.{k}": it for k, it in getattr(training, group)._asdict().items()}
    with atomic(folder) as scratch:
        scratch.mkdir()
        for name, array in arrays.items():
            if array is not None:
                np.save(scratch / f"{name}.npy", array)
        about = {name: getattr(training, name) for name in _PLAIN}
        about |= {name: getattr(training, name).tolist() for name in _TEXTS}
        write_json(scratch / "training.json", about)
        _write_table(training, scratch / "training.parquet")


def read_index(folder: Path) -> Training:
    def mapped(name: str) -> Any:
        # Copy-on-write, because numba would compile everything again for read-only arrays.
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))

    about = read_json(folder / "training.json")
    about["scale"] = Scale(*about["scale"])
    about |= {name: np.array(about[name], object) for name in _TEXTS}
    about |= {name: mapped(name) for name in _ARRAYS if name != "times" or about["now"] is not None}
    for group, kind in _GROUPS.items():
        about[group] = kind(*(mapped(f"{group}.{name}") for name in kind._fields))
    return Training(**about, folder=folder)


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
