"""What every content method promises, whatever its model."""

from functools import partial

import numpy as np
import pytest

from firstrate.content.baselines.averages import Constant, ShrunkMean
from firstrate.content.baselines.forest import Forest
from firstrate.content.baselines.naive_bayes import NaiveBayesRegressor
from firstrate.content.baselines.network import Network
from firstrate.content.bayes import BayesRegressor
from firstrate.content.bayes_prior import PriorBayesRegressor
from firstrate.content.hybrid import HybridRegressor
from firstrate.content.hypercube.regressor import HypercubeRegressor
from firstrate.content.prior import learn_prior
from firstrate.core.data import Ratings
from firstrate.scale import Scale

X = (np.random.default_rng(0).random((200, 12)) < 0.4).astype(np.uint8)
STARS = Scale(1, 5, 1)
RATED = np.arange(24)
hybrid = partial(
    HybridRegressor, small="algo2", large="rf", solver="fast", time_limit=None, random_state=0
)
WITH_PREFERENCE = {
    "algo1": HypercubeRegressor,
    "algo2": partial(HypercubeRegressor, dont_care=True),
    "bayes": BayesRegressor,
    "bayes_prior": PriorBayesRegressor,
    "hybrid": partial(hybrid, switch=99),
}
METHODS = WITH_PREFERENCE | {
    "later hybrid": partial(hybrid, switch=1),
    "nb": NaiveBayesRegressor,
    "rf": lambda _: Forest(),
    "nn": lambda _: Network(),
    "constant": Constant,
    "shrunk": partial(ShrunkMean, imaginary_ratings=3),
}


def fitted(name, scale, y):
    """The model, and what else it needs to predict all of X."""
    if name != "bayes_prior":
        return METHODS[name](scale).fit(X[RATED], y), {}
    crowd = Ratings(np.repeat(np.arange(5), len(y)), np.tile(RATED, 5), np.tile(y, 5))
    prior = learn_prior(crowd, X, scale, 0).rows(np.arange(len(X)))
    return METHODS[name](scale).fit(X[RATED], y, prior=prior[RATED]), {"prior": prior}


@pytest.mark.parametrize("name", WITH_PREFERENCE)
def test_preference_is_finer_than_the_grid_and_never_against_the_prediction(name):
    model, extras = fitted(name, STARS, np.where(X[RATED, 0], 5.0, 2.0))
    ratings, preference = model.predict(X, **extras), model.preference(X, **extras)
    assert len(set(preference)) > len(set(STARS.snap(ratings)))
    assert (np.greater.outer(ratings, ratings) <= np.greater.outer(preference, preference)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [Scale(0, 1, 1e-7), Scale(-9.9, 4.1, 1e-9), Scale(0, 10**8, 1)])
@pytest.mark.parametrize("name", METHODS)
def test_a_scale_with_millions_of_levels_works(name, scale):
    shares = np.r_[0, 1, np.random.default_rng(1).random(len(RATED) - 2)]
    y = (scale.min + scale.span * shares).astype(np.float32)
    model, extras = fitted(name, scale, y)
    ratings = model.predict(X, **extras)
    inside = ratings.clip(scale.min, scale.max)
    np.testing.assert_allclose(scale.snap(ratings), inside, rtol=0, atol=scale.step)
    if name not in ("nn", "constant", "shrunk"):
        assert np.corrcoef(ratings[RATED], y)[0, 1] > 0.2
