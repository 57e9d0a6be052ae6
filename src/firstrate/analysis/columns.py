"""Reading result tables into arrays, a batch at a time and without pandas."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firstrate.analysis.statistics import average
from firstrate.arrays import Floats

_TEXT_AXES = ["variant", "metric", "method", "user"]


class Axes(NamedTuple):
    """The values of each key of `scores.parquet`, but for the fold and the repeat."""

    variant: list[str]
    metric: list[str]
    size: list[int]
    method: list[str]
    user: list[str]


def read_columns(path: Path) -> dict[str, list[Any]]:
    return pq.ParquetFile(path).read(use_threads=False).to_pydict()


def read_batches(path: Path, text: list[str], numbers: list[str]) -> Iterable[pa.RecordBatch]:
    file = pq.ParquetFile(path, read_dictionary=text)
    # A row group at a time, since smaller batches would each repeat its whole dictionary.
    for group in range(file.num_row_groups):
        yield from file.read_row_group(group, text + numbers, use_threads=False).to_batches()


def as_array(column: pa.Array) -> NDArray[Any]:
    """A view of a column without nulls. `to_numpy` would import pandas, which doubles a job."""
    return np.from_dlpack(column)


def locator(axis: Iterable[str]) -> Callable[[pa.DictionaryArray], NDArray[np.intp]]:
    """A function from a column to each text's place on the axis, or -1."""
    places = {name: place for place, name in enumerate(axis)}

    def locate(column: pa.DictionaryArray) -> NDArray[np.intp]:
        known = np.array([places.get(name, -1) for name in column.dictionary.to_pylist()], np.intp)
        return known.take(as_array(column.indices))

    return locate


def read_user_means(scores_file: Path, axes: Axes, repeats: int) -> Floats:
    """The scores along `axes` with the folds averaged, and NaN where a user has none.

    With `repeats` above 1, the last axis has all the users once for each repeat.
    """
    *leading, users = (len(axis) for axis in axes)
    shape = [*leading, repeats, users]
    totals = np.zeros(np.prod(shape))
    folds = np.zeros(len(totals), np.uint32)
    size_places = np.full(axes.size[-1] + 1, -1)
    size_places[axes.size] = np.arange(len(axes.size))
    locators = {name: locator(getattr(axes, name)) for name in _TEXT_AXES}
    numbers = ["size", "value", "repeat"] if repeats > 1 else ["size", "value"]
    for batch in read_batches(scores_file, _TEXT_AXES, numbers):
        variant, metric, method, user = (locate(batch[name]) for name, locate in locators.items())
        size = size_places.take(as_array(batch["size"]))
        repeat = as_array(batch["repeat"]) if repeats > 1 else np.zeros_like(user)
        # This refuses a row that is not on the axes, rather than mislabel it.
        cells = np.ravel_multi_index([variant, metric, size, method, repeat, user], shape)
        np.add.at(totals, cells, as_array(batch["value"]))
        np.add.at(folds, cells, np.uint32(1))
    with np.errstate(invalid="ignore"):
        totals /= folds
    means = totals.reshape(shape)
    if repeats > 1:
        # A user who could not be scored in some repeat must not count for less.
        means = np.where(np.isnan(means), average(means, axis=-2)[..., None, :], means)
    return means.reshape([*leading, repeats * users])
