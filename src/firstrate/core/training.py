"""A data set as a method learns from it, with the settings of its study."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import (
    Columns,
    Floats,
    Integers,
    Mask,
    Texts,
    Times,
    batches,
    occurrences,
    read_only,
)
from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data
from firstrate.core.log import Log, Rows, encode
from firstrate.core.privacy import MIN_RATERS
from firstrate.core.storage import read_data, write_data
from firstrate.errors import InputError
from firstrate.files import atomic, read_json, write_json
from firstrate.scale import Scale
from firstrate.seeds import Keys, derive_seed, name_keys

_SETTINGS = ("relevant", "seed", "now", "min_raters", "fold")


class Rehearsal(NamedTuple):
    """How a study's protocol is played inside its training data. See `ranking.rehearsals`."""

    play: Callable[..., Any]
    sizes: list[int]
    in_time: bool = False
    """Whether it replays the past, so that what was liked lately may count for more."""


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """What a method's `fit` is given: the part of a data set that it may learn from.

    `matrix` has one value for each user and item, and `events` every rating or event with its
    time. `user_table` and `item_table` have a row for each row and column of the matrix.

    >>> import firstrate
    >>> rows = pd.DataFrame({"user": ["ann", "ann", "bob"], "item": [1, 2, 1], "rating": [5, 3, 4]})
    >>> data = firstrate.load(format="table", ratings=rows, scale=(1, 5, 1))
    >>> training = Training.of(data, relevant_rating=4, seed=0)
    >>> training.matrix.toarray().tolist(), training.liked.tolist()
    ([[5.0, 3.0], [4.0, 0.0]], [True, False, True])
    """

    data: Data
    relevant: float
    """The rating from which an item counts as liked."""
    seed: int
    now: float | None = None
    """The moment of fitting, which no time exceeds."""
    min_raters: int = MIN_RATERS
    """An item that fewer users have met is rare. The HOPE paper's study has no such rule."""
    fold: int = 0
    """Which of a study's folds or periods this is the training data of."""
    rehearsal: Rehearsal | None = None
    folder: Path | None = None
    """The folder that the data is mapped from, if any."""

    @classmethod
    def of(cls, data: Data, relevant_rating: float | None, seed: int) -> "Training":
        """All of a data set. Without a `relevant_rating`, likes start at four stars of five."""
        now = None if data.log.times is None else float(np.nanmax(data.log.times))
        # The cards tell of all the rows, also of those that a later subset must not know.
        data = replace(data, card={}, attribute_card={})
        return cls(data, relevance_threshold(data.scale, relevant_rating), seed, now)

    @classmethod
    def from_matrix(
        cls, matrix: csr_array, users: Texts, items: Texts, scale: Scale, relevant: float, seed: int
    ) -> "Training":
        """Ratings alone, without times or attributes."""
        matrix = csr_array(matrix).sorted_indices()
        start, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
        log = Log(Rows(start, columns, *encode(matrix.data)), None)
        user_table = pa.table({"user": pa.array(users, pa.string())})
        return cls(Data(user_table, Catalogue.of(items, items, Scale(*scale)), log), relevant, seed)

    @property
    def users(self) -> Texts:
        return self.data.users

    @property
    def items(self) -> Texts:
        return self.data.items

    @property
    def titles(self) -> Texts:
        return self.data.titles

    @property
    def scale(self) -> Scale:
        return self.data.scale

    @property
    def is_events(self) -> bool:
        return self.data.is_events

    @property
    def attributes(self) -> NDArray[np.uint8]:
        """Items x attributes, of 0 and 1."""
        return read_only(self.data.catalogue.attributes)

    @property
    def attribute_names(self) -> list[str]:
        return list(self.data.catalogue.attribute_names)

    @property
    def events(self) -> pd.DataFrame:
        """Every rating or event, repeated ones too, as `user`, `item`, `rating` and `time`."""
        return self.data.events

    @property
    def user_table(self) -> pd.DataFrame:
        return self.data.user_table.to_pandas()

    @property
    def item_table(self) -> pd.DataFrame:
        """`item`, `title`, and the items file's other columns as text, lists or vectors."""
        return self.data.catalogue.table.to_pandas()

    @property
    def rows(self) -> Rows:
        """The matrix in the compact form that built-in methods read."""
        return self.data.pairs.rows

    @cached_property
    def times(self) -> Times | None:
        """When each entry of `matrix.data` was first given. An unknown time is the earliest."""
        times = self.data.times
        if times is None:
            return None
        is_unknown = np.isnan(times)
        return read_only(
            np.where(is_unknown, np.nanmin(times), times) if is_unknown.any() else times
        )

    @cached_property
    def matrix(self) -> csr_array:
        """Users x items, in float64. A stored 0 is a rating of 0.

        It is read-only, because methods share it. To change it, take a `.copy()`.
        """
        matrix = self.matrix_of(self.rows.levels)
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
        return matrix

    def matrix_of(self, values: NDArray[Any]) -> csr_array:
        """Users x items, with one of `values` in the place of each distinct rating."""
        start, items, codes, _ = self.rows
        # SciPy would copy the items to int64 to match the offsets.
        offsets = start.astype(np.int32 if start[-1] < 2**31 else np.int64)
        shape = len(start) - 1, len(self.items)
        return csr_array((values[codes], items.view(np.int32), offsets), shape)

    @cached_property
    def liked(self) -> Mask:
        """Whether each entry of `matrix.data` is a like."""
        return (self.rows.levels >= self.relevant)[self.rows.codes]

    @cached_property
    def item_counts(self) -> Integers:
        """How many users have met each item."""
        return occurrences(self.rows.items, len(self.items))

    def item_sums(self, weights: NDArray[Any]) -> Floats:
        """For each item, the sum of `weights`, which has one for each entry of `matrix.data`."""
        sums = np.zeros(len(self.items))
        for part in batches(len(weights)):
            sums += np.bincount(self.rows.items[part], weights[part], len(sums))
        return sums

    @cached_property
    def is_rare(self) -> Mask:
        """For each item, whether too few users have met it to relate it to other items."""
        return (self.item_counts < self.min_raters) & (self.min_raters > 1)

    @cached_property
    def item_keys(self) -> Keys:
        """A seeded key for each item, by which ties are broken."""
        return name_keys(self.seed, "item ties", self.items)

    @property
    def by_popularity(self) -> Columns:
        """All items, from the most met down."""
        return np.lexsort((self.item_keys, -self.item_counts))

    @property
    def fit_seed(self) -> int:
        """The seed for tuning and fitting. Each fold has its own, so that their luck differs."""
        return derive_seed(self.seed, "fold", self.fold) if self.fold else self.seed

    def subset(self, events: Any) -> "Training":
        """Keep the rows of `self.events` that a mask chooses. Users without any are dropped."""
        return replace(self, data=self.data.subset(np.asarray(events, bool)), folder=None)

    def keeping(self, entries: Mask) -> "Training":
        """Keep the entries of `matrix.data` that a mask chooses, each with all of its events."""
        log = self.data.log
        if len(entries) == len(log):
            return self.subset(entries)
        return self.subset(entries[np.cumsum(log.starts_of_pairs()) - 1])

    def before(self, moment: float) -> "Training":
        """What was known before a moment, in seconds since 1970."""
        assert self.now is not None
        return replace(self, data=self.data.before(moment), now=min(moment, self.now), folder=None)

    def save(self, folder: Path) -> None:
        with atomic(folder) as scratch:
            scratch.mkdir()
            write_data(self.data, scratch)
            write_json(scratch / "training.json", {name: getattr(self, name) for name in _SETTINGS})

    @classmethod
    def open(cls, folder: str | Path) -> "Training":
        """Map what `save` wrote into memory. The result pickles as the folder's path."""
        folder = Path(folder)
        return cls(read_data(folder), **read_json(folder / "training.json"), folder=folder)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.folder is not None:
            return Training.open, (str(self.folder),)
        plain = replace(self, data=replace(self.data), rehearsal=None)  # Without the cached views.
        return Training, tuple(getattr(plain, field.name) for field in fields(self))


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
