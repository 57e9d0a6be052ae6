"""The training ratings, as every collaborative method sees them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.datasets.data import Ratings, Texts, as_written
from firstrate.datasets.store import Prepared
from firstrate.errors import InputError
from firstrate.files import read_json, write_json
from firstrate.scale import Scale
from firstrate.seeds import Keys, name_keys

BATCH = 1 << 20


class Rows(NamedTuple):
    """Each user's ratings, sorted by item. User `u` holds `start[u]:start[u + 1]`."""

    start: NDArray[np.int64]
    items: NDArray[np.uint32]
    codes: NDArray[np.unsignedinteger]
    levels: NDArray[np.float64]
    """The distinct ratings. A code is a position here, which one byte usually holds."""


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    rows: Rows
    users: Texts
    items: Texts
    scale: Scale
    relevant: float
    """The rating from which an item counts as liked."""
    seed: int
    folder: Path | None = None
    """The index that the arrays are mapped from, if any."""

    @cached_property
    def matrix(self) -> csr_array:
        """Users x items, in float64. A stored 0 is a rating of 0.

        It is read-only, because methods share it. To change it, take a `.copy()`.
        """
        start, items, codes, levels = self.rows
        # SciPy would copy the items to int64 to match the offsets.
        offsets = start.astype(np.int32 if start[-1] < 2**31 else np.int64)
        shape = len(self.users), len(self.items)
        matrix = csr_array((levels[codes], items.view(np.int32), offsets), shape)
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
        return matrix

    @cached_property
    def item_counts(self) -> NDArray[np.int64]:
        """How many ratings each item has."""
        return _count(self.rows.items, len(self.items))

    @cached_property
    def item_keys(self) -> Keys:
        return name_keys(self.seed, "item ties", self.items)

    @classmethod
    def from_matrix(
        cls,
        matrix: csr_array,
        users: Texts,
        items: Texts,
        scale: Scale,
        relevant: float,
        seed: int,
    ) -> "Training":
        matrix = csr_array(matrix).sorted_indices()
        start, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
        rows = Rows(start, columns, *_encode(matrix.data))
        return cls(rows, users, items, Scale(*scale), relevant, seed)

    @classmethod
    def from_prepared(
        cls,
        prepared: Prepared,
        relevant_rating: float | None,
        seed: int,
        ratings: Ratings | None = None,
    ) -> "Training":
        """All of a data set's ratings, or only `ratings`. Users who have none get no row."""
        relevant = relevance_threshold(prepared.scale, relevant_rating)
        user, item, value = ratings or prepared.ratings()
        counts = _count(user, len(prepared.users))
        start = np.concatenate([[0], np.cumsum(counts[counts > 0])])
        rows = Rows(start, item.view(np.uint32), *_encode(value))
        return cls(rows, prepared.users[counts > 0], prepared.items, prepared.scale, relevant, seed)

    @classmethod
    def open(cls, folder: Path) -> "Training":
        """Map the index in `folder`. The result pickles as that path."""
        folder = Path(folder)
        about = read_json(folder / "training.json")
        users, items = (
            pq.ParquetFile(folder / f"{name}s.parquet").read()[name].to_numpy()
            for name in ("user", "item")
        )
        rows = Rows(*map_arrays(folder, Rows))
        scale = Scale(*about["scale"])
        return cls(rows, users, items, scale, about["relevant"], about["seed"], folder)

    def save(self, folder: Path) -> None:
        save_arrays(folder, self.rows)
        for name, ids in (("user", self.users), ("item", self.items)):
            pq.write_table(
                pa.table({name: pa.array(ids, pa.string())}), folder / f"{name}s.parquet"
            )
        about = {"scale": self.scale, "relevant": self.relevant, "seed": self.seed}
        write_json(folder / "training.json", about)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.folder is not None:
            return Training.open, (str(self.folder),)
        return Training, (self.rows, self.users, self.items, self.scale, self.relevant, self.seed)


def relevance_threshold(scale: Scale, chosen: float | None) -> float:
    """The rating from which an item is relevant: four stars of five, unless one is chosen.

    >>> relevance_threshold(Scale(0, 10, 1), None)
    8.0
    """
    if chosen is None:
        usual = round(0.8 * scale.max, 9)
        # On a scale such as -4..0 or 9..10, that share of the maximum separates nothing.
        return usual if scale.min < usual < scale.max else round(scale.min + 0.8 * scale.span, 9)
    if chosen > scale.max:
        raise InputError(
            f"relevant_rating is {chosen:g}, but no rating is above {scale.max:g}. Lower it."
        )
    return chosen


def batches(count: int) -> Iterator[slice]:
    """Slices that keep the temporary arrays of a pass over all ratings small."""
    return (slice(start, min(start + BATCH, count)) for start in range(0, count, BATCH))


def save_arrays(folder: Path, arrays: Any) -> None:
    """Write a named tuple of arrays, one file each."""
    for name, array in arrays._asdict().items():
        np.save(folder / f"{type(arrays).__name__.lower()}.{name}.npy", array)


def map_arrays(folder: Path, kind: Any) -> list[NDArray[Any]]:
    # Copy-on-write, because numba would compile everything again for read-only arrays.
    paths = (folder / f"{kind.__name__.lower()}.{name}.npy" for name in kind._fields)
    return [np.asarray(np.load(path, mmap_mode="c")) for path in paths]


def _count(rows: NDArray[np.integer], length: int) -> NDArray[np.int64]:
    counts = np.zeros(length, np.int64)
    for part in batches(len(rows)):
        counts += np.bincount(rows[part], minlength=length)
    return counts


def _encode(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.float64]]:
    distinct = np.unique(
        np.concatenate([values[:0], *(np.unique(values[part]) for part in batches(len(values)))])
    )
    codes = np.empty(len(values), np.uint8 if len(distinct) <= 256 else np.uint32)
    for part in batches(len(values)):
        codes[part] = np.searchsorted(distinct, values[part])
    levels = as_written(distinct) if values.dtype == np.float32 else distinct.astype(np.float64)
    return codes, levels
