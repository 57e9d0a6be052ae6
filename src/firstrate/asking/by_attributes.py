"""Questions chosen for what the items' attributes would tell of a taste. No rating is read."""

from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Floats, Floats32
from firstrate.content.hypercube.span import farthest_from_span
from firstrate.content.inference.belief import GENEROSITY, NOISE, describe, usual_richness
from firstrate.content.prior import prior_of
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import Profile
from firstrate.core.storable import Storable
from firstrate.core.training import Training

# A question about an unseen item is wasted, so a pool holds the next most rated items.
POOL = 100
# A pool is joined by at most this many of the items answered before. More would only slow it.
REMEMBERED = 400


class Merits(Protocol):
    """What a question about each of some items is worth, given those that have been answered."""

    def now(self) -> Floats: ...
    def learn(self, item: int) -> None: ...


class ByAttributes(Storable):
    """Asks greedily about one pool of items, and then about the next. Ties go to the earlier."""

    STATE: ClassVar = {"order": "order_", "pool": "pool_", "prior": "prior_"}

    def fit(self, training: Training) -> Self:
        order = np.argsort(-training.item_counts, kind="stable")
        return self.start_from(training.attributes, order, self._prior(training))

    def start_from(
        self,
        attributes: NDArray[np.uint8],
        order: Columns,
        prior: Floats32 | None = None,
        pool: int = POOL,
    ) -> Self:
        """`fit`, without anyone's ratings. `prior` is the table that `bayes_prior` starts from."""
        self.attributes_, self.order_, self.prior_, self.pool_ = attributes, order, prior, pool
        return self

    def ask(self, profile: Profile, count: int) -> Columns:
        chosen: list[int] = []
        asked = np.append(profile.items, profile.unknown)
        for start in range(0, len(self.order_), self.pool_):
            pool = self.order_[start : start + self.pool_]
            if len(chosen) == count or np.isin(pool, asked).all():
                continue
            answered = np.array([*profile.items, *chosen], np.int64)
            items = np.append(pool, np.setdiff1d(answered, pool)[:REMEMBERED])
            merits = self._merits(items)
            for place in np.flatnonzero(np.isin(items, answered)).tolist():
                merits.learn(place)
            is_open = ~np.isin(items, answered) & ~np.isin(items, profile.unknown)
            while len(chosen) < count and is_open.any():
                best = int(np.where(is_open, merits.now(), -np.inf).argmax())
                merits.learn(best)
                is_open[best] = False
                chosen.append(int(items[best]))
        return np.array(chosen, np.int64)

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.attributes_ = catalogue.attributes

    def _prior(self, training: Training) -> Floats32 | None:
        return None

    def _merits(self, items: Columns) -> Merits:
        raise NotImplementedError


class Informative(ByAttributes):
    """Each question most reduces the uncertainty of `bayes`, or with a prior, of `bayes_prior`."""

    KIND = "informative questions"

    def _prior(self, training: Training) -> Floats32:
        return prior_of(training).table

    def _merits(self, items: Columns) -> Merits:
        prior = None if self.prior_ is None else self.prior_[items].astype(np.float64)
        return _FallInVariance(self.attributes_[items], prior)


class Spanning(ByAttributes):
    """Each item is the farthest from the span of those answered. Items that span also resolve."""

    KIND = "spanning questions"

    def _merits(self, items: Columns) -> Merits:
        return _DistanceFromSpan(self.attributes_[items])


class _FallInVariance:
    def __init__(self, attributes: NDArray[np.uint8], prior: Floats | None) -> None:
        features = describe(attributes, prior, 0, usual_richness(attributes)).features
        self._covariance = GENEROSITY**2 + features @ features.T

    def now(self) -> Floats:
        joint = self._covariance
        fall = np.einsum("ij,ij->i", joint, joint) / (joint.diagonal() + NOISE**2)
        return np.round(fall, 11)  # So that rounding noise breaks no tie.

    def learn(self, item: int) -> None:
        shared = self._covariance[item].copy()
        self._covariance -= np.outer(shared, shared / (shared[item] + NOISE**2))


class _DistanceFromSpan:
    def __init__(self, attributes: NDArray[np.uint8]) -> None:
        self._attributes = attributes
        self._answered: list[int] = []

    def now(self) -> Floats:
        return farthest_from_span(self._attributes, self._attributes[self._answered])

    def learn(self, item: int) -> None:
        self._answered.append(item)
