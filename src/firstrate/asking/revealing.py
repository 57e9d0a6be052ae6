"""Questions chosen for what their answers reveal about the top of a user's list."""

from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.asking.moments import Floats, Moments
from firstrate.asking.plain import BestKnown, by_fame, in_front
from firstrate.collaborative.profile import Columns, Profile

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

# The most rated items follow a design of this many.
DESIGNED = 40
# A question is judged on this many items: those that lead the user's list so far.
CONTENDERS = 100
FAME_POWER = 0.5
BATCH_USERS = 16


class Designed(BestKnown):
    """One set for everyone, in which each item adds the most to those before it."""

    def _order(self, training: "Training") -> Columns:
        order = by_fame(training)
        nothing = np.empty((1, 0), np.int64)
        chosen = most_revealing(Moments(training, order), nothing, nothing, nothing, DESIGNED)
        return in_front(order, chosen[0])


class Adaptive(BestKnown):
    """Each question is the one that reveals the most, given this user's answers so far."""

    is_fixed = False

    def fit(self, training: "Training") -> Self:
        super().fit(training)
        self.moments_, self.relevant_ = Moments(training, self.order_), training.relevant
        self.places_ = np.argsort(self.order_)
        return self

    def ask(self, profile: Profile, count: int) -> Columns:
        asked = np.append(profile.items, profile.unknown).astype(np.int64)
        ratings = np.append(profile.ratings, np.full(len(profile.unknown), np.nan))
        used = self.places_[asked] < self.moments_.count
        [chosen] = self._chosen(asked[None, used], ratings[None, used], count)
        rest = super().ask(profile._replace(unknown=np.append(asked, chosen)), count - len(chosen))
        return np.append(chosen, rest)

    def ask_many(self, asked: Columns, ratings: NDArray[np.float64]) -> Columns:
        """One more question for each user, from users x its own questions so far."""
        if (done := asked.shape[1]) >= self.moments_.count:
            return np.full(len(asked), self.order_[done])
        batches = (slice(it, it + BATCH_USERS) for it in range(0, len(asked), BATCH_USERS))
        return np.concatenate([self._chosen(asked[it], ratings[it], 1)[:, 0] for it in batches])

    def _chosen(self, asked: Columns, ratings: NDArray[np.float64], count: int) -> Columns:
        # In one order, so that rounding cannot make the order of the answers matter.
        order = np.argsort(self.places_[asked], axis=1)
        places, ratings = (
            np.take_along_axis(it, order, 1) for it in (self.places_[asked], ratings)
        )
        liked, disliked = ratings >= self.relevant_, ratings < self.relevant_
        return self.order_[most_revealing(self.moments_, places, liked, disliked, count)]


def most_revealing(
    moments: Moments, asked: Columns, liked: NDArray, disliked: NDArray, count: int
) -> Columns:
    """Users x up to `count` further candidates. The other arrays are users x answers so far.

    A ridge regression predicts likes from answers. A candidate's worth is the variance of the
    contenders' likes that its answer would explain, beyond the questions before it.
    """
    users = np.arange(len(asked))[:, None]
    rows = (2 * asked[:, :, None] + [0, 1]).reshape(len(asked), -1)
    told = np.stack([liked, disliked], axis=2).reshape(rows.shape) - moments.answers[rows]
    whiten = np.linalg.inv(np.linalg.cholesky(moments.among[rows[:, :, None], rows[:, None]]))
    explained, effects = whiten @ moments.among[rows], whiten @ moments.across.T[rows]
    surprises = told.astype(np.float32)[:, None] @ whiten.mT
    likes = np.maximum(moments.likes + (surprises @ effects)[:, 0], moments.likes / 4)

    contenders = np.argsort(-likes, axis=1, kind="stable")[:, :CONTENDERS]
    likes = likes[users, contenders]
    left = moments.across[contenders] - effects.mT[users, contenders] @ explained
    left *= likes[:, :, None] ** FAME_POWER
    # Scaling all chances alike only tells how active someone is, and reorders nothing.
    scaling = likes[:, :, None] ** (1 + FAME_POWER)
    left -= scaling * (scaling.mT @ left / (scaling.mT @ scaling))

    chosen = asked
    for _ in range(min(count, moments.count - asked.shape[1])):
        for row in 2 * chosen[:, -1] + [[0], [1]] if chosen is not asked else ():
            own = moments.among[row, None] - explained[users, :, row[:, None]] @ explained
            spread = np.sqrt(own[users, :, row[:, None]])
            left -= left[users, :, row[:, None]].mT / spread * (own / spread)
            explained = np.append(explained, own / spread, axis=1)
        worth = _worth(moments.among, explained, left)
        worth[users, chosen] = -1
        # Among near equals the best known wins, whatever the rounding.
        best = np.argmax(worth >= 0.9999 * worth.max(axis=1, keepdims=True), axis=1)
        chosen = np.append(chosen, best[:, None], axis=1)
    return chosen[:, asked.shape[1] :]


def _worth(among: Floats, explained: Floats, left: Floats) -> Floats:
    """Users x candidates: what each one's two numbers would explain together."""

    def products(rows: Floats) -> Floats:
        squares = np.einsum("urc,urc->uc", rows, rows)
        mixed = np.einsum("urc,urc->uc", rows[:, :, ::2], rows[:, :, 1::2])
        return np.array([squares[:, ::2], squares[:, 1::2], mixed])

    prior = np.array([among.diagonal()[::2], among.diagonal()[1::2], among.diagonal(1)[::2]])
    like, dislike, both = prior[:, None] - products(explained)
    of_like, of_dislike, of_both = products(left)
    worth = dislike * of_like + like * of_dislike - 2 * both * of_both
    return np.maximum(worth, 0) / np.maximum(like * dislike - both**2, 1e-12)
