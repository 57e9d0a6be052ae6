"""A data set: what every protocol splits and every method learns from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.arrays import (
    Floats32,
    Integers,
    Integers32,
    Mask,
    Texts,
    Times,
    batches,
    occurrences,
    offsets_of,
)
from firstrate.core.catalogue import Catalogue, text_column
from firstrate.core.context import Context
from firstrate.core.log import Log
from firstrate.scale import Scale


class Ratings(NamedTuple):
    """One entry for each user and item, sorted by both. Both are rows of their tables."""

    user: Integers32
    item: Integers32
    value: Floats32


class ItemAttributes(NamedTuple):
    names: list[str]
    matrix: NDArray[np.uint8]


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """A data set, as `firstrate.load` gives it: a table of users, one of items, and a log.

    Everything else is a view of those three. `ratings` and `times` have one entry for each user
    and item, where `events` has every row that was read. Ids are text, and sorted as text.

    `min_item_ratings` is applied by `established` and `before`, since a replay in time must count
    only the past.

    >>> import firstrate
    >>> clicks = pd.DataFrame({"user": "ann", "item": ["tea", "jam", "tea"], "time": [1, 2, 3]})
    >>> data = firstrate.load(format="events", events=clicks)
    >>> len(data.events), len(data.ratings.item), data.before(2).items.tolist()
    (3, 2, ['tea'])
    """

    user_table: pa.Table
    """A row for each user who has a row in the log: `user`, and then their context."""
    catalogue: Catalogue
    log: Log
    min_item_ratings: int = 1
    reading: dict[str, Any] = field(default_factory=dict)
    """The settings by which further rows of the same source are read."""
    card: dict[str, Any] = field(default_factory=dict)
    """What was read, and how."""
    attribute_card: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def users(self) -> Texts:
        return text_column(self.user_table, "user")

    @cached_property
    def context(self) -> Context | None:
        return Context.of_table(self.user_table.drop_columns("user"))

    @property
    def items(self) -> Texts:
        return self.catalogue.items

    @property
    def titles(self) -> Texts:
        return self.catalogue.titles

    @property
    def attributes(self) -> ItemAttributes:
        return ItemAttributes(self.catalogue.attribute_names, self.catalogue.attributes)

    @property
    def scale(self) -> Scale:
        return self.catalogue.scale

    @property
    def is_events(self) -> bool:
        return self.catalogue.is_events

    @cached_property
    def pairs(self) -> Log:
        """The log with each user's rows for one item merged into one."""
        return self.log.merged(self.is_events)

    @cached_property
    def ratings(self) -> Ratings:
        rows = self.pairs.rows
        values = rows.levels.astype(np.float32)[rows.codes]
        return Ratings(rows.users(), rows.items.view(np.int32), values)

    @property
    def times(self) -> Times | None:
        """When each of `ratings` was first given, or NaN if that is not known."""
        return self.pairs.times

    @property
    def events(self) -> pd.DataFrame:
        """Every row of the log, as `user`, `item`, `rating` and, if there are times, `time`."""
        rows = self.log.rows
        columns = {
            "user": pd.Categorical.from_codes(rows.users(), self.users),
            "item": pd.Categorical.from_codes(rows.items.view(np.int32), self.items),
            "rating": rows.levels[rows.codes],
        }
        return pd.DataFrame(
            columns if self.log.times is None else columns | {"time": self.log.times}
        )

    def subset(self, events: Mask, items: Mask | None = None) -> "Data":
        """Keep the chosen rows of the log, and the chosen items.

        A user who has no row left is dropped too.
        """
        if items is None:
            items = np.ones(len(self.items), bool)
        if not items.all():
            events = events & items[self.log.rows.items]
        elif events.all():
            return self
        log = self.log.keeping(events)
        counts = np.diff(log.rows.start)
        if not items.all():
            columns, renumbered = log.rows.items, (np.cumsum(items) - 1).astype(np.uint32)
            for part in batches(len(columns)):
                columns[part] = renumbered[columns[part]]
        return replace(
            self,
            user_table=self.user_table.filter(counts > 0),
            catalogue=self.catalogue.keeping(items),
            log=Log(log.rows._replace(start=offsets_of(counts[counts > 0])), log.times),
        )

    def before(self, moment: float) -> "Data":
        """What was known before a moment: the rows until then, and the items of that day."""
        assert self.log.times is not None
        known = self.log.times < moment
        items = self._raters(known) >= self.min_item_ratings
        if self.min_item_ratings == 1:  # The default filters nothing, so listed items stay.
            items |= self.catalogue.listed
        return self.subset(known, items)

    def dated(self) -> "Data":
        """Keep the rows whose time is known, which are all that a replay in time can use."""
        assert self.log.times is not None
        return self.subset(~np.isnan(self.log.times))

    def established(self) -> "Data":
        """The items that have `min_item_ratings` in the end, with their raters and attributes."""
        everything = np.ones(len(self.log), bool)
        items = self._raters(everything) >= self.min_item_ratings
        if items.all():
            return self
        data = self.subset(everything, items)
        return replace(data, catalogue=data.catalogue.without_unused_attributes())

    def _raters(self, events: Mask) -> Integers:
        """For each item, how many users' first row for it is among these."""
        firsts = self.log.rows.items[events & self.log.starts_of_pairs()]
        return occurrences(firsts, len(self.items))

    def __repr__(self) -> str:
        kind = "events" if self.is_events else "ratings"
        return (
            f"<Data: {len(self.pairs):,} {kind}, {len(self.users):,} users, "
            f"{len(self.items):,} items, {len(self.attributes.names):,} attributes, "
            f"{'no times' if self.times is None else 'with times'}>"
        )
