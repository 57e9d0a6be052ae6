"""The table of aggregates that `bayes_prior` starts from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firstrate.datasets.store import Prepared, Ratings
from firstrate.files import atomic
from firstrate.scale import Scale
from firstrate.seeds import name_keys

GROUPS = 10


@dataclass(frozen=True)
class Prior:
    table: NDArray[np.float32]
    counts: NDArray[np.int32]

    def rows(self, items: ArrayLike) -> NDArray[np.float64]:
        return self.table[np.asarray(items, np.intp)].astype(np.float64)


def learn_prior(ratings: Ratings, attributes: NDArray[np.uint8], scale: Scale, seed: int) -> Prior:
    counts = np.bincount(ratings.item, minlength=len(attributes))
    sums = np.bincount(ratings.item, ratings.value, len(attributes))
    means = np.where(counts >= 3, (sums + 5 * scale.typical) / (counts + 5), scale.typical)
    return Prior(means[:, None].astype(np.float32), counts.astype(np.int32))


def _groups(seed: int, users: ArrayLike) -> NDArray[np.uint8]:
    return (name_keys(seed, "prior group", np.asarray(users, object)) % GROUPS).astype(np.uint8)


def write_cross_fitted(prepared: Prepared, attributes_file: Path, seed: int, target: Path) -> None:
    ratings, attributes = prepared.ratings(), prepared.attributes(attributes_file).matrix
    groups = _groups(seed, prepared.users)[ratings.user]
    priors = [
        learn_prior(Ratings(*(c[groups != g] for c in ratings)), attributes, prepared.scale, seed)
        for g in range(GROUPS)
    ]
    with atomic(target) as scratch, scratch.open("wb") as file:
        tables, counts = [p.table for p in priors], [p.counts for p in priors]
        np.savez(file, seed=str(seed), tables=tables, counts=counts)


class CrossFitted:
    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            self._seed = int(str(file["seed"]))
            self._priors = list(map(Prior, file["tables"], file["counts"]))

    def for_user(self, user: str) -> Prior:
        return self._priors[_groups(self._seed, [user])[0]]
