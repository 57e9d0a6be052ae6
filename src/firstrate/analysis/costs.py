"""What each method's fits cost, from `fits.parquet`."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.analysis.columns import as_array, locator, read_batches
from firstrate.analysis.study import Study
from firstrate.arrays import Floats

STATUSES = ["optimal", "work_limit", "time_limit"]


class Cost(NamedTuple):
    seconds: Floats
    """The time of each fit."""
    solves: list[int]
    """How many solves ended with each of `STATUSES`."""


def read_costs(study: Study) -> dict[tuple[str, str], Cost]:
    """The cost of each (variant, method) that has fits."""
    keys = list(product(study.variants, study.methods))

    def key_places(batch: pa.RecordBatch) -> NDArray[np.intp]:
        variants = locator(study.variants)(batch["variant"])
        return variants * len(study.methods) + locator(study.methods)(batch["method"])

    times: defaultdict[int, list[Floats]] = defaultdict(list)
    solves = np.zeros((len(keys), len(STATUSES)), int)
    path = study.results / "fits.parquet"
    for batch in read_batches(path, ["variant", "method", "status"], ["seconds"]):
        places = key_places(batch)
        order = np.argsort(places, kind="stable")
        found, starts = np.unique(places[order], return_index=True)
        groups = np.split(as_array(batch["seconds"])[order], starts[1:])
        for place, seconds in zip(found.tolist(), groups, strict=True):
            times[place].append(seconds)
        if batch["status"].null_count < len(batch):
            solved = batch.filter(batch["status"].is_valid())
            np.add.at(solves, (key_places(solved), locator(STATUSES)(solved["status"])), 1)
    return {
        keys[place]: Cost(np.concatenate(parts), solves[place].tolist())
        for place, parts in times.items()
    }
