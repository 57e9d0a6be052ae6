"""firstrate's own recommender for a user's first ratings.

Experts describe up to 160 candidates: their trend, their links to the profile, what similar users
liked, their attributes and titles. Some are fitted, and some keep learning. A logistic regression
orders the candidates. It starts from the best plain list, and learns from rehearsals with earlier
newcomers how far each expert deserves trust.
"""

from collections.abc import Iterator
from copy import copy, deepcopy
from typing import ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from firstrate.arrays import AnyFloats, Columns, Floats32, Integers, offsets_of
from firstrate.collaborative.item_sums import EMPTY
from firstrate.collaborative.live.trend import best_half_life
from firstrate.collaborative.stacking.candidates import Guesses
from firstrate.collaborative.stacking.experts import Experts
from firstrate.collaborative.stacking.live_experts import LiveExperts
from firstrate.collaborative.stacking.logistic import Ranker
from firstrate.collaborative.stacking.panel import (
    BATCH_USERS,
    FIRST_PLAIN_LIST,
    LIVE_TREND,
    consult,
)
from firstrate.collaborative.stacking.training_pairs import rehearse
from firstrate.collaborative.training import sampled
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.errors import InputError
from firstrate.ranking.lists import ScoreRows


class Newcomer(Recommender):
    """Ranks the catalogue for a user of whom little is known.

    `max_items` bounds the largest tables, those of the personas, to the most rated items.

    `rankers_` has one ranker each for visitors, for those who show items, and for those who were
    asked and did not know an item.

    >>> import firstrate
    >>> log = firstrate.load("demo").before(moment=8.5e8)
    >>> model = Newcomer().fit(Training.of(log, relevant_rating=4, seed=0))
    >>> len(model.score(firstrate.Profile(np.array([0]), np.array([5.0])))) == len(log.items)
    True
    """

    KIND = "newcomer"
    STATE: ClassVar = {"items": "width_", "experts": "experts_", "rankers": "rankers_"}
    STATE |= {"live_experts": "live_"}
    history_length = LiveExperts.history_length
    experts_: Experts | None = None
    live_: LiveExperts | None = None

    def __init__(self, max_items: int = 6000) -> None:
        if not isinstance(max_items, int | np.integer) or max_items < 1:
            raise InputError(f"max_items must be a whole number from 1, not {max_items!r}.")
        self.max_items = max_items

    @property
    def is_live(self) -> bool:
        return self.live_ is not None

    def fit(self, training: Training) -> Self:
        self.width_ = len(training.items)
        if not len(training.rows.items):
            return self
        sample, half_life = sampled(training), best_half_life(training, is_live=True)
        in_time = bool(training.rehearsal and training.rehearsal.in_time)
        # BLAS rounds differently with each number of threads.
        with threadpool_limits(1, "blas"):
            plain, pairs = rehearse(sample, self.max_items, half_life)
            start = LIVE_TREND if in_time else FIRST_PLAIN_LIST + plain
            self.rankers_ = [Ranker(of_kind, start) for of_kind in pairs]
            self.experts_ = Experts(sample, self.max_items)
        self.experts_.follow(plain)
        self.live_ = LiveExperts(training if in_time else sample, half_life)
        return self

    def update(self, update: Update) -> None:
        assert self.live_ is not None
        self.live_.update(update)
        self.width_ = update.width

    def branch(self) -> Self:
        branch = copy(self)
        branch.live_ = deepcopy(self.live_)
        return branch

    def shortlists(self, profiles: Profiles, counts: Integers) -> ScoreRows:
        """The candidates, which come before all other items."""
        if self.experts_ is None:
            return ScoreRows(*ItemSets.empty(len(counts)), np.empty(0), np.arange(len(counts)))
        batches = [(candidates, scores) for _, candidates, scores in self._ranked(profiles)]
        items, scores = (np.concatenate(parts) for parts in zip(*batches, strict=True))
        is_candidate = items != EMPTY
        start = offsets_of(is_candidate.sum(axis=1))
        return ScoreRows(start, items[is_candidate], scores[is_candidate], np.arange(len(counts)))

    def score_many(self, profiles: Profiles) -> Floats32:
        """Candidates score from 0 up, and the other items below them, by a rough chance."""
        scores = np.zeros((len(profiles), self.width_), np.float32)
        if self.experts_ is None:
            return scores
        for first, (guesses, candidates, log_odds) in enumerate(self._ranked(profiles)):
            rows = scores[first * BATCH_USERS :][:BATCH_USERS]
            chances: AnyFloats = self.experts_.all_guesses(guesses)
            if self.live_ is not None:
                chances = self.live_.refreshed(chances)
            rows[:] = np.log(chances / (2 * chances.max(axis=1, keepdims=True)))
            users, places = np.nonzero(candidates != EMPTY)
            rows[users, candidates[users, places]] = log_odds[users, places]
        return scores

    def _ranked(self, profiles: Profiles) -> Iterator[tuple[Guesses, Columns, Floats32]]:
        """For each batch, the guesses, the candidates and their scores."""
        assert self.experts_ is not None
        for first in range(0, len(profiles), BATCH_USERS):
            batch = profiles.part(slice(first, first + BATCH_USERS))
            answers, guesses, kinds, candidates, features = consult(
                self.experts_, self.live_, batch, batch.rated
            )
            log_odds = np.zeros(candidates.shape, np.float32)
            for kind in set(kinds.tolist()):
                self.rankers_[kind].score(features, kinds == kind, log_odds)
            self.experts_.adjust(log_odds, answers, candidates)
            lowest = log_odds.min(axis=1, keepdims=True, where=candidates != EMPTY, initial=np.inf)
            yield guesses, candidates, log_odds - lowest
