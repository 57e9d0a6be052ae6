"""A content method as a recommender: a new regressor for each profile, over all attributes."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from firstrate.arrays import Columns, Floats
from firstrate.content.prior import Prior, prior_of
from firstrate.core.catalogue import Catalogue, has_attributes
from firstrate.core.profiles import Profile, Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.methods.answers import read_predictions
from firstrate.methods.building import builder, load_class
from firstrate.methods.interfaces import named
from firstrate.methods.method import Method
from firstrate.methods.registry import METHODS
from firstrate.seeds import derive_seed

# Attributes cannot tell a classic from a film that nobody saw, so only these are ranked.
WELL_KNOWN = 1000
# This share of the scale carries the order among equal predictions.
ORDER_SHARE = 1e-8


class ContentRanker(Recommender):
    """Scores the `among` most rated items by their predicted rating. Ties go to the more rated.

    Of other users it knows only each item's count, and the prior if the method takes one.
    """

    KIND = "content method"
    STATE: ClassVar = {"among": "among"}

    relates_items_by_attributes = True

    def __init__(self, method: Method, among: int = WELL_KNOWN) -> None:
        self.method, self.among = method, among

    def fit(self, training: Training) -> Self:
        counts = training.item_counts.astype(np.int32)
        prior = Prior(np.empty((len(counts), 0), np.float32), counts)
        if "other users" in self.method.needs:
            prior = prior_of(training)
        return self.start_from(training.data.catalogue, prior, training.seed)

    def start_from(self, catalogue: Catalogue, prior: Prior, seed: int) -> Self:
        """`fit`, without anyone's ratings."""
        self.attributes_, self.scale_ = catalogue.attributes, catalogue.scale
        self.prior_, self.seed_ = prior, seed
        self.usable_ = has_attributes(self.attributes_) | ("other users" in self.method.needs)
        known = np.argsort(-prior.counts, kind="stable")
        self.order_ = known[self.usable_[known]]
        return self

    def state(self) -> dict[str, Any]:
        """A built-in regressor is stored by name, as a file that named a module could run any."""
        method = self.method
        source = method.module, method.attribute, method.role
        names = [
            name
            for name, known in METHODS.items()
            if (known.module, known.attribute, known.role) == source
        ]
        return super().state() | {
            "regressor": names[0] if names and method.given is None else load_class(method),
            "params": method.params,
            "needs": list(method.needs),
            "prior": self.prior_.table,
            "counts": self.prior_.counts,
            "seed": self.seed_,
        }

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        regressor = state["regressor"]
        if isinstance(regressor, str):
            method = METHODS[regressor]
        else:
            method = named("own", regressor, "regressor", Path())._replace(needs=state["needs"])
        self.method = method._replace(params=state["params"])
        self.start_from(catalogue, Prior(state["prior"], state["counts"]), state["seed"])

    def regressor(self, profile: Profile) -> Any:
        """Fit a regressor to the profile's usable items, in one order whatever theirs was."""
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
