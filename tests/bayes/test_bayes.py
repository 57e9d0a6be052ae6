import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from firstrate.content.bayes import BayesRegressor
from firstrate.content.bayes_prior import PriorBayesRegressor
from firstrate.content.inference import belief, liking
from firstrate.errors import InputError
from firstrate.scale import Scale

HALF_STARS = Scale(0.5, 5, 0.5)
SCALES = [HALF_STARS, Scale(0, 10, 1), Scale(0, 1, 1), Scale(1, 5, 0.1), Scale(-10, 10, 0.01)]


def items(count, width=12, seed=0):
    return (np.random.default_rng(seed).random((count, width)) < 0.3).astype(np.uint8)


@given(st.sampled_from(SCALES), st.integers(1, 40), st.integers(1, 30), st.data())
def test_predictions_are_finite_and_on_the_scale(scale, count, width, data):
    levels = data.draw(st.lists(st.integers(0, scale.levels - 1), min_size=count, max_size=count))
    model = BayesRegressor(scale).fit(
        items(count, width), scale.min + scale.step * np.array(levels)
    )
    ratings, deviations = model.predict(items(8, width, seed=1), return_std=True)
    assert ((ratings >= scale.min) & (ratings <= scale.max)).all()
    assert ((deviations > 0) & (deviations <= scale.span / 2)).all()


def test_the_posterior_matches_one_dense_gaussian_process_a_hypothesis():
    X, ratings = items(14), np.array([1, 5, 3.5, 4, 4, 2, 4.5, 5, 3])
    prior = np.random.default_rng(1).uniform(0, [1, 0.01, 0.1, 0.1], (14, 4))
    features, start, doubt = belief.describe(X, prior, 0, 0)
    surprise = liking.to_liking(HALF_STARS, ratings) - start[:9]
    means, variances, shares = [], [], []
    for noise, strength, share in zip(*belief._hypotheses(), strict=True):
        joint = strength * (features @ features.T + np.diag(doubt)) + noise * np.eye(14)
        joint += belief.GENEROSITY**2
        gain = np.linalg.solve(joint[:9, :9], joint[:9, 9:]).T
        means.append(start[9:] + gain @ surprise)
        variances.append(np.diag(joint[9:, 9:] - gain @ joint[:9, 9:]))
        shares.append(np.exp(share) * stats.multivariate_normal(cov=joint[:9, :9]).pdf(surprise))
    mean = np.average(means, axis=0, weights=shares)
    variance = np.average(variances + (means - mean) ** 2, axis=0, weights=shares)
    found = belief.Belief(HALF_STARS, X[:9], ratings, prior[:9]).liking(X[9:], prior[9:])
    np.testing.assert_allclose(found, [mean, variance], rtol=1e-8)


def test_without_ratings_it_starts_where_shrunk_does():
    for scale in SCALES:
        mean, _ = belief.Belief(scale, np.zeros((0, 3)), []).liking(np.zeros((1, 3)))
        assert liking.to_rating(scale, mean) == pytest.approx(scale.typical)


def test_the_rounded_prediction_has_the_least_expected_error():
    model = BayesRegressor(HALF_STARS).fit(items(9), [1, 5, 3, 4, 4, 2, 4, 5, 3])
    new, levels = items(50, seed=2), model.belief_.habits.levels
    errors = model.belief_.chances(new) @ np.abs(levels[:, None] - levels)
    np.testing.assert_array_equal(HALF_STARS.snap(model.predict(new)), levels[errors.argmin(1)])


def test_a_clear_taste_is_learned_and_uncertainty_falls():
    X = items(300)
    y = 2 + 2 * X[:, 0] + X[:, 1]
    few, many = (BayesRegressor().fit(X[:count], y[:count]) for count in (3, 200))
    ratings, deviations = many.predict(X[200:], return_std=True)
    np.testing.assert_array_equal(ratings.round(), y[200:])
    assert deviations.mean() < few.predict(X[200:], return_std=True)[1].mean() / 2


def test_a_user_of_whole_stars_is_predicted_whole_stars():
    model = BayesRegressor(HALF_STARS).fit(items(20), [3, 4] * 10)
    assert set(HALF_STARS.snap(model.predict(items(100, seed=1)))) == {3, 4}


def test_the_priors_are_relative_to_the_scale():
    X, y = items(12), np.array([1, 5, 3, 4, 4, 2, 4, 5])
    stars = BayesRegressor((1, 5, 1)).fit(X[:8], y).predict(X[8:])
    points = BayesRegressor((0, 100, 25)).fit(X[:8], 25 * (y - 1)).predict(X[8:])
    np.testing.assert_allclose(points, 25 * (stars - 1))


def test_order_unused_attributes_and_container_change_nothing():
    X, y = items(12), np.array([1, 5, 3, 4, 4, 2, 4, 5])
    expected = BayesRegressor().fit(X[:8], y).predict(X[8:])
    wider = np.pad(X, ((0, 0), (0, 5)))[:, ::-1]
    for convert in (np.asarray, pd.DataFrame, sparse.csr_array, np.ndarray.tolist):
        model = clone(BayesRegressor()).fit(convert(wider[7::-1]), y[::-1])
        found = pickle.loads(pickle.dumps(model)).predict(convert(wider[8:]))
        np.testing.assert_allclose(found, expected)


def test_the_prior_separates_items_that_look_alike():
    X, prior = np.ones((3, 1)), np.array([[0.6, 0.001], [0.2, 0.001], [0.95, 0.001]])
    model = PriorBayesRegressor().fit(X[:1], [4], prior=prior[:1])
    assert model.predict(X[1:], prior=prior[1:]).round().tolist() == [2, 5]


def test_without_ratings_the_prior_still_orders_the_items():
    X, prior = np.ones((2, 1)), np.array([[0.2, 0.001], [0.95, 0.001]])
    model = PriorBayesRegressor().fit(X[:0], np.zeros(0), prior=prior[:0])
    assert model.predict(X, prior=prior).round().tolist() == [2, 5]


# The checks bring targets of their own, which the scale has to hold.
@parametrize_with_checks([BayesRegressor(scale=(-1000, 1000, 1))])
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="rating 9 in row 1 is off the scale from 1 to 5"):
        BayesRegressor().fit(items(2), [4, 9])
    with pytest.raises(ValueError, match="y contains NaN"):
        BayesRegressor().fit(items(2), [4, np.nan])
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        BayesRegressor().fit(items(2), [4])
    with pytest.raises(ValueError, match="0 sample"):
        BayesRegressor().fit(items(0), np.zeros(0))
    with pytest.raises(NotFittedError):
        BayesRegressor().predict(items(2))
    with pytest.raises(ValueError, match="expecting 12 features"):
        BayesRegressor().fit(items(2), [4, 3]).predict(items(2, width=3))
