"""The kNN against cases worked out on paper."""

from math import nan, sqrt

import numpy as np
import pytest

from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.core.profiles import Profile
from firstrate.errors import InputError
from tests.collaborative.examples import SHOWN, SIMILARITIES, TABLE, profile_of, training_of

_ = None


def neighbours(table, shown, similarity, count=25, salt=0, **options):
    model = UserKNN(count, similarity, "mean").fit(training_of(table, **options))
    found = model.neighbourhood(profile_of(shown), salt)
    return dict(zip(found.users.tolist(), found.similarities, strict=True))


@pytest.mark.parametrize(
    ("similarity", "expected"),
    [
        # The profile centres to (1, -1), and the users to (2, -2), (1, 0) and (-2, 2).
        ("pearson", {0: 1, 1: sqrt(0.5)}),
        ("corated_cosine", {1: 29 / sqrt(34 * 25), 0: 28 / sqrt(34 * 26), 2: 20 / sqrt(34 * 26)}),
        ("cosine", {1: 29 / sqrt(34 * 38), 0: 28 / sqrt(34 * 52), 2: 20 / sqrt(34 * 35)}),
    ],
)
def test_similarities(similarity, expected):
    found = neighbours(TABLE, SHOWN, similarity)
    assert found == pytest.approx(expected)
    assert list(found) == list(expected)
    assert list(neighbours(TABLE, SHOWN, similarity, count=1)) == list(expected)[:1]


def test_scorings():
    s = sqrt(0.5)
    sums = np.array([5 + 4 * s, 1 + 3 * s, 5 + 2 * s, 1, 3 * s, nan, nan])
    weights = np.array([1 + s, 1 + s, 1 + s, 1, s, nan, nan])
    for scoring, expected in (("sum", sums), ("mean", sums / weights)):
        model = UserKNN(25, "pearson", scoring).fit(training_of(TABLE))
        np.testing.assert_allclose(model.score(profile_of(SHOWN)), expected)


def test_pearson_centres_on_all_of_a_users_ratings():
    # Over the co-rated items alone, this user would correlate at 1.
    found = neighbours([[5, 4, 1, 2]], {0: 5, 1: 3}, "pearson")
    assert found == pytest.approx({0: (2 - 1) / sqrt(2 * 5)})


@pytest.mark.parametrize("middle", [0.2, 0.7, 1.1, 2.3, 3.3, 4.2])
def test_pearson_is_undefined_at_a_mean_that_floats_miss(middle):
    three = [round(middle - 0.1, 1), middle, round(middle + 0.1, 1)]
    scale = 0, 5, 0.1
    for own in ({1: 5, 3: 1}, {1: 1, 3: 5}):
        assert neighbours([[*three, _]], own, "pearson", scale=scale) == {}
    others = [[_, 5, _, 1], [_, 1, _, 5]]
    assert neighbours(others, dict(enumerate(three)), "pearson", scale=scale) == {}
    assert neighbours(TABLE, dict.fromkeys(range(3), middle), "pearson") == {}


def test_a_rating_of_zero_is_a_rating():
    training = training_of([[0, 6, 0, _]], scale=(0, 10, 1))
    model = UserKNN(25, "pearson", "sum").fit(training)
    # The user's mean is 2, not 6, so they centre to (-2, 4) against the profile's (-5, 5).
    similarity = 30 / sqrt(20 * 50)
    scores = model.score(profile_of({0: 0, 1: 10}))
    np.testing.assert_allclose(scores, [0, 6 * similarity, 0, nan])


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_shared_dislikes_make_neighbours_on_a_negative_scale(similarity):
    found = neighbours([[-2, 1], [2, -1]], {0: -2, 1: 1}, similarity, scale=(-2, 2, 1))
    assert found == pytest.approx({0: 1})


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_tied_neighbours_follow_the_seed_and_the_salt(similarity):
    def chosen(**options):
        return frozenset(neighbours([[5, 1]] * 600, SHOWN, similarity, count=3, **options))

    assert chosen() == chosen()
    assert len({chosen(), chosen(seed=1), chosen(salt=599), frozenset(range(3))}) == 4


@pytest.mark.parametrize(
    ("items", "ratings"), [([7], [3]), ([-1], [3]), ([1, 1], [3, 4]), ([1], [nan]), ([1], [3, 4])]
)
def test_a_wrong_profile_is_refused(items, ratings):
    model = UserKNN(25, "cosine", "sum").fit(training_of(TABLE))
    with pytest.raises(InputError, match="profile"):
        model.score(Profile(items, ratings))


def test_a_misspelt_setting_is_refused():
    with pytest.raises(InputError, match="Did you mean 'pearson'"):
        UserKNN(25, "person", "sum")


@pytest.mark.parametrize("length", [300, 20_000, 40_000])
def test_cosine_bounds_do_not_overflow_on_a_long_profile(length):
    table = np.full((2, length), 4.0)
    table[0, ::2] = nan
    found = neighbours(table, dict.fromkeys(range(length), 5), "cosine", count=1)
    assert found == pytest.approx({1: 1})
