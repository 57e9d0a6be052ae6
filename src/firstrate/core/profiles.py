"""What a method is told about a new user, singly or in a batch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Columns, Floats, Integers, Mask, Times, concatenated_ranges, offsets_of
from firstrate.core.context import Context
from firstrate.core.log import Log

Users = slice | Integers
"""Some users of a batch, by their places in it."""


class Profile(NamedTuple):
    """What a method is told about one new user.

    `items` are columns of the training matrix, in the order in which the user gave them, and
    `ratings` has one value for each. A visitor's profile is empty.

    >>> Profile(items=np.array([4, 0]), ratings=np.array([5.0, 2.0])).unknown
    array([], dtype=int64)
    """

    items: Columns
    ratings: NDArray[np.float64]
    unknown: Columns = np.empty(0, np.int64)
    """The items that the user was asked about and does not know."""
    times: Times | None = None
    """When the user first met each of `items`, in seconds since 1970, if that is known."""
    context: Mapping[str, str | None] = MappingProxyType({})
    """What was known on arrival, by the names in the data set's `context`."""
    moment: float | None = None
    """When the list is made, if that is known."""

    def copy(self) -> "Profile":
        arrays = self.items.copy(), self.ratings.copy(), self.unknown.copy()
        times = None if self.times is None else self.times.copy()
        return Profile(*arrays, times, dict(self.context), self.moment)

    def keeping(self, entries: Mask) -> "Profile":
        times = None if self.times is None else self.times[entries]
        return self._replace(items=self.items[entries], ratings=self.ratings[entries], times=times)


VISITOR = Profile(np.empty(0, np.int64), np.empty(0))


class ItemSets(NamedTuple):
    """Some items for each of many users. User `u` has `items[start[u]:start[u + 1]]`."""

    start: NDArray[np.int64]
    items: Columns

    @classmethod
    def of(cls, sets: Sequence[Any]) -> "ItemSets":
        start = np.cumsum([0, *map(len, sets)], dtype=np.int64)
        return cls(start, np.concatenate([[], *sets]).astype(np.int64))

    @classmethod
    def grouped(
        cls, owners: NDArray[np.integer], items: NDArray[np.integer], count: int
    ) -> "ItemSets":
        """From entries that are sorted by their owner, who is one of `count` users."""
        return cls(np.searchsorted(owners, np.arange(count + 1)), items.astype(np.int64))

    @classmethod
    def empty(cls, count: int) -> "ItemSets":
        return cls(np.zeros(count + 1, np.int64), np.empty(0, np.int64))

    @classmethod
    def joined(cls, parts: Sequence["ItemSets"]) -> "ItemSets":
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(offsets_of(sizes), np.concatenate([part.items for part in parts]))

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.start[1:] - self.start[:-1]

    @property
    def owners(self) -> NDArray[np.int64]:
        """The user of each entry."""
        return np.repeat(np.arange(len(self.start) - 1), self.sizes)

    def entries(self, users: Users) -> Users:
        if not isinstance(users, slice):
            return concatenated_ranges(self.start[users], self.start[users + 1] - self.start[users])
        first, end, _ = users.indices(len(self.start) - 1)
        return slice(self.start[first], self.start[end])

    def part(self, users: Users) -> "ItemSets":
        if isinstance(users, slice):
            first, end, _ = users.indices(len(self.start) - 1)
            start = self.start[first : end + 1] - self.start[first]
        else:
            start = offsets_of(self.start[users + 1] - self.start[users])
        return ItemSets(start, self.items[self.entries(users)])

    def keeping(self, entries: NDArray[np.bool_]) -> "ItemSets":
        return ItemSets(offsets_of(entries)[self.start], self.items[entries])

    def row(self, user: int) -> Columns:
        return self.items[self.start[user] : self.start[user + 1]]

    def matrix(self, width: int, values: NDArray[Any] | None = None) -> csr_array:
        """Users x items, holding a copy of `values`, or else ones."""
        values = np.ones(len(self.items), np.float32) if values is None else values
        return csr_array((values, self.items, self.start), (len(self.start) - 1, width), copy=True)


