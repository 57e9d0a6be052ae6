"""What a question is worth: how far its answer would settle the close calls of a short list.

A ridge regression predicts a user's likes from their answers. A candidate's worth is the variance
of those likes that its answer would explain, beyond the questions before it. Every array's first
axis is the user, and no user's numbers depend on another's.
"""

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import AnyFloats, Columns
from firstrate.asking.covariances import AnswerStatistics

# Only this many items, which lead the user's list so far, are looked at.
CONTENDERS = 100
# An item that is surely on a short list, or surely off it, needs no question. So items count by how
# near their chance is to the one at this place: past the fifth, as the user has met some.
CUT, NARROWNESS = 7, 1.5


def most_revealing(
    statistics: AnswerStatistics,
    asked: Columns,
    answers: NDArray[np.bool_],
    count: int,
    variety: float,
) -> Columns:
    """Users x up to `count` further candidates, each chosen as if those before it were asked too.

    `asked` is users x candidates, and `answers` has the two numbers of each. With a `variety` of
    1, learning more about an item that was asked is worth nothing.
    """
    users, done = np.arange(len(asked))[:, None], asked.shape[1]
    rows = np.stack([2 * asked, 2 * asked + 1], axis=2).reshape(len(asked), -1)
    whiten = np.linalg.inv(np.linalg.cholesky(statistics.among[rows[:, :, None], rows[:, None]]))
    # Each row of these two is one independent part of the answers, and its covariances.
    on_answers, on_likes = whiten @ statistics.among[rows], whiten @ statistics.across.T[rows]
    surprises = (answers.reshape(rows.shape) - statistics.answers[rows])[:, None] @ whiten.mT
    likes = statistics.likes + (surprises @ on_likes)[:, 0]
    likes[users, asked] *= ~answers.any(axis=2)
    likes = np.maximum(likes, statistics.likes / 4)

    contenders = np.argsort(-likes, axis=1, kind="stable")[:, :CONTENDERS]
    unexplained = statistics.across[contenders] - on_likes.mT[users, contenders] @ on_answers
    likes = likes[users, contenders]
    doubt = np.exp(-np.minimum(NARROWNESS * np.log(likes / likes[:, :CUT][:, -1:]) ** 2, 6))
    for place in range(done, min(done + count, statistics.count)):
        if place > done:
            for row in (2 * asked[:, -1:], 2 * asked[:, -1:] + 1):
                part = statistics.among[row] - on_answers[users, :, row] @ on_answers
                spread = np.sqrt(part[users, :, row])
                unexplained -= unexplained[users, :, row].mT / spread * (part / spread)
                on_answers = np.append(on_answers, part / spread, axis=1)
        weights = doubt * (1 - variety * (contenders[:, :, None] == asked[:, None]).any(axis=2))
        reordering = _reordering(unexplained, likes, weights.astype(np.float32))
        worth = _explained(statistics.among, on_answers, reordering)
        worth[users, asked] = -1
        # Among near equals the best known wins, whatever the rounding.
        best = np.argmax(worth >= 0.9999 * worth.max(axis=1, keepdims=True), axis=1)
        asked = np.append(asked, best[:, None], axis=1)
    return asked[:, done:]


def _reordering(covariances: AnyFloats, likes: AnyFloats, weights: AnyFloats) -> AnyFloats:
    """The contenders' weighted covariances, less the part that scales all their chances alike.

    That part only tells how active someone is.
    """
    weighted, scaling = weights[:, :, None] * covariances, (weights * likes)[:, :, None]
    weighted -= scaling * (scaling.mT @ weighted / (scaling.mT @ scaling + 1e-30))
    return weighted


def _explained(among: AnyFloats, on_answers: AnyFloats, covariances: AnyFloats) -> AnyFloats:
    """For each candidate, the variance that its two numbers would explain together."""

    def products(rows: AnyFloats) -> AnyFloats:
        squares = np.einsum("urc,urc->uc", rows, rows)
        mixed = np.einsum("urc,urc->uc", rows[:, :, ::2], rows[:, :, 1::2])
        return np.array([squares[:, ::2], squares[:, 1::2], mixed])

    prior = np.array([among.diagonal()[::2], among.diagonal()[1::2], among.diagonal(1)[::2]])
    like, dislike, both = prior[:, None] - products(on_answers)
    of_like, of_dislike, of_both = products(covariances)
    worth = dislike * of_like + like * of_dislike - 2 * both * of_both
    return np.maximum(worth, 0) / np.maximum(like * dislike - both**2, 1e-12)
