"""A content method as a recommender: a new regressor for each profile, over all attributes."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Columns, Profile, Profiles, Recommender
from firstrate.collaborative.training import Training
from firstrate.content.prior import Prior, learn_prior
from firstrate.datasets.data import Ratings, has_attributes
from firstrate.methods.answers import Floats, read_predictions
from firstrate.methods.building import builder
from firstrate.methods.method import Method
from firstrate.scale import Scale
from firstrate.seeds import derive_seed

# Attributes cannot tell a classic from a film that nobody saw, so only these are ranked.
WELL_KNOWN = 1000
# This share of the scale carries the order among equal predictions.
ORDER_SHARE = 1e-8


def prior_of(training: Training) -> Prior:
    start, items, codes, levels = training.rows
    users = np.repeat(np.arange(len(training.users), dtype=np.int32), np.diff(start))
    ratings = Ratings(users, items.view(np.int32), levels.astype(np.float32)[codes])
    return learn_prior(ratings, training.attributes, training.scale, training.seed)


class ContentRanker(Recommender):
    """Scores the `among` most rated items by their predicted rating. Ties go to the more rated.

    Of other users it knows only each item's count, and the prior if the method takes one.
    """

    relates_items_by_attributes = True

    def __init__(self, method: Method, among: int = WELL_KNOWN) -> None:
        self.method, self.among = method, among

    def fit(self, training: Training) -> Self:
        counts = training.item_counts.astype(np.int32)
        prior = Prior(np.empty((len(counts), 0), np.float32), counts)
        if "other users" in self.method.needs:
            prior = prior_of(training)
        return self.start_from(training.attributes, prior, training.scale, training.seed)

    def start_from(
        self, attributes: NDArray[np.uint8], prior: Prior, scale: Scale, seed: int
    ) -> Self:
        """`fit`, from what a catalogue file holds."""
        self.attributes_, self.prior_, self.scale_, self.seed_ = attributes, prior, scale, seed
        self.usable_ = has_attributes(attributes) | ("other users" in self.method.needs)
        known = np.argsort(-prior.counts, kind="stable")
        self.order_ = known[self.usable_[known]]
        return self

    def regressor(self, profile: Profile) -> Any:
        """Fitted to the profile's usable items, in one order whatever order they came in."""
        order = np.argsort(profile.items)
        order = order[self.usable_[profile.items[order]]]
        if not len(order):
            return None
        items = profile.items[order]
        # Weighted means from an earlier expander can pass the scale's ends by a rounding error.
        ratings = profile.ratings[order].clip(self.scale_.min, self.scale_.max)
        model = builder(self.method, scale=self.scale_)(derive_seed(self.seed_, "model"))
        model.fit(self.attributes_[items].astype(np.float64), ratings, **self._prior(items))
        return model

    def score_many(self, profiles: Profiles) -> Floats:
        items, scale = self.order_[: self.among], self.scale_
        places = np.linspace(0, ORDER_SHARE * scale.span, len(items))
        scores = np.full((len(profiles), len(self.attributes_)), np.nan)
        for row, profile in zip(scores, profiles, strict=True):
            ratings = finer = np.full(len(items), scale.typical)
            if (model := self.regressor(profile)) is not None:
                ratings = finer = self._predicted(model.predict, items)
                if hasattr(model, "preference"):
                    finer = self._predicted(model.preference, items)
            order = np.argsort(-finer, kind="stable")
            row[items[order]] = ratings[order].clip(scale.min, scale.max) - places
        return scores

    def predict_ratings(self, profile: Profile, items: Columns) -> Floats:
        return self.score(profile)[items].clip(self.scale_.min, self.scale_.max)

    def _predicted(self, predict: Any, items: Columns) -> Floats:
        answer = predict(self.attributes_[items].astype(np.float64), **self._prior(items))
        return read_predictions(answer, len(items))

    def _prior(self, items: Columns) -> dict[str, Floats]:
        return {"prior": self.prior_.rows(items)} if "other users" in self.method.needs else {}
