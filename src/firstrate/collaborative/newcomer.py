"""firstrate's own recommender for a user's first ratings."""

from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative import validation
from firstrate.collaborative.evidence import LIKELY, LINKED, Evidence
from firstrate.collaborative.profile import Profile
from firstrate.collaborative.ranker import Ranker
from firstrate.seeds import generator

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

FOLDS = 5
VALIDATION_USERS = 2000
SIZES = (1, 2, 3, 5, 7, 10, 20, 50)


class Newcomer:
    def __init__(self, max_items: int = 6000) -> None:
        self.max_items = max_items

    def fit(self, training: "Training") -> "Newcomer":
        rated, liked = validation.item_counts(training)
        self.popularity_ = (liked + rated / (1 + rated)) / (1 + liked.max(initial=0))
        self.items_ = validation.most_rated(training, np.maximum(rated, 1), self.max_items)
        self.columns_ = np.full(len(rated), -1)
        self.columns_[self.items_] = np.arange(len(self.items_))
        targets = min(max(int((rated >= 10).sum()), 500), len(self.items_))
        users = validation.shuffled_users(training)

        def learn(users: validation.Indices) -> Evidence:
            ratings = training.matrix[users][:, self.items_]
            ratings = ratings[np.diff(ratings.indptr) > 0]
            ratings.sort_indices()
            return Evidence(ratings, training.relevant, targets, generator(training.seed, "groups"))

        able = validation.able_to_validate(training, users)
        size = min(ceil(len(able) / FOLDS), VALIDATION_USERS)
        features, hits = [], []
        for start in range(0, min(len(able), VALIDATION_USERS), size):
            held_out = able[start : start + size]
            evidence = learn(users[~np.isin(users, held_out)])
            for trial in validation.draw_trials(training, held_out, SIZES):
                known = self._known(trial.profile)
                weights = evidence.weigh(known)
                candidates = evidence.candidates(known, evidence.chances(weights, targets))
                if len(candidates) == LIKELY + LINKED:
                    features.append(evidence.features(known, weights, candidates))
                    hits.append((self.items_[candidates, None] == trial.liked).any(axis=1))
        self._lists = np.array(features), np.array(hits)
        self.ranker_ = Ranker(*self._lists, generator(training.seed, "ranker"))
        self.evidence_ = learn(users)
        return self

    def _known(self, profile: Profile) -> Profile:
        columns = self.columns_[profile.items]
        return Profile(columns[columns >= 0], profile.ratings[columns >= 0])

    def score(self, profile: Profile) -> NDArray[np.float64]:
        known, evidence = self._known(profile), self.evidence_
        weights = evidence.weigh(known)
        chances = evidence.chances(weights)
        candidates = evidence.candidates(known, chances)
        order = np.argsort(self.ranker_(evidence.features(known, weights, candidates)))
        chances[candidates[order]] = np.sort(chances[candidates])
        scores = 1e-3 * self.popularity_
        scores[self.items_] = chances
        return scores

    def explain(self, profile: Profile, items: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each of `items`, the profile item that is most closely linked to it, or -1."""
        known, evidence = self._known(profile), self.evidence_
        reasons = np.full(len(items), -1)
        for at, column in enumerate(self.columns_[items]):
            if 0 <= column < evidence.targets and len(known.items):
                reasons[at] = self.items_[
                    known.items[evidence.together[known.items, column].argmax()]
                ]
        return reasons
