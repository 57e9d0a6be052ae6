"""firstrate's own recommender for a user's first ratings.

Three experts read a profile: a mixture over the training users, a small network, and links between
items. A ranker orders their best candidates. It learns whom to trust from simulated newcomers,
each judged by experts that never saw them.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.catalogue import Catalogue, Indices, checked_cap
from firstrate.collaborative.profile import Profile, Recommender
from firstrate.collaborative.stacking.experts import Experts, Opinion, Reach
from firstrate.collaborative.stacking.ranker import Ranker
from firstrate.collaborative.stacking.residuals import Floats, logit
from firstrate.collaborative.validation import draw_trials, held_out_groups, shuffled_users
from firstrate.seeds import generator

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

FOLDS = 4
SIZES = (1, 2, 3, 5, 7, 10, 20, 50)
MIN_LISTS = 100
POPULARITY_SHARE = 0.05


class Newcomer(Recommender):
    """Models the `max_items` most rated items, and ranks the others by popularity.

    `experts_` and `ranker_` hold what was learned, and `lists_` counts the simulated newcomers.
    With too few of those, `ranker_` is None and the experts' own order stands.
    """

    def __init__(self, max_items: int = 6000) -> None:
        self.max_items = checked_cap(max_items)

    def fit(self, training: "Training") -> Self:
        self.catalogue_ = Catalogue(training, self.max_items)
        users = shuffled_users(training)
        self.ranker_ = self._ranker(training, users)
        self.experts_ = self._experts(training, users)
        return self

    def score(self, profile: Profile) -> NDArray[np.float64]:
        catalogue = self.catalogue_
        if self.experts_ is None:
            return catalogue.popularity.copy()
        opinion = self.experts_.consult(catalogue.known(profile))
        # Someone whose likes reach the rarer modelled items will also like those past the cap.
        rare = slice(len(catalogue.items) // 2, None)
        reach = opinion.chances[rare].sum() / (
            catalogue.popularity[catalogue.items[rare]].sum() or 1
        )
        scores = catalogue.popularity * max(reach, 0.01)
        scores[catalogue.items] *= POPULARITY_SHARE
        scores[catalogue.items] += (1 - POPULARITY_SHARE) * opinion.chances
        # The candidates only trade places, so that their scores still compare with the others'.
        candidates = self.experts_.candidates(opinion)
        ranked = catalogue.items[
            candidates[np.argsort(self._log_odds(self.experts_, opinion, candidates))]
        ]
        scores[ranked] = np.sort(scores[ranked])
        return scores

    def _log_odds(self, experts: Experts, opinion: Opinion, columns: Indices) -> Floats:
        log_odds, targets = logit(opinion.chances[columns]), columns < experts.reach.targets
        if self.ranker_ is not None and targets.any():
            corrections = self.ranker_.corrections(experts.features(opinion, columns[targets]))
            log_odds[targets] += corrections - corrections.mean()
        return log_odds

    def _experts(self, training: "Training", users: Indices) -> Experts | None:
        ratings, reach = self.catalogue_.ratings(training, users), Reach.of(self.catalogue_.raters)
        return Experts(ratings, training.relevant, reach, training.seed) if ratings.nnz else None

    def _ranker(self, training: "Training", users: Indices) -> Ranker | None:
        groups = held_out_groups(training, users, FOLDS)
        lists = [entry for group in groups for entry in self._lists(training, users, group)]
        self.lists_ = len(lists)
        if len(lists) < MIN_LISTS:
            return None
        features, hits = map(np.array, zip(*lists, strict=True))
        return Ranker(features, hits, generator(training.seed, "ranker"))

    def _lists(
        self, training: "Training", users: Indices, held_out: Indices
    ) -> Iterator[tuple[Floats, NDArray[np.bool_]]]:
        """Each simulated newcomer's candidates: their features, and which were liked."""
        experts = self._experts(training, users[~np.isin(users, held_out)])
        if experts is None:
            return
        for profile, liked in draw_trials(training, held_out, SIZES):
            opinion = experts.consult(self.catalogue_.known(profile), experts.reach.targets)
            candidates = experts.candidates(opinion)
            hits = (self.catalogue_.items[candidates, None] == liked).any(axis=1)
            if len(hits) == experts.reach.candidates and hits.any():
                yield experts.features(opinion, candidates), hits
