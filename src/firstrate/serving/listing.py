"""From people's answers to their lists, by the scores and the selection that studies use."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from itertools import compress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns
from firstrate.core.privacy import without_rare_items
from firstrate.core.profiles import VISITOR, ItemSets, Profiles
from firstrate.errors import InputError
from firstrate.methods.content_ranker import ContentRanker
from firstrate.methods.own import OwnModel
from firstrate.ranking.lists import ScoreRows, Top, top_lists, user_batches
from firstrate.serving.served_catalogue import ServedCatalogue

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


class Lister:
    """One method's lists for some people, under one set of rules."""

    def __init__(
        self,
        catalogue: ServedCatalogue,
        recommender: Any,
        people: Profiles,
        rules: ListRules,
        min_raters: int,
    ) -> None:
        check_count("n", rules.length)
        if rules.among is not None:
            check_count("among", rules.among)
        self._novelty = rules.novelty or 0
        if not (isinstance(self._novelty, int | float | np.number) and 0 <= self._novelty <= 1):
            raise InputError(f"novelty runs from 0 to 1, so it cannot be {rules.novelty!r}.")
        self.catalogue, self.recommender = catalogue, recommender
        profiles, self.hidden = catalogue.for_methods(people), people.rated
        self.profiles = without_rare_items(profiles, catalogue.counts < min_raters, recommender)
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
        scores = self.scores(self.profiles.part(users))
        if self._among or not self._allowed.all():
            scores = np.where(self.open_to(hidden), scores, np.nan)
        # With nothing shown to vary the keys by, equal scores go to the better known item.
        nothing = np.zeros(len(scores), np.uint64)
        keys, rows = catalogue.places.astype(np.uint64), ScoreRows.dense(scores)
        top = top_lists(rows, nothing, hidden, keys, self._length, self._novelty, catalogue.counts)
        for person in np.flatnonzero(top.items[:, -1] < 0):
            [is_open] = self.open_to(hidden.part(slice(person, person + 1)))
            self._fill(top.items[person], top.scores[person], is_open)
        return top

    def _fill(
        self, items: Columns, scores: NDArray[np.float64], is_open: NDArray[np.bool_]
    ) -> None:
        """Complete a short list from the visitor's, with scores that are no higher than its own."""
        length = np.count_nonzero(items >= 0)
        is_open[items[:length]] = False
        more = self._visitors_list[is_open[self._visitors_list]][: len(items) - length]
        added = slice(length, length + len(more))
        items[added], scores[added] = more, scores[:length].min(initial=0)

    def scores(self, profiles: Profiles) -> NDArray[np.floating]:
        """Profiles x items."""
        is_visitor = profiles.rated.sizes + profiles.unknown.sizes == 0
        if not (is_visitor.any() and isinstance(self.recommender, OwnModel)):
            return self.recommender.score_many(profiles)
        scores = np.tile(self._visitors_scores, (len(profiles), 1))
        if others := list(compress(profiles, ~is_visitor)):
            scores[~is_visitor] = self.recommender.score_many(Profiles.of(others))
        return scores

    @cached_property
    def _visitors_scores(self) -> NDArray[np.floating]:
        """The scores for an empty profile, or the items' counts if the method gives none."""
        try:
            [scores] = self.recommender.score_many(Profiles.of([VISITOR]))
        except Exception:
            # A user's method need not accept an empty profile.
            if not isinstance(self.recommender, OwnModel):
                raise
            scores = np.full(len(self._allowed), np.nan)
        return self.catalogue.counts.astype(np.float64) if np.isnan(scores).all() else scores

    @cached_property
    def _visitors_list(self) -> Columns:
        scores, order = self._visitors_scores, self.catalogue.most_rated
        order = order[~np.isnan(scores[order])]
        return order[np.argsort(-scores[order], kind="stable")]

    def open_to(self, hidden: ItemSets) -> NDArray[np.bool_]:
        """People x items: what may be on each list."""
        is_open = np.tile(self._allowed, (len(hidden.sizes), 1))
        is_open[hidden.owners, hidden.items] = False
        if self._among:
            order = self.catalogue.most_rated
            is_open[:, order] &= is_open[:, order].cumsum(axis=1) <= self._among
        return is_open
