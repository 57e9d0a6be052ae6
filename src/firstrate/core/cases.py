"""The users of a ranking study at one size: what each shows, and what they go on to like."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.arrays import Mask, Texts
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.training import Training


class Cases(NamedTuple):
    users: Texts
    """Those who have a relevant item. No method is judged on the others."""
    shown: Profiles
    hidden: ItemSets
    """What is on no list."""
    relevant: ItemSets
    unlisted: list[Texts]
    """Each user's relevant items that the training data does not know. They count as misses."""

    @property
    def relevant_counts(self) -> NDArray[np.int64]:
        return self.relevant.sizes + np.fromiter(map(len, self.unlisted), np.int64)

    def part(self, users: slice) -> "Cases":
        sets = self.hidden.part(users), self.relevant.part(users)
        return Cases(self.users[users], self.shown.part(users), *sets, self.unlisted[users])


class Histories:
    """A split's rows as arrays, by user and then by position, with the training's columns."""

    def __init__(self, training: Training, split: pd.DataFrame) -> None:
        owners, users = pd.factorize(split["user"], sort=True)
        order = np.lexsort((split["position"], owners))
        self.rows = split.iloc[order]
        self.users, self.owners = np.asarray(users, object), owners[order]
        self._codes, items = pd.factorize(self.rows["item"])
        self._ids = np.asarray(items, object)
        self.columns = pd.Index(training.items).get_indexer(self._ids)[self._codes]
        self.positions = self.rows["position"].to_numpy()
        self.ratings = self.rows["rating"].to_numpy(np.float64)
        self._liked = self.ratings >= training.relevant

    def after(self, size: int, tested_from: int, current: Mask | None = None) -> Cases:
        """The first `size` positions are shown, and those before `tested_from` are on no list.

        A row with a finite `until` is an earlier value of an item. `current` picks which is shown.
        """
        final = np.isinf(self.rows["until"].to_numpy()) if "until" in self.rows else True
        shown = (self.positions < size) & (final if current is None else current)
        tested = self.positions >= tested_from
        return self.cases(shown, ~tested & final, tested & final)

    def cases(self, shown: Mask, hidden: Mask, tested: Mask) -> Cases:
        """Each mask chooses rows. A shown row without a rating is an "I don't know it"."""
        relevant = tested & self._liked
        judged = np.bincount(self.owners[relevant], minlength=len(self.users)) > 0
        owners, count = (np.cumsum(judged) - 1)[self.owners], int(judged.sum())
        known = judged[self.owners] & (self.columns >= 0)

        def sets(rows: Mask) -> ItemSets:
            return ItemSets.grouped(owners[rows & known], self.columns[rows & known], count)

        shown = shown & known
        profiles = Profiles.of_answers(
            owners[shown], self.columns[shown], self.ratings[shown], count
        )
        missed = relevant & ~known
        bounds = np.searchsorted(owners[missed], np.arange(1, count + 1))
        unlisted = np.split(self._ids[self._codes[missed]], bounds)[:-1]
        return Cases(self.users[judged], profiles, sets(hidden), sets(relevant), unlisted)
