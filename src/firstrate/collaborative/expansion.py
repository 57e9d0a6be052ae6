"""Profile expansion: growing a profile by an expression, then asking the kNN."""

from collections.abc import Callable, Hashable, Mapping
from time import perf_counter
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.expressions import (
    PAPER_EXPANDERS,
    SERIAL,
    UNION,
    Addition,
    Expression,
    as_lists,
    from_lists,
    parse,
)
from firstrate.collaborative.knn import expanders as steps
from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.collaborative.knn.search import rounded
from firstrate.collaborative.knn.user_knn import Neighbourhood, UserKNN
from firstrate.collaborative.profile import in_item_order
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import Profile
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.ranking.lists import Scored, best, mask, tie_salt

Value = TypeVar("Value")
Added = dict[int, float]
"""The items added to the shown profile, with their assumed ratings."""
State = frozenset[tuple[int, float]]
"""The same as a key, which is equal for expressions that arrive at the same profile."""


class Expansions:
    """Any number of expansions of one shown profile. Work that they share is done once."""

    def __init__(
        self,
        knn: UserKNN,
        similarity: ItemSimilarity,
        expanders: Mapping[str, Any],
        shown: Profile,
    ) -> None:
        self._knn, self._similarity, self._expanders = knn, similarity, expanders
        self._training = training = knn.training_
        shown = in_item_order(training, shown)
        self._shown = dict(zip(shown.items.tolist(), shown.ratings.tolist(), strict=True))
        self._salt = tie_salt(training, shown)
        self._done: dict[Hashable, tuple[Any, float]] = {}
        self._charged: dict[Hashable, float] = {}

    def score(self, expression: Expression | None) -> tuple[Scored, float]:
        """The kNN's scores after expansion, and the seconds they would take with nothing shared."""
        if not self._shown:
            return self._knn.for_visitor(), 0.0
        self._charged = {}
        near = self._neighbourhood(frozenset(self.added(expression).items()))
        return self._knn.scored(near), sum(self._charged.values())

    def added(self, expression: Expression | None, before: Added | None = None) -> Added:
        """What `expression` adds to the shown profile and the items `before`, with those."""
        before = before or {}
        if expression is None:
            return before
        if isinstance(expression, Addition):
            return before | self._step(expression, frozenset(before.items()))
        if expression.operator == SERIAL:
            for part in expression.parts:
                before = self.added(part, before)
            return before
        votes: dict[int, list[float]] = {}
        for part in expression.parts:
            for item, rating in self.added(part, before).items():
                votes.setdefault(item, []).append(rating)
        needed = 1 if expression.operator == UNION else len(expression.parts)
        return before | {
            item: sum(ratings) / len(ratings)
            for item, ratings in votes.items()
            if len(ratings) >= needed and item not in before
        }

    def _once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute at most once, and charge the time to every method that asks.

        `compute` must not call this again, or a later method would miss the inner charge.
        """
        if key not in self._done:
            start = perf_counter()
            self._done[key] = compute(), perf_counter() - start
        value, self._charged[key] = self._done[key]
        return value

    def _profile(self, state: State) -> Profile:
        pairs = sorted([*self._shown.items(), *state])
        items = np.array([item for item, _ in pairs], np.int64)
        return Profile(items, np.array([rating for _, rating in pairs], np.float64))

    def _neighbourhood(self, state: State) -> Neighbourhood:
        return self._once(
            ("neighbours", state), lambda: self._knn.neighbourhood(self._profile(state), self._salt)
        )

    def _affinity(self, state: State) -> steps.Affinity:
        return self._once(
            ("affinity", state),
            lambda: steps.affinity(self._training, self._similarity, self._profile(state)),
        )

    def _step(self, step: Addition, state: State) -> Added:
        name, count = step
        if name not in PAPER_EXPANDERS:
            return self._method_step(step, state)
        candidates = self._candidates(name, state)

        def choose() -> Added:
            places = self._best(Scored(candidates.items, rounded(candidates.scores)), state, count)
            return _as_added(candidates.items[places], candidates.ratings[places])

        return self._once((step, state), choose)

    def _method_step(self, step: Addition, state: State) -> Added:
        name, count = step
        model, profile = self._expanders[name], self._profile(state)
        if hasattr(model, "expand"):
            return self._once((step, state), lambda: _as_added(*model.expand(profile, count)[:2]))
        scores = self._once(("scores", name, state), lambda: model.score(profile))

        def rate_best() -> Added:
            """At the method's own prediction, or else at the top of the scale."""
            items = self._best(Scored(np.arange(len(scores)), scores), state, count)
            if len(items) and hasattr(model, "predict_ratings"):
                return _as_added(items, model.predict_ratings(profile, items))
            return dict.fromkeys(items.tolist(), float(self._training.scale.max))

        return self._once((step, state), rate_best)

    def _candidates(self, name: str, state: State) -> steps.Candidates:
        training, key = self._training, ("candidates", name, state)
        if name == "ig":
            sums = self._affinity(state)
            return self._once(key, lambda: steps.item_global(training, sums))
        near = self._neighbourhood(state)
        if name == "mr":
            return steps.most_rated(near)
        if name == "ln":
            return steps.local_neighbours(near, self._affinity(state))
        return self._once(key, lambda: steps.local_clustering(training, near, self._profile(state)))

    def _best(self, scored: Scored, state: State, count: int) -> NDArray[np.int64]:
        known = np.array([*self._shown, *dict(state)], np.int64)
        keys = self._training.item_keys
        return best(*scored, mask(known, len(keys)), keys, np.uint64(self._salt), count)


