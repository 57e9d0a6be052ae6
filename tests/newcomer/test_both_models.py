"""What `ease` and `newcomer` both promise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstrate.collaborative.baselines.ease import Ease
from firstrate.collaborative.catalogue import Catalogue
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.training import Training
from firstrate.collaborative.validation import draw_trials, held_out_groups, shuffled_users
from firstrate.errors import InputError
from tests.collaborative.examples import profile_of, training_of
from tests.newcomer.worlds import GENRE, random_table, separate_audiences, top

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both = pytest.mark.parametrize("method", [Ease, Newcomer])
TABLE = random_table(40, 30)
AWKWARD = {
    "everyone rates 4": training_of(TABLE * 0 + 4),
    "nobody likes anything": training_of(np.minimum(TABLE, 3)),
    "all zeros": training_of(TABLE * 0, (0, 10, 1)),
    "negative": replace(training_of(TABLE - 3, (-2, 2, 1)), relevant=0),
    "huge": replace(training_of(TABLE * 1e6, (0, 5e6, 1e6)), relevant=4e6),
    "everyone rates everything": training_of(random_table(60, 12, density=1)),
    "one rating each": training_of(np.where(np.eye(9), 5, np.nan)),
    "one user": training_of([[5, 4, 1]]),
    "one item": training_of([[5], [4], [1]]),
    "no ratings": training_of(np.full((2, 3), np.nan)),
}


def assert_serves_any_profile(model, training):
    items = np.arange(len(training.items))
    for size in (0, 1, 2, len(items)):
        for rating in training.scale[:2]:
            profile = profile_of(dict.fromkeys(items[:size], rating))
            scores = model.score(profile)
            assert scores.shape == items.shape
            assert np.isfinite(scores).all()


@both
@pytest.mark.parametrize("training", AWKWARD.values(), ids=AWKWARD)
def test_awkward_data_gives_finite_scores(method, training):
    assert_serves_any_profile(method().fit(training), training)


@both
@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(1, 12), st.integers(1, 9), st.integers(1, 9), st.floats(0.1, 1))
def test_tiny_data_gives_finite_scores(method, users, items, cap, density):
    training = training_of(random_table(users, items, density=density))
    assert_serves_any_profile(method(cap).fit(training), training)


@both
def test_one_rating_finds_the_audience(method):
    model = method().fit(separate_audiences())
    for genre in range(3):
        assert (top(model, profile_of({genre * GENRE: 5})) // GENRE == genre).all()


@both
def test_the_order_of_rows_and_columns_changes_nothing(method):
    training, rows, columns = training_of(TABLE), np.arange(40)[::-1], np.arange(30)[::-1]
    matrix, users = training.matrix[rows][:, columns], training.users[rows]
    mirrored = Training.from_matrix(matrix, users, training.items[columns], training.scale, 4, 0)
    np.testing.assert_array_equal(
        method().fit(training).score(profile_of({0: 5, 4: 2, 9: 4})),
        method().fit(mirrored).score(profile_of({20: 4, 25: 2, 29: 5}))[columns],
    )


@both
def test_items_past_the_cap_are_ranked_by_their_likes(method):
    training = training_of(TABLE)
    model = method(max_items=10).fit(training)
    past = np.flatnonzero(model.catalogue_.columns < 0)
    assert len(past) == 20
    assert training.item_counts[past].max() <= model.catalogue_.raters.min()
    for item in (past[0], model.catalogue_.items[0]):
        order = past[np.argsort(model.score(profile_of({item: 5}))[past])]
        assert (np.diff((TABLE >= 4).sum(axis=0)[order]) >= 0).all()


@both
@pytest.mark.parametrize("cap", [0, 2.5, "many"])
def test_a_senseless_cap_is_refused(method, cap):
    with pytest.raises(InputError, match="max_items"):
        method(cap)


def test_a_rating_of_zero_is_kept():
    training = training_of([[0, 3], [0, None]], (0, 5, 1))
    assert Catalogue(training, 2).ratings(training, np.arange(2)).data.tolist() == [0, 3, 0]


def test_trials_hide_every_liked_item_that_they_do_not_show():
    training = training_of(TABLE)
    groups = held_out_groups(training, shuffled_users(training), 4)
    assert sorted(np.concatenate(groups)) == list(range(40))
    user = groups[0][0]
    trials = draw_trials(training, groups[0][:1], (2, 2, 3, 99))
    assert [len(profile.items) for profile, _ in trials] == [2, 2, 3]
    for (shown, ratings), liked in trials:
        np.testing.assert_array_equal(ratings, TABLE[user, shown])
        assert set(liked) == set(np.flatnonzero(TABLE[user] >= 4)) - set(shown)
