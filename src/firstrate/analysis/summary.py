"""`summary.csv`: each method's mean over users, with its 95% interval."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.safe_csv import write_csv

COLUMNS = ["variant", "size", "method", "metric", "mean", "ci_low", "ci_high", "users"]


def write_summary(results: Path) -> None:
    write_csv(results / "summary.csv", COLUMNS, _rows(Scores(results)))


def _rows(scores: Scores) -> Iterator[list[Any]]:
    for variant, metric in product(scores.variants, scores.study.metrics.values()):
        sample = scores.sample(variant, scores.block(variant, metric.name))
        low, high = sample.interval()
        # One user says nothing about the others: the interval is every possible value.
        low = np.where(sample.users > 1, low, metric.low)
        high = np.where(sample.users > 1, high, metric.high)
        columns = (column.ravel().tolist() for column in (sample.mean, low, high, sample.users))
        cells = product(scores.sizes, scores.methods)
        for (size, method), *numbers in zip(cells, *columns, strict=True):
            if numbers[-1]:
                yield [variant, size, method, metric.name, *numbers]