class Shown(NamedTuple):
    """The rated items of many profiles, as compiled code takes them. An unknown time is NaN."""

    start: Integers
    items: Columns
    ratings: Floats
    times: Times


@dataclass(frozen=True)
class Profiles:
    """Many profiles, laid end to end."""

    rated: ItemSets
    ratings: NDArray[np.float64]
    """One for each entry of `rated`."""
    unknown: ItemSets
    times: Times | None = None
    """One for each entry of `rated`."""
    context: Context | None = None
    moments: Times | None = None

    @classmethod
    def of(cls, profiles: Iterable[Profile]) -> "Profiles":
        profiles = list(profiles)
        times = [
            np.full(len(profile.items), np.nan) if profile.times is None else profile.times
            for profile in profiles
        ]
        is_timed = any(profile.times is not None for profile in profiles)
        moments = np.array([profile.moment for profile in profiles], np.float64)
        return cls(
            ItemSets.of([profile.items for profile in profiles]),
            np.concatenate([[], *(profile.ratings for profile in profiles)]),
            ItemSets.of([profile.unknown for profile in profiles]),
            np.concatenate(times) if is_timed else None,
            Context.of_mappings([profile.context for profile in profiles]),
            None if np.isnan(moments).all() else moments,
        )

    @classmethod
    def of_answers(
        cls,
        owners: NDArray[np.integer],
        items: NDArray[np.integer],
        ratings: Floats,
        users: int,
        times: Times | None = None,
    ) -> "Profiles":
        """From answers that are sorted by their owner, and then as given.

        A rating of NaN is "I don't know it".
        """
        answers = ItemSets.grouped(owners, items, users)
        return cls(answers, ratings, ItemSets.empty(users), times).with_unknown(np.isnan(ratings))

    @classmethod
    def of_log(cls, log: Log, positions: Integers, is_events: bool) -> "Profiles":
        """Each user's items by their first time, and then by the `positions` of the log's rows."""
        pairs, firsts = log.merged(is_events), positions[log.starts_of_pairs()]
        start, items, codes, levels = pairs.rows
        owners = pairs.rows.users()
        order = np.lexsort(
            (firsts, owners) if pairs.times is None else (firsts, pairs.times, owners)
        )
        times = None if pairs.times is None else pairs.times[order]
        return cls.of_answers(owners, items[order], levels[codes[order]], len(start) - 1, times)

    def __len__(self) -> int:
        return len(self.rated.start) - 1

    def __iter__(self) -> Iterator[Profile]:
        """Copies, so that a method which edits its argument harms nothing."""
        for user in range(len(self)):
            own = slice(*self.rated.start[user : user + 2])
            yield Profile(
                self.rated.items[own],
                self.ratings[own],
                self.unknown.row(user),
                None if self.times is None else self.times[own],
                {} if self.context is None else self.context.of_user(user),
                None if self.moments is None else float(self.moments[user]),
            ).copy()

    @property
    def shown(self) -> Shown:
        times = np.full(len(self.ratings), np.nan) if self.times is None else self.times
        return Shown(self.rated.start, self.rated.items, self.ratings, times)

    def keeping(self, entries: Mask) -> "Profiles":
        """The same users, with only some entries of `rated`."""
        if entries.all():
            return self
        times = None if self.times is None else self.times[entries]
        rated, ratings = self.rated.keeping(entries), self.ratings[entries]
        return replace(self, rated=rated, ratings=ratings, times=times)

    def with_unknown(self, entries: Mask) -> "Profiles":
        """The same users, who answer "I don't know it" in place of some entries of `rated`."""
        if not entries.any():
            return self
        owners = np.append(self.rated.owners[entries], self.unknown.owners)
        items = np.append(self.rated.items[entries], self.unknown.items)
        order = np.argsort(owners, kind="stable")
        unknown = ItemSets.grouped(owners[order], items[order], len(self))
        return replace(self.keeping(~entries), unknown=unknown)

    def part(self, users: Users) -> "Profiles":
        entries = self.rated.entries(users)
        return Profiles(
            self.rated.part(users),
            self.ratings[entries],
            self.unknown.part(users),
            None if self.times is None else self.times[entries],
            self.context and self.context.take(users),
            None if self.moments is None else self.moments[users],
        )
