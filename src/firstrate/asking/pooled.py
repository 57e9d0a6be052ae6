"""The content protocol's strategies, put to a person. They need nobody else's ratings."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Columns, Profile
from firstrate.collaborative.training import Training
from firstrate.content.asking import Questions
from firstrate.content.prior import Prior
from firstrate.content.ranker import prior_of
from firstrate.seeds import generator

# A question about an unseen item is wasted, so each pool holds the next most rated items.
POOL = 100
# A strategy is told of at most this many other ratings. More would only slow it.
REMEMBERED = 400


class Pooled:
    """Asks about a pool of items in the order of a strategy of `content.asking`, then the next."""

    def __init__(self, strategy: str = "informative") -> None:
        self.strategy = strategy

    def fit(self, training: Training) -> Self:
        return self.start_from(training.attributes, prior_of(training), training.seed)

    def start_from(self, attributes: NDArray[np.uint8], prior: Prior, seed: int) -> Self:
        """`fit`, from what a catalogue file holds."""
        self.attributes_, self.prior_ = attributes, prior
        order = np.argsort(-prior.counts, kind="stable")
        if self.strategy == "random":
            draws = generator(seed, "ask").random(len(order))
            order = order[np.argsort(np.arange(len(order)) // POOL + draws)]
        self.order_ = order
        return self

    def ask(self, profile: Profile, count: int) -> Columns:
        answered, chosen = profile.items.tolist(), list[int]()
        asked = {*answered, *profile.unknown.tolist()}
        for start in range(0, len(self.order_), POOL):
            pool = self.order_[start : start + POOL]
            if len(chosen) == count or asked.issuperset(pool.tolist()):
                continue
            rows = np.concatenate([pool, np.setdiff1d(answered + chosen, pool)[:REMEMBERED]])
            rows = rows.astype(np.int64)
            questions = Questions(
                self.strategy,
                self.attributes_[rows],
                self.prior_.counts[rows],
                self.prior_.rows(rows),
            )
            for place in np.flatnonzero(np.isin(rows, answered + chosen)).tolist():
                questions.answer(place)
            for place in np.flatnonzero(np.isin(rows, profile.unknown)).tolist():
                questions.skip(place)
            while len(chosen) < count and (best := questions.next()) is not None:
                questions.answer(best)
                chosen.append(int(rows[best]))
        return np.array(chosen, np.int64)
