"""`summary.csv`: each method's mean over users, with its 95% interval."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.sheets import write_csv
from firstrate.analysis.statistics import Sample

COLUMNS = ["variant", "size", "method", "metric", "mean", "ci_low", "ci_high", "users"]


def write_summary(results: Path) -> None:
    write_csv(results / "summary.csv", COLUMNS, _rows(Scores(results)))


def _rows(scores: Scores) -> Iterator[list[Any]]:
    for variant, metric in product(scores.variants, scores.metrics):
        sample = Sample.of(scores.block(variant, metric))
        low, high = sample.interval()
        # One user says nothing about the others: the interval is the metric's whole range.
        low = np.nan_to_num(low, nan=0)
        high = np.nan_to_num(high, nan=scores.study.largest_score(metric))
        columns = (column.ravel().tolist() for column in (sample.mean, low, high, sample.users))
        cells = product(scores.sizes, scores.methods)
        for (size, method), *numbers in zip(cells, *columns, strict=True):
            if numbers[-1]:
                yield [variant, size, method, metric, *numbers]
