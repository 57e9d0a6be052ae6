"""From people's answers to their lists, by the scores and the selection that studies use."""

from collections.abc import Iterable
from copy import copy
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import ItemSets, Profiles
from firstrate.content.ranker import ContentRanker
from firstrate.errors import InputError
from firstrate.ranking.lists import ScoreRows, Top, top_lists, user_batches
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.matching import People

# The bar appears only when the work takes longer than this many seconds.
PATIENCE = 2


class ListRules(NamedTuple):
    length: int = 10
    have: str | Iterable[str] = ()
    lack: str | Iterable[str] = ()
    novelty: float | None = None
    """By default, what the model was fitted with."""
    among: int | None = None
    """Rank only this many of the most rated items that a person has not met."""


def check_count(name: str, count: Any) -> None:
    if not isinstance(count, Integral) or int(count) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {count!r}.")


def as_profiles(catalogue: Catalogue, people: People) -> tuple[Profiles, ItemSets]:
    """What a method is told, and what must be on no list.

    A log holds no refusals, so methods learn of a "no" what an interview study tells them of it:
    that the person was asked about the item and did not choose it.
    """
    everything = ItemSets(people.starts, people.items)
    owners, is_answered = everything.owners, ~np.isnan(people.ratings)
    is_rated = people.ratings > 0 if catalogue.is_events else is_answered

    def sets(chosen: NDArray[np.bool_]) -> ItemSets:
        return ItemSets.grouped(owners[chosen], people.items[chosen], len(people.starts) - 1)

    return Profiles(sets(is_rated), people.ratings[is_rated], sets(~is_rated)), sets(is_answered)


class Lister:
    """One method's lists for some people, under one set of rules."""

    def __init__(
        self, catalogue: Catalogue, recommender: Any, people: People, rules: ListRules
    ) -> None:
        check_count("n", rules.length)
        if rules.among is not None:
            check_count("among", rules.among)
        self._novelty = rules.novelty or 0
        if not (isinstance(self._novelty, int | float | np.number) and 0 <= self._novelty <= 1):
            raise InputError(f"novelty runs from 0 to 1, so it cannot be {rules.novelty!r}.")
        self.catalogue, self.recommender = catalogue, recommender
        self.profiles, self.hidden = as_profiles(catalogue, people)
        self._length, self._among = min(rules.length, len(catalogue.items)), rules.among
        self._allowed = catalogue.having(rules.have, rules.lack)
        if isinstance(self.recommender, ContentRanker):
            self._refocus(copy(self.recommender))

    def _refocus(self, ranker: ContentRanker) -> None:
        """A content method scores only the best known items, so those must be the allowed ones."""
        self._allowed &= ranker.usable_
        ranker.order_ = ranker.order_[self._allowed[ranker.order_]]
        if self._among is None and self._length > ranker.among:
            self._among = self._length
        if self._among:
            ranker.among = self._among + int(self.hidden.sizes.max(initial=0))
        self.recommender = ranker

    def top(self) -> Top:
        batches: Any = list(user_batches(len(self.profiles), len(self._allowed)))
        if batches[1:]:
            from tqdm.auto import tqdm

            shape = "Recommending: {percentage:3.0f}%|{bar}| {remaining} left"
            batches = tqdm(batches, delay=PATIENCE, mininterval=1, leave=False, bar_format=shape)
        none = Top(np.empty((0, self._length), np.int64), np.empty((0, self._length)))
        return Top(*map(np.concatenate, zip(none, *map(self._top_of, batches), strict=True)))

    def _top_of(self, users: slice) -> Top:
        hidden, catalogue = self.hidden.part(users), self.catalogue
        scores = self.recommender.score_many(self.profiles.part(users))
        if self._among or not self._allowed.all():
            scores = np.where(self.open_to(hidden), scores, np.nan)
        # With nothing shown to vary the keys by, equal scores go to the better known item.
        nothing = ItemSets(np.zeros_like(hidden.start), hidden.items[:0])
        keys, rows = catalogue.places.astype(np.uint64), ScoreRows.dense(scores)
        return top_lists(rows, nothing, hidden, keys, self._length, self._novelty, catalogue.counts)

    def open_to(self, hidden: ItemSets) -> NDArray[np.bool_]:
        """People x items: what may be on each list."""
        is_open = np.tile(self._allowed, (len(hidden.sizes), 1))
        is_open[hidden.owners, hidden.items] = False
        if self._among:
            order = self.catalogue.most_rated
            is_open[:, order] &= is_open[:, order].cumsum(axis=1) <= self._among
        return is_open