def _as_added(items: NDArray[np.int64], ratings: NDArray[np.float64]) -> Added:
    return dict(zip(items.tolist(), ratings.tolist(), strict=True))


class ExpandedKNN(Recommender):
    """The kNN on an expanded profile, as a method of its own.

    `expression` is an expansion such as "mr2>ig2". `knn` holds the arguments of `UserKNN`.
    `expanders` holds a fitted method for each step that is not one of the paper's four.

    >>> import firstrate
    >>> training = Training.of(firstrate.load("demo"), relevant_rating=4, seed=0)
    >>> model = ExpandedKNN("mr2>ig2", {"similarity": "cosine"}).fit(training)
    >>> len(model.added(Profile(np.array([0]), np.array([5.0]))).items)
    4
    """

    KIND = "expanded knn"
    STATE: ClassVar = {"knn": "knn_", "expanders": "expanders"}

    holds_histories = True

    def __init__(
        self,
        expression: str | Expression | None,
        knn: Mapping[str, Any],
        expanders: Mapping[str, Any] | None = None,
    ) -> None:
        self.knn, self.expanders = dict(knn), dict(expanders or {})
        names = [*PAPER_EXPANDERS, *self.expanders]
        self.expression = parse(expression, names) if isinstance(expression, str) else expression

    def fit(self, training: Training) -> Self:
        self.knn_ = UserKNN(**self.knn).fit(training)
        self.similarity_ = ItemSimilarity(stored_bytes=0).fit(training)
        return self

    def state(self) -> dict[str, Any]:
        return super().state() | {"expression": self.expression and as_lists(self.expression)}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.expression = state["expression"] and from_lists(state["expression"])
        knn = self.knn_
        self.similarity_ = ItemSimilarity(stored_bytes=0).fit(knn.training_, knn.postings_)

    def score(self, profile: Profile) -> NDArray[np.float64]:
        return self.knn_.spread(self._expansions(profile).score(self.expression)[0])

    def added(self, profile: Profile) -> Profile:
        """The items that the expression adds, in the order chosen, and their assumed ratings."""
        added = self._expansions(profile).added(self.expression)
        return Profile(np.array(list(added), np.int64), np.round(list(added.values()), 9))

    def _expansions(self, profile: Profile) -> Expansions:
        return Expansions(self.knn_, self.similarity_, self.expanders, profile)
