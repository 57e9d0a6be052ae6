"""`summary.csv`: each method's mean over users, with its 95% interval, from the scores alone."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.analysis.columns import find_axes, read_user_means
from firstrate.analysis.statistics import Sample
from firstrate.safe_csv import write_csv

COLUMNS = ["variant", "size", "method", "metric", "mean", "ci_low", "ci_high", "users"]


def write_summary(results: Path) -> None:
    write_csv(results / "summary.csv", COLUMNS, _rows(results / "scores.parquet"))


def _rows(scores_file: Path) -> Iterator[list[Any]]:
    axes = find_axes(scores_file)
    values = read_user_means(scores_file, axes)
    for (v, variant), (m, metric) in product(enumerate(axes.variant), enumerate(axes.metric)):
        sample = Sample.of(values[v, m])
        low, high = sample.interval()
        # One user says nothing about the others: the interval is every possible value.
        low = np.where(sample.users > 1, low, 0.0)
        high = np.where(sample.users > 1, high, np.inf if metric == "mae" else 1.0)
        columns = (column.ravel().tolist() for column in (sample.mean, low, high, sample.users))
        cells = product(axes.size, axes.method)
        for (size, method), *numbers in zip(cells, *columns, strict=True):
            if numbers[-1]:
                yield [variant, size, method, metric, *numbers]
