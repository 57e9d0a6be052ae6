"""A data set in memory: what every protocol splits and every method learns from."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.scale import Scale

Texts = NDArray[np.object_]
Times = NDArray[np.float64]
"""Seconds since 1970, in UTC."""

# On events, a success is rated 1 and any other event 0.5. A 0 is a "no", which no log holds.
EVENT_SCALE = Scale(0.0, 1.0, 0.5)
SUCCESS, OTHER_EVENT = 1.0, 0.5


class Ratings(NamedTuple):
    """One entry a user and item, sorted by both. Users and items are rows of their tables."""

    user: NDArray[np.int32]
    item: NDArray[np.int32]
    value: NDArray[np.float32]
    """As it stood at the end."""


class Revisions(NamedTuple):
    """Values that were replaced later, sorted by `entry` and then by time."""

    entry: NDArray[np.int64]
    """A position in `Ratings`."""
    value: NDArray[np.float32]
    until: Times
    """When the next value took its place."""


NO_REVISIONS = Revisions(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0))


class ItemAttributes(NamedTuple):
    names: list[str]
    matrix: NDArray[np.uint8]
    """Items x attributes. An item that nothing describes has a row of zeros."""


def has_attributes(matrix: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For each item, whether anything describes it."""
    return np.asarray(matrix.any(axis=1))


def as_written(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Stored ratings in float64, so that 4.1 is 4.1 again and not 4.0999999."""
    return values.astype(np.float64).round(5)


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Ratings or events, with all that is known of their items. Ids are sorted as text.

    `min_item_ratings` is not applied yet, since a replay in time must count only the past.
    """

    users: Texts
    items: Texts
    """Every item that was rated, and every item that an items file lists."""
    titles: Texts
    listed: NDArray[np.bool_]
    """The items that an items file names, which are known before anybody has met them."""
    attributes: ItemAttributes
    scale: Scale
    ratings: Ratings
    times: Times | None = None
    """When each of `ratings` was first given, or NaN if that is not known."""
    revisions: Revisions = NO_REVISIONS
    is_events: bool = False
    is_numbered: bool = False
    """Whether a data frame gave the items' ids as integers, as which they are then served."""
    min_item_ratings: int = 1
    card: dict[str, Any] = field(default_factory=dict)
    """What was read, and how."""
    attribute_card: dict[str, Any] = field(default_factory=dict)

    def established(self) -> "Data":
        """The items with `min_item_ratings` in the end, their raters and their attributes."""
        user, item, value = self.ratings
        kept_items = np.bincount(item, minlength=len(self.items)) >= self.min_item_ratings
        if kept_items.all():
            return self
        kept: Any = kept_items[item]
        kept = slice(None) if kept.all() else kept
        user = user[kept]
        kept_users = np.bincount(user, minlength=len(self.users)) > 0
        rows = [np.cumsum(it, dtype=np.int32) - 1 for it in (kept_users, kept_items)]
        names, matrix = self.attributes
        matrix = matrix[kept_items]
        used = np.flatnonzero(matrix.any(axis=0))
        return replace(
            self,
            users=self.users[kept_users],
            items=self.items[kept_items],
            titles=self.titles[kept_items],
            listed=self.listed[kept_items],
            attributes=ItemAttributes([names[at] for at in used], matrix.take(used, axis=1)),
            ratings=Ratings(rows[0][user], rows[1][item[kept]], value[kept]),
            times=None if self.times is None else self.times[kept],
            revisions=NO_REVISIONS,
        )

    def dated(self) -> "Data":
        """Only the rows whose time is known, which are all that a replay in time can use."""
        assert self.times is not None
        entry, earlier_value, until = self.revisions
        is_dated, was_revised_undated = ~np.isnan(self.times), np.isinf(until)
        if is_dated.all() and not was_revised_undated.any():
            return self
        user, item, value = Ratings._make(column[is_dated] for column in self.ratings)
        entry = np.cumsum(is_dated)[entry] - 1
        value[entry[was_revised_undated]] = earlier_value[was_revised_undated]
        kept_users = np.bincount(user, minlength=len(self.users)) > 0
        return replace(
            self,
            users=self.users[kept_users],
            ratings=Ratings((np.cumsum(kept_users, dtype=np.int32) - 1)[user], item, value),
            times=self.times[is_dated],
            revisions=Revisions._make(
                column[~was_revised_undated] for column in (entry, earlier_value, until)
            ),
        )

    def __repr__(self) -> str:
        kind = "events" if self.is_events else "ratings"
        return (
            f"<Data: {len(self.ratings.user):,} {kind}, {len(self.users):,} users, "
            f"{len(self.items):,} items, {len(self.attributes.names):,} attributes, "
            f"{'no times' if self.times is None else 'with times'}>"
        )
