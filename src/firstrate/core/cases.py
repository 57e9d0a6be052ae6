"""The lists that a ranking study asks for: what each user shows, and what they go on to like."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from firstrate.arrays import Integers, Mask, Texts, Times
from firstrate.core.context import CONTEXT_PREFIX, Context
from firstrate.core.data import Data
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.training import Training

if TYPE_CHECKING:
    from firstrate.core.stream import Stream


class Replay(NamedTuple):
    """What a method that keeps learning knows beyond its fit, for cases in time order."""

    stream: "Stream"
    ticks: Times
    """For each case, the time before which the method is told everything."""
    shown: Profiles
    """With the items that are known by then."""
    is_rare: Mask
    """For each of their entries, whether its item is still rare by then."""


class Cases(NamedTuple):
    """One case is one list. A user has one at each size at which they have a relevant item."""

    users: Texts
    sizes: Integers
    shown: Profiles
    """With the items that the training data knows."""
    hidden: ItemSets
    """What is on no list."""
    relevant: ItemSets
    further_items: Texts
    """The ids of the columns beyond the training data's. A fit alone cannot list them."""
    shown_counts: Integers
    """How many items each user had really shown."""
    replay: Replay | None = None

    def part(self, cases: Integers) -> "Cases":
        """Some of the cases, for methods that stay as they were fitted."""
        return Cases(
            self.users[cases],
            self.sizes[cases],
            self.shown.part(cases),
            self.hidden.part(cases),
            self.relevant.part(cases),
            self.further_items,
            self.shown_counts[cases],
        )


class Roles(NamedTuple):
    """Which rows of a split play which part at one size."""

    shown: Mask
    """A shown row without a rating is an "I don't know it"."""
    hidden: Mask
    tested: Mask


class Histories:
    """A split's rows as arrays, by user and then by position, with the training's columns."""

    def __init__(self, training: Training, split: pd.DataFrame) -> None:
        owners, users = pd.factorize(split["user"], sort=True)
        order = np.lexsort((split["position"], owners))
        self.rows = split.iloc[order]
        self.users, self.owners = np.asarray(users, object), owners[order]
        codes, items = pd.factorize(self.rows["item"])
        columns = pd.Index(training.items).get_indexer(items)
        self._further = np.asarray(items, object)[columns < 0]
        columns[columns < 0] = len(training.items) + np.arange(len(self._further))
        self.columns = columns[codes]
        self.is_known = self.columns < len(training.items)
        self.positions = self.rows["position"].to_numpy()
        self.ratings = self.rows["rating"].to_numpy(np.float64)
        self._liked = self.ratings >= training.relevant

    def in_order(self, size: int, tested_from: int) -> Roles:
        """The first `size` positions are shown, and those before `tested_from` are on no list."""
        tested = self.positions >= tested_from
        return Roles(self.positions < size, ~tested, tested)

    def cases(self, sizes: Sequence[int], roles: Sequence[Roles]) -> Cases:
        """The cases of each size in turn."""
        users = len(self.users)

        def chosen(masks: Sequence[Mask]) -> tuple[Integers, Integers]:
            """The rows that one mask for each size chooses, and their places in sizes x users."""
            places, rows = np.nonzero(np.reshape(masks, (len(sizes), len(self.owners))))
            return rows, places * users + self.owners[rows]

        def sets(masks: Sequence[Mask]) -> ItemSets:
            rows, owners = chosen(masks)
            return ItemSets.grouped(owners, self.columns[rows], len(sizes) * users)

        rows, owners = chosen([role.shown & self.is_known for role in roles])
        shown = Profiles.of_answers(
            owners, self.columns[rows], self.ratings[rows], len(sizes) * users
        )
        everyone = np.tile(np.arange(users), len(sizes))
        context = self.context
        cases = Cases(
            self.users[everyone],
            np.repeat(np.asarray(sizes, np.int64), users),
            replace(shown, context=context and context.take(everyone)),
            sets([role.hidden for role in roles]),
            sets([role.tested & self._liked for role in roles]),
            self._further,
            sets([role.shown & ~np.isnan(self.ratings) for role in roles]).sizes,
        )
        return cases.part(np.flatnonzero(cases.relevant.sizes))

    @property
    def context(self) -> Context | None:
        columns = [name for name in self.rows if name.startswith(CONTEXT_PREFIX)]
        values = self.rows[columns].groupby(self.owners).first()
        names = [name.removeprefix(CONTEXT_PREFIX) for name in columns]
        arrays = [pa.array(values[name], pa.string(), from_pandas=True) for name in columns]
        return Context.of_table(pa.table(arrays, names))


def context_columns(data: Data, users: Integers | pa.Array) -> dict[str, Any]:
    """The context of some users, as the columns of a split."""
    table = data.user_table.drop_columns("user")
    return {
        CONTEXT_PREFIX + name: pd.array(table[name].take(users), "str")
        for name in table.column_names
    }
