"""Which items to ask a new user about. No strategy is ever given a rating."""

import numpy as np
from numpy.typing import NDArray

from firstrate.content.hypercube.span import farthest_from_span
from firstrate.content.inference.belief import GENEROSITY, NOISE, describe, usual_richness
from firstrate.content.inference.liking import Floats
from firstrate.errors import InputError, suggest

STRATEGIES = ("random", "popular", "resolving", "informative")


class Questions:
    """Picks the next row of `attributes` to ask about. Ties go to the earlier row."""

    def __init__(
        self,
        strategy: str,
        attributes: NDArray[np.number],
        popularity: NDArray[np.integer] | None,
        prior: Floats | None = None,
    ) -> None:
        """With `prior`, `informative` reduces the uncertainty of `bayes_prior` instead."""
        if strategy not in STRATEGIES:
            raise InputError(f"Unknown strategy '{strategy}'. {suggest(strategy, STRATEGIES)}")
        if strategy == "popular" and popularity is None:
            raise InputError("The strategy 'popular' needs each item's number of ratings.")
        self._strategy, self._attributes, self._popularity = strategy, attributes, popularity
        self._open = np.ones(len(attributes), bool)
        self._answered: list[int] = []
        if strategy == "informative":
            features = describe(attributes, prior, 0, usual_richness(attributes)).features
            self._covariance = GENEROSITY**2 + features @ features.T

    def next(self) -> int | None:
        """The best item that is neither answered nor skipped, if any is left."""
        if not self._open.any():
            return None
        return int(np.where(self._open, self._merits(), -np.inf).argmax())

    def skip(self, item: int) -> None:
        """The user cannot rate this item, so nothing was learned."""
        self._open[item] = False

    def answer(self, item: int) -> None:
        self._open[item] = False
        self._answered.append(item)
        if self._strategy == "informative":
            shared = self._covariance[item].copy()
            self._covariance -= np.outer(shared, shared / (shared[item] + NOISE**2))

    def _merits(self) -> Floats:
        if self._strategy == "informative":
            # The fall in variance over the pool, rounded so that float noise breaks no tie.
            joint = self._covariance
            return np.round(np.einsum("ij,ij->i", joint, joint) / (joint.diagonal() + NOISE**2), 11)
        if self._strategy == "resolving":
            return farthest_from_span(self._attributes, self._attributes[self._answered])
        if self._strategy == "popular":
            return np.asarray(self._popularity, np.float64)
        return np.zeros(len(self._open))


def order(
    strategy: str,
    attributes: NDArray[np.number],
    popularity: NDArray[np.integer] | None,
    length: int,
) -> NDArray[np.int64]:
    """The first `length` rows to ask about, of a pool that is already in random order.

    >>> order("popular", np.eye(3), np.array([5, 9, 5]), 3).tolist()
    [1, 0, 2]
    """
    questions = Questions(strategy, attributes, popularity)
    asked: list[int] = []
    while len(asked) < length and (item := questions.next()) is not None:
        questions.answer(item)
        asked.append(item)
    return np.array(asked, np.int64)
