"""Questions chosen for what their answers reveal about the top of a user's list."""

from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Integers
from firstrate.asking.covariances import AnswerStatistics
from firstrate.asking.plain import BestKnown, FixedOrder, in_front
from firstrate.asking.worth import most_revealing
from firstrate.core.profiles import Profile
from firstrate.core.training import Training
from firstrate.errors import InputError

# The most rated items follow a design of this many.
DESIGNED = 40
BATCH_USERS = 16


class Revealing(BestKnown):
    """`variety`, from 0 to 1, steers away from near twins of the items asked, such as sequels."""

    def __init__(self, variety: float = 0) -> None:
        if not isinstance(variety, int | float) or not 0 <= variety <= 1:
            raise InputError(f"variety is a number from 0 to 1, not {variety!r}.")
        self.variety = variety


class Designed(Revealing):
    """One set for everyone, in which each item adds the most to those before it."""

    def _order(self, training: Training) -> Columns:
        order = training.by_popularity
        asked, answers = np.empty((1, 0), np.int64), np.empty((1, 0, 2), bool)
        chosen = most_revealing(
            AnswerStatistics(training, order), asked, answers, DESIGNED, self.variety
        )
        return in_front(order, chosen[0])


class Adaptive(Revealing):
    """Each question is the one that reveals the most, given this user's answers so far."""

    KIND = "adaptive questions"
    STATE: ClassVar = FixedOrder.STATE | {
        "statistics": "statistics_",
        "relevant": "relevant_",
        "variety": "variety",
    }

    is_fixed = False

    def fit(self, training: Training) -> Self:
        super().fit(training)
        self.statistics_ = AnswerStatistics(training, self.order_)
        self.relevant_ = training.relevant
        return self

    @cached_property
    def places_(self) -> Integers:
        """Where each item stands in `order_`."""
        return np.argsort(self.order_)

    def ask(self, profile: Profile, count: int) -> Columns:
        asked = np.append(profile.items, profile.unknown).astype(np.int64)
        ratings = np.append(profile.ratings, np.full(len(profile.unknown), np.nan))
        _, used = np.unique(asked, return_index=True)
        used = used[self.places_[asked[used]] < self.statistics_.count]
        [chosen] = self._chosen(asked[None, used], ratings[None, used], count)
        rest = super().ask(profile._replace(unknown=np.append(asked, chosen)), count - len(chosen))
        return np.append(chosen, rest)

    def ask_many(self, asked: Columns, ratings: NDArray[np.float64]) -> Columns:
        """One more question for each user, from users x its own questions so far."""
        if (done := asked.shape[1]) >= self.statistics_.count:
            return np.full(len(asked), self.order_[done])
        batches = (slice(first, first + BATCH_USERS) for first in range(0, len(asked), BATCH_USERS))
        return np.concatenate(
            [self._chosen(asked[batch], ratings[batch], 1)[:, 0] for batch in batches]
        )

    def _chosen(self, asked: Columns, ratings: NDArray[np.float64], count: int) -> Columns:
        # In one order, so that rounding cannot make the order of the answers matter.
        order = np.argsort(self.places_[asked], axis=1)
        places = np.take_along_axis(self.places_[asked], order, axis=1)
        ratings = np.take_along_axis(ratings, order, axis=1)
        answers = np.stack([ratings >= self.relevant_, ratings < self.relevant_], axis=2)
        return self.order_[most_revealing(self.statistics_, places, answers, count, self.variety)]
