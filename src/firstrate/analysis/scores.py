"""A study's scores as one array, with the folds averaged: the unit is the user."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firstrate.analysis.statistics import Floats, average
from firstrate.analysis.study import METRIC_TITLES, Study, direction

_BATCH_ROWS = 1 << 20


def read_columns(path: Path) -> dict[str, list[Any]]:
    return pq.ParquetFile(path).read().to_pydict()


def read_batches(path: Path, text: list[str], numbers: list[str]) -> Iterable[pa.RecordBatch]:
    file = pq.ParquetFile(path, read_dictionary=text)
    return file.iter_batches(_BATCH_ROWS, columns=text + numbers, use_threads=False)


def as_array(column: pa.Array) -> NDArray[Any]:
    """A view of a column without nulls. `to_numpy` would import pandas, which doubles a job."""
    return np.from_dlpack(column)


def positions(column: pa.DictionaryArray, axis: Sequence[str]) -> NDArray[np.intp]:
    """Each text's place on the axis, or -1."""
    places = {name: place for place, name in enumerate(axis)}
    known = np.array([places.get(name, -1) for name in column.dictionary.to_pylist()], np.intp)
    return known[as_array(column.indices)]


class Scores:
    """`values[variant, metric, size, method, user]` is NaN where a user has no score."""

    def __init__(self, results: Path) -> None:
        self.study = Study(results)
        self.variants = list(self.study.variants)
        self.methods = self.study.methods
        self.users: list[str] = sorted(read_columns(results / "users.parquet")["user"])
        self.sizes: list[int] = sorted(self.study.facts["sizes"])
        self.metrics = ["mae"] if self.study.is_content else list(METRIC_TITLES)[1:]
        self.values = self._read(results / "scores.parquet")

    def _read(self, path: Path) -> Floats:
        axes = {"variant": self.variants, "metric": self.metrics, "method": self.methods}
        axes["user"] = self.users
        shape = tuple(map(len, (self.variants, self.metrics, self.sizes, self.methods, self.users)))
        totals = np.zeros(np.prod(shape))
        folds = np.zeros(len(totals), np.uint16)
        size_places = np.full(self.sizes[-1] + 1, -1)
        size_places[self.sizes] = np.arange(len(self.sizes))
        for batch in read_batches(path, list(axes), ["size", "value"]):
            place = [positions(batch[name], axis) for name, axis in axes.items()]
            place.insert(2, size_places[as_array(batch["size"])])
            # This refuses a row that study.json does not know, rather than mislabel it.
            cells = np.ravel_multi_index(place, shape)
            np.add.at(totals, cells, as_array(batch["value"]).astype(float, copy=False))
            np.add.at(folds, cells, np.uint16(1))
        with np.errstate(invalid="ignore"):
            totals /= folds
        return totals.reshape(shape)

    def block(self, variant: str, metric: str | None = None) -> Floats:
        """Sizes x methods x users, for the study's main metric unless another is named."""
        metric = metric or self.study.metric
        return self.values[self.variants.index(variant), self.metrics.index(metric)]

    def pooled(
        self, variant: str, method: str, sizes: Iterable[int], metric: str | None = None
    ) -> Floats:
        """Each user's score, averaged over some sizes."""
        rows = np.searchsorted(self.sizes, list(sizes))
        return average(self.block(variant, metric)[rows, self.methods.index(method)], axis=0)

    def scored_sizes(self, variant: str) -> list[int]:
        """The sizes at which any user was scored."""
        scored = ~np.isnan(self.block(variant)).all(axis=(1, 2))
        return [size for size, has in zip(self.sizes, scored, strict=True) if has]

    def ranking(
        self, variant: str, metric: str | None = None, size: int | None = None
    ) -> list[str]:
        """The methods from best to worst, at one size or on average over all."""
        means = average(self.block(variant, metric))
        means = average(means, axis=0) if size is None else means[self.sizes.index(size)]
        merit = direction(metric or self.study.metric) * means.round(12)
        return [self.methods[place] for place in np.argsort(-merit, kind="stable")]
