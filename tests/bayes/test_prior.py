import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from firstrate.content import prior
from firstrate.content.bayes import BayesRegressor
from firstrate.content.bayes_prior import PriorBayesRegressor
from firstrate.content.inference import aggregates
from firstrate.content.inference.liking import to_rating
from firstrate.content.prior import cross_fit, learn_prior
from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data, Ratings
from firstrate.core.log import Log
from firstrate.core.privacy import MIN_RATERS
from firstrate.scale import Scale

SCALE = Scale(0, 10, 1)


@pytest.fixture(scope="module")
def world():
    """Items differ in quality and belong to one of two camps, which attributes do not show."""
    random = np.random.default_rng(0)
    quality, camp = random.normal(0, 1.2, 60), random.choice([-1, 1], 60)
    full = 6 + quality + random.normal(0, 1.2, (200, 1)) * camp + random.normal(0, 0.7, (200, 60))
    full = SCALE.snap(full)
    rated = random.random((150, 60)) < 0.5
    rated[MIN_RATERS - 1 :, -2:] = False
    rated[: MIN_RATERS - 1, -2:] = True
    user, item = np.nonzero(rated)
    return SimpleNamespace(
        ratings=Ratings(user.astype("i4"), item.astype("i4"), full[user, item].astype("f4")),
        attributes=(random.random((60, 5)) < 0.4).astype(np.uint8),
        newcomers=full[150:],
        quality=quality,
        camp=camp,
    )


def test_biases_and_factors_recover_what_was_planted(world):
    table = learn_prior(world.ratings, world.attributes, SCALE, 0).rows(np.arange(58))
    assert np.corrcoef(to_rating(SCALE, table[:, 0]), world.quality[:58])[0, 1] > 0.95
    tastes, camp = table[:, -prior.TASTE_FACTORS :], world.camp[:58]
    covariance, camps = tastes @ tastes.T, np.outer(camp, camp)
    assert np.corrcoef(covariance.ravel(), camps.ravel())[0, 1] > 0.9


def test_the_prior_helps_a_newcomer(world):
    X, y = world.attributes, world.newcomers
    rows = learn_prior(world.ratings, X, SCALE, 0).rows(np.arange(60))
    alone = [BayesRegressor(SCALE).fit(X[:8], user[:8]).predict(X[8:]) for user in y]
    helped = [
        PriorBayesRegressor(SCALE)
        .fit(X[:8], user[:8], prior=rows[:8])
        .predict(X[8:], prior=rows[8:])
        for user in y
    ]
    assert np.abs(helped - y[:, 8:]).mean() < 0.6 * np.abs(alone - y[:, 8:]).mean()


def test_ratings_of_rarely_rated_items_leave_no_trace(world):
    changed = world.ratings._replace(
        value=np.where(world.ratings.item >= 58, 0, world.ratings.value)
    )
    before, after = (learn_prior(r, world.attributes, SCALE, 0) for r in (world.ratings, changed))
    np.testing.assert_array_equal(before.table, after.table)
    assert before.counts[-1] == MIN_RATERS - 1


@pytest.mark.parametrize(("users", "items", "width"), [(0, 2, 1), (1, 4, 2), (3, 1, 0), (5, 3, 2)])
def test_tiny_and_constant_data_give_a_finite_prior(users, items, width):
    user, item = np.nonzero(np.ones((users, items)))
    ratings = Ratings(user, item, np.zeros(len(user), np.float32))
    assert np.isfinite(
        learn_prior(ratings, np.ones((items, width), np.uint8), SCALE, 0).table
    ).all()


def test_the_ridge_on_item_features_is_the_one_that_an_inverse_gives():
    random = np.random.default_rng(0)
    columns = aggregates.item_features(random.random((80, 200)) < 0.1, random.normal(size=80))
    weights, targets = random.uniform(0, 6, 80), random.normal(size=80)
    dense = columns.toarray()
    gram = dense.T @ (weights[:, None] * dense) + np.eye(dense.shape[1])
    expected = dense @ np.linalg.solve(gram, targets @ dense)
    np.testing.assert_allclose(aggregates._ridge(columns, weights)(targets), expected, atol=1e-9)


def test_memory_does_not_grow_with_the_square_of_the_attributes(world):
    tracemalloc.start()
    learn_prior(world.ratings, np.eye(60, 5_000, dtype=np.uint8), SCALE, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000**2


def test_a_user_never_contributes_to_their_own_prior(world, tmp_path):
    def fitted(ratings):
        users, items = (
            np.array([f"u{row}" for row in range(n)]) for n in (150, len(world.attributes))
        )
        log, _ = Log.of_rows(*ratings, None, len(users))
        catalogue = replace(Catalogue.of(items, items, SCALE), attributes=world.attributes)
        return cross_fit(Data(pa.table({"user": users}), catalogue, log, min_item_ratings=0), 7)

    user, item, value = world.ratings
    changed = Ratings(user, item, np.where(user == 9, 10 - value, value))
    kept = (user != 9) | (item % 2 == 0)
    before, after = fitted(world.ratings), fitted(Ratings(*(c[kept] for c in changed)))
    np.testing.assert_array_equal(before.for_user("u9").table, after.for_user("u9").table)
    np.testing.assert_array_equal(before.for_user("u9").counts, after.for_user("u9").counts)
    assert (before.for_user("u10").table != after.for_user("u10").table).any()
