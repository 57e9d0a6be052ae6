"""What a method is told about a new user, singly or in a batch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Columns, Floats, Integers, offsets_of
from firstrate.core.log import Log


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

    def copy(self) -> "Profile":
        return Profile(self.items.copy(), self.ratings.copy(), self.unknown.copy())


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
    def grouped(cls, owners: NDArray[np.integer], items: Columns, count: int) -> "ItemSets":
        """From entries that are sorted by their owner, who is one of `count` users."""
        return cls(np.searchsorted(owners, np.arange(count + 1)), items.astype(np.int64))

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.start)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The user of each entry."""
        return np.repeat(np.arange(len(self.start) - 1), self.sizes)

    def entries(self, users: slice) -> slice:
        first, end, _ = users.indices(len(self.start) - 1)
        return slice(self.start[first], self.start[end])

    def part(self, users: slice) -> "ItemSets":
        first, end, _ = users.indices(len(self.start) - 1)
        start = self.start[first : end + 1]
        return ItemSets(start - start[0], self.items[self.entries(users)])

    def keeping(self, entries: NDArray[np.bool_]) -> "ItemSets":
        return ItemSets(offsets_of(entries)[self.start], self.items[entries])

    def row(self, user: int) -> Columns:
        return self.items[self.start[user] : self.start[user + 1]]

    def matrix(self, width: int, values: NDArray[Any] | None = None) -> csr_array:
        """Users x items, holding a copy of `values`, or else ones."""
        values = np.ones(len(self.items), np.float32) if values is None else values
        return csr_array((values, self.items, self.start), (len(self.start) - 1, width), copy=True)


@dataclass(frozen=True)
class Profiles:
    """Many profiles, laid end to end."""

    rated: ItemSets
    ratings: NDArray[np.float64]
    """One for each entry of `rated`."""
    unknown: ItemSets

    @classmethod
    def of(cls, profiles: Iterable[Profile]) -> "Profiles":
        profiles = list(profiles)
        return cls(
            ItemSets.of([profile.items for profile in profiles]),
            np.concatenate([[], *(profile.ratings for profile in profiles)]),
            ItemSets.of([profile.unknown for profile in profiles]),
        )

    @classmethod
    def of_answers(
        cls, owners: NDArray[np.integer], items: Columns, ratings: Floats, users: int
    ) -> "Profiles":
        """From answers that are sorted by their owner, and then as given.

        A rating of NaN is "I don't know it".
        """
        answers, is_rated = ItemSets.grouped(owners, items, users), ~np.isnan(ratings)
        return cls(answers.keeping(is_rated), ratings[is_rated], answers.keeping(~is_rated))

    @classmethod
    def of_log(cls, log: Log, positions: Integers, is_events: bool) -> "Profiles":
        """Each user's items by their first time, and then by the `positions` of the log's rows."""
        pairs, firsts = log.merged(is_events), positions[log.starts_of_pairs()]
        start, items, codes, levels = pairs.rows
        owners = pairs.rows.users()
        times = np.zeros(len(pairs)) if pairs.times is None else pairs.times
        order = np.lexsort((firsts, times, owners))
        return cls.of_answers(
            owners, items[order].astype(np.int64), levels[codes[order]], len(start) - 1
        )

    def __len__(self) -> int:
        return len(self.rated.start) - 1

    def __iter__(self) -> Iterator[Profile]:
        """Copies, so that a method which edits its argument harms nothing."""
        start = self.rated.start
        for user in range(len(self)):
            ratings = self.ratings[start[user] : start[user + 1]]
            yield Profile(self.rated.row(user), ratings, self.unknown.row(user)).copy()

    def with_refusals_unknown(self) -> "Profiles":
        """For events, whose logs hold no refusals. A "no" is told as an interview tells it: the
        user was asked about the item and did not choose it.
        """
        owners = np.append(self.rated.owners, self.unknown.owners)
        items = np.append(self.rated.items, self.unknown.items)
        ratings = np.full(len(items), np.nan)
        ratings[: len(self.ratings)] = np.where(self.ratings > 0, self.ratings, np.nan)
        order = np.argsort(owners, kind="stable")
        return Profiles.of_answers(owners[order], items[order], ratings[order], len(self))

    def without(self, items: NDArray[np.bool_]) -> "Profiles":
        """The same users, as if they had said nothing about the items of a mask."""
        rated, unknown = ~items[self.rated.items], ~items[self.unknown.items]
        if rated.all() and unknown.all():
            return self
        return Profiles(
            self.rated.keeping(rated), self.ratings[rated], self.unknown.keeping(unknown)
        )

    def part(self, users: slice) -> "Profiles":
        ratings = self.ratings[self.rated.entries(users)]
        return Profiles(self.rated.part(users), ratings, self.unknown.part(users))
