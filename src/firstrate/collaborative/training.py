"""The training ratings, as every collaborative method sees them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.datasets.data import NO_REVISIONS, Data, Revisions, Texts, Times, as_written
from firstrate.errors import InputError
from firstrate.privacy import MIN_RATERS
from firstrate.scale import Scale
from firstrate.seeds import Keys, derive_seed, name_keys

if TYPE_CHECKING:
    from firstrate.ranking.cases import Cases

BATCH = 1 << 20
Mask = NDArray[np.bool_]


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
    titles: Texts
    attributes: NDArray[np.uint8]
    """Items x attributes, of 0 and 1."""
    attribute_names: list[str]
    listed: Mask
    """The items that are known even before anybody has met them."""
    is_events: bool = False
    times: Times | None = None
    """When each rating was first given, in the order of `matrix.data`."""
    now: float | None = None
    """The moment of fitting, which no time exceeds."""
    revisions: Revisions = NO_REVISIONS
    min_item_ratings: int = 1
    min_raters: int = MIN_RATERS
    """An item that fewer users have met is rare. The HOPE paper's study has no such rule."""
    fold: int = 0
    """Which of a study's folds or periods this is the training data of."""
    rehearsal: Mapping[str, Any] = field(default_factory=dict)
    """The study's `protocol`, and the settings of its `rehearse`."""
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
    def is_rare(self) -> Mask:
        """For each item, whether too few users have met it to relate it to other items."""
        return (self.item_counts < self.min_raters) & (self.min_raters > 1)

    @property
    def fit_seed(self) -> int:
        """The seed for tuning and fitting. Each fold has its own, so that their luck differs."""
        return derive_seed(self.seed, "fold", self.fold) if self.fold else self.seed

    @cached_property
    def item_keys(self) -> Keys:
        return name_keys(self.seed, "item ties", self.items)

    @cached_property
    def liked(self) -> Mask:
        """Whether each rating is a like, in the order of `matrix.data`."""
        return (self.rows.levels >= self.relevant)[self.rows.codes]

    def item_sums(self, weights: NDArray[Any]) -> NDArray[np.float64]:
        """For each item, the sum of `weights`, which has one number a rating."""
        sums = np.zeros(len(self.items))
        for part in batches(len(weights)):
            sums += np.bincount(self.rows.items[part], weights[part], len(sums))
        return sums

    def rehearsals(
        self, count: int, users: int = 2000, **instead: Any
    ) -> "Iterator[tuple[Training, dict[int, Cases]]]":
        """Play the study's protocol inside this data, up to `count` times with other users.

        Each time gives what could be trained on, and at most `users` newcomers at each size.
        `protocol="given_n"` and `sizes=[...]` replace the study's. Newcomers have `more_than`
        items, by default the largest size. Too little data gives nothing.
        """
        settings = {"protocol": "given_n", "sizes": [2, 5, 10], **self.rehearsal, **instead}
        # By name, so that an edit to one protocol reruns no other's studies.
        protocol = import_module(f"firstrate.protocols.{settings.pop('protocol')}")
        for earlier, cases in protocol.rehearse(self, count, users, **settings):
            if cases := {size: it for size, it in cases.items() if len(it.users)}:
                yield earlier, cases

    def read_only(self) -> "Training":
        """For a user's method, which must not change what other methods learn from."""
        views = {}
        for name in ("users", "items", "titles", "attributes", "listed", "times"):
            if (array := getattr(self, name)) is not None:
                views[name] = array.view()
                views[name].flags.writeable = False
        return replace(self, attribute_names=list(self.attribute_names), **views)

    def keeping(self, ratings: Mask) -> "Training":
        """Only some of the ratings. Users who have none left lose their row."""
        start, items, codes, levels = self.rows
        active = np.flatnonzero(np.diff(start))
        counts = np.add.reduceat(ratings, start[active], dtype=np.int64)
        offsets = np.append(0, np.cumsum(counts[counts > 0]))
        revisions = Revisions._make(it[ratings[self.revisions.entry]] for it in self.revisions)
        if len(revisions.entry):
            places = np.cumsum(ratings, dtype=np.min_scalar_type(len(ratings)))[revisions.entry]
            revisions = revisions._replace(entry=places.astype(np.int64) - 1)
        return replace(
            self,
            rows=Rows(offsets, items[ratings], codes[ratings], levels),
            users=self.users[active[counts > 0]],
            times=None if self.times is None else self.times[ratings],
            revisions=revisions,
            folder=None,
        )

    def before(self, moment: float) -> "Training":
        """What was known before a moment: the ratings as they stood, and the items of that day."""
        assert self.times is not None and self.now is not None
        known = self.times < moment
        counts = self.item_sums(known)
        # The default of 1 filters nothing: it spares listed items that nobody has met yet.
        items = (counts >= self.min_item_ratings) | (self.listed & (self.min_item_ratings == 1))
        past = self.keeping(known & items[self.rows.items])
        start, columns, codes, levels = past.rows
        renumbered = (np.cumsum(items) - 1).astype(np.uint32)
        for part in batches(len(columns)):
            columns[part] = renumbered[columns[part]]
        entry, value, until = past.revisions
        later = until >= moment
        undone, first = np.unique(entry[later], return_index=True)
        codes[undone] = np.searchsorted(levels, as_written(value[later][first]))
        # A value that first occurs later must leave no trace either.
        used = (_count(codes, len(levels)) > 0) | np.isin(levels, as_written(value[~later]))
        if not used.all():
            codes, levels = (np.cumsum(used) - 1).astype(codes.dtype)[codes], levels[used]
        return replace(
            past,
            rows=Rows(start, columns, codes, levels),
            items=self.items[items],
            titles=self.titles[items],
            attributes=self.attributes[items],
            listed=self.listed[items],
            now=min(moment, self.now),
            revisions=Revisions(entry[~later], value[~later], until[~later]),
        )

    @classmethod
    def of(cls, data: Data, relevant_rating: float | None, seed: int) -> "Training":
        """All of a data set. A rating without a time counts as one of the oldest."""
        user, item, value = data.ratings
        times = data.times
        if times is not None and np.isnan(times).any():
            times = np.where(np.isnan(times), np.nanmin(times), times)
        start = np.searchsorted(user, np.arange(len(data.users) + 1, dtype=user.dtype))
        return cls(
            Rows(start, item.view(np.uint32), *_encode(value, data.revisions.value)),
            data.users,
            data.items,
            data.scale,
            relevance_threshold(data.scale, relevant_rating),
            seed,
            data.titles,
            data.attributes.matrix,
            data.attributes.names,
            data.listed,
            data.is_events,
            times,
            None if times is None else float(times.max()),
            data.revisions,
            data.min_item_ratings,
        )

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
        """Ratings alone, without times or attributes."""
        matrix = csr_array(matrix).sorted_indices()
        start, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
        rows = Rows(start, columns, *_encode(matrix.data))
        users, items = np.asarray(users, object), np.asarray(items, object)
        attributes, listed = np.zeros((len(items), 0), np.uint8), np.ones(len(items), bool)
        return cls(rows, users, items, Scale(*scale), relevant, seed, items, attributes, [], listed)

    @classmethod
    def open(cls, folder: Path) -> "Training":
        """Map the index in `folder`. The result pickles as that path."""
        from firstrate.collaborative.index import read_index

        return read_index(Path(folder))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.folder is not None:
            return Training.open, (str(self.folder),)
        return Training, tuple(getattr(self, it.name) for it in fields(self))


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


def _count(rows: NDArray[np.integer], length: int) -> NDArray[np.int64]:
    counts = np.zeros(length, np.int64)
    for part in batches(len(rows)):
        counts += np.bincount(rows[part], minlength=length)
    return counts


def _encode(
    values: NDArray[Any], *others: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """Codes and levels. The levels also hold the values of `others`."""
    found = (np.unique(values[part]) for part in batches(len(values)))
    distinct = np.unique(np.concatenate([values[:0], *others, *found]))
    codes = np.empty(len(values), np.uint8 if len(distinct) <= 256 else np.uint32)
    for part in batches(len(values)):
        codes[part] = np.searchsorted(distinct, values[part])
    levels = as_written(distinct) if values.dtype == np.float32 else distinct.astype(np.float64)
    return codes, levels
