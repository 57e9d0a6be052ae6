"""From people's answers to their lists, by the scores and the selection that studies use."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns
from firstrate.core.privacy import without_rare_items
from firstrate.core.profiles import VISITOR, ItemSets, Profiles
from firstrate.methods.content_ranker import ContentRanker
from firstrate.methods.own import OwnModel
from firstrate.ranking.lists import (
    NOVELTY_POOL,
    Top,
    leading_scores,
    top_lists,
)
from firstrate.serving.list_rules import ListRules
from firstrate.serving.served_catalogue import ServedCatalogue

# The bar appears only when the work takes longer than this many seconds.
PATIENCE = 2
PEOPLE_AT_ONCE = 2000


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
        rules.check()
        self.catalogue, self.recommender = catalogue, recommender
        profiles, self.hidden = catalogue.for_methods(people), people.rated
        self.profiles = without_rare_items(profiles, catalogue.counts, min_raters, recommender)
        self._length, self._among = min(rules.length, len(catalogue.items)), rules.among
        self._allowed, self._novelty = rules.allowed(catalogue), rules.novelty or 0
        if isinstance(recommender, ContentRanker):
            self._refocus(copy(recommender))
        if hasattr(recommender, "shortlists") and not self._among:
            self.shortlists = recommender.shortlists

    def _refocus(self, ranker: ContentRanker) -> None:
        """A content method scores only the best known items, so those must be the allowed ones."""
        self._allowed = ranker.usable_ if self._allowed is None else self._allowed & ranker.usable_
        ranker.order_ = ranker.order_[self._allowed[ranker.order_]]
        if self._among is None and self._length > ranker.among:
            self._among = self._length
        if self._among:
            ranker.among = self._among + int(self.hidden.sizes.max(initial=0))
        self.recommender = ranker

    def top(self) -> Top:
        count = len(self.profiles)
        if count <= PEOPLE_AT_ONCE:
            return self._top_of(self.profiles, self.hidden)
        from tqdm.auto import tqdm

        shape = "Recommending: {percentage:3.0f}%|{bar}| {remaining} left"
        batches = [
            slice(first, first + PEOPLE_AT_ONCE) for first in range(0, count, PEOPLE_AT_ONCE)
        ]
        bar = tqdm(batches, delay=PATIENCE, mininterval=1, leave=False, bar_format=shape)
        tops = (self._top_of(self.profiles.part(some), self.hidden.part(some)) for some in bar)
        return Top(*map(np.concatenate, zip(*tops, strict=True)))

    def _top_of(self, profiles: Profiles, hidden: ItemSets) -> Top:
        catalogue, shape = self.catalogue, (len(profiles), self._length)
        top = Top(np.empty(shape, np.int64), np.empty(shape))
        depths = hidden.sizes + max(self._length, NOVELTY_POOL if self._novelty else 0)
        # With no salt to vary the keys by, equal scores go to the better known item.
        keys, salts = catalogue.tie_keys, np.zeros(len(profiles), np.uint64)
        for rows in leading_scores(self, profiles, depths, len(keys), self._allowed):
            if self._among:
                rows.scores[~self.open_to(hidden.part(rows.users)).ravel()] = np.nan
            top.items[rows.users], top.scores[rows.users] = top_lists(
                rows, salts, hidden, keys, self._length, self._novelty, catalogue.counts
            )
        for person in (top.items[:, -1] < 0).nonzero()[0]:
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

    def score_many(self, profiles: Profiles) -> NDArray[np.floating]:
        """Profiles x items."""
        if not isinstance(self.recommender, OwnModel):
            return self.recommender.score_many(profiles)
        is_visitor = profiles.rated.sizes + profiles.unknown.sizes == 0
        scores = np.empty((len(profiles), len(self.catalogue.items)))
        if len(visitors := np.flatnonzero(is_visitor)):
            scores[visitors] = self._visitors_scores(profiles.part(visitors))
        if len(others := np.flatnonzero(~is_visitor)):
            scores[others] = self.recommender.score_many(profiles.part(others))
        return scores

    def _visitors_scores(self, visitors: Profiles) -> NDArray[np.floating]:
        """The scores for empty profiles, or the items' counts if the method gives none."""
        try:
            scores = self.recommender.score_many(visitors)
        except Exception:
            # A user's method need not accept an empty profile.
            if not isinstance(self.recommender, OwnModel):
                raise
            scores = np.full((len(visitors), len(self.catalogue.items)), np.nan)
        return np.where(np.isnan(scores).all(axis=1, keepdims=True), self.catalogue.counts, scores)

    @cached_property
    def _visitors_list(self) -> Columns:
        [scores], order = self._visitors_scores(Profiles.of([VISITOR])), self.catalogue.most_rated
        order = order[~np.isnan(scores[order])]
        return order[np.argsort(-scores[order], kind="stable")]

    def open_to(self, hidden: ItemSets) -> NDArray[np.bool_]:
        """People x items: what may be on each list."""
        is_open = np.ones((len(hidden.sizes), len(self.catalogue.items)), bool)
        if self._allowed is not None:
            is_open &= self._allowed
        is_open[hidden.owners, hidden.items] = False
        if self._among:
            order = self.catalogue.most_rated
            is_open[:, order] &= is_open[:, order].cumsum(axis=1) <= self._among
        return is_open
