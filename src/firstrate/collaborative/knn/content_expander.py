"""`cb`: expansion by the items nearest to the user's hypercube vertex."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from firstrate.core.catalogue import Catalogue, has_attributes
from firstrate.core.profiles import Profile
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.seeds import derive_seed


class ContentExpander(Recommender):
    """Fits Algo2 to the profile, over all of the catalogue's attributes."""

    KIND = "hypercube expander"
    STATE: ClassVar = {"seed": "seed_"}

    def fit(self, training: Training) -> Self:
        self.seed_ = derive_seed(training.seed, "content expander")
        self._restore({}, training.data.catalogue)
        return self

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.attributes_, self.scale_ = catalogue.attributes, catalogue.scale
        self.described_ = has_attributes(catalogue.attributes)

    def score(self, profile: Profile) -> NDArray[np.float64]:
        scores = np.full(len(self.attributes_), np.nan)
        if self.described_[profile.items].any():
            distances = self._model(profile).distances(self.attributes_)
            scores[self.described_] = -distances[self.described_]
        return scores

    def predict_ratings(self, profile: Profile, items: NDArray[np.int64]) -> NDArray[np.float64]:
        return self._model(profile).predict(self.attributes_[items])

    def _model(self, profile: Profile) -> Any:
        # Opening any model file imports this module, and few of them need the solver.
        from firstrate.content.hypercube.regressor import HypercubeRegressor

        known = self.described_[profile.items]
        model = HypercubeRegressor(scale=self.scale_, dont_care=True, random_state=self.seed_)
        # Weighted means that earlier expanders gave can pass the scale's ends by a rounding error.
        ratings = np.clip(profile.ratings[known], self.scale_.min, self.scale_.max)
        return model.fit(self.attributes_[profile.items[known]], ratings)
