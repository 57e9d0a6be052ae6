"""What `newcomer` promises on any data."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from firstrate.collaborative import training as sampling
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.stacking import training_pairs
from firstrate.core.log import Log
from firstrate.core.profiles import Profile, Profiles
from firstrate.core.training import Training
from firstrate.errors import InputError
from tests.collaborative.examples import described, profile_of, rehearsing, training_of, with_times
from tests.newcomer.worlds import random_table, separate_audiences, top

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TABLE = random_table(40, 30)


def with_all(training, moments=50):
    """With times and attributes, under arrivals."""
    random = np.random.default_rng(0)
    owners = np.repeat(np.arange(len(training.users)), np.diff(training.rows.start))
    training = (
        with_times(training, 1e4 * ((owners + random.integers(3, size=len(owners))) % moments))
        if len(owners)
        else training
    )
    attributes = (random.random((len(training.items), 8)) < 0.15).astype(np.uint8)
    training = described(training, attributes=attributes, attribute_names=list("abcdefgh"))
    return rehearsing(training, "arrivals", [0, 2, 5])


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
    "one moment": with_all(training_of(TABLE), moments=1),
    "one attribute for all": described(training_of(TABLE), attributes=np.ones((30, 1), np.uint8)),
}


def assert_serves_any_profile(model, training):
    items = np.arange(len(training.items))
    profiles = [
        Profile(items[:size], np.full(len(items[:size]), rating), items[size:][:unknown])
        for size in (0, 1, 2, len(items))
        for rating in training.scale[:2]
        for unknown in (0, 3)
    ]
    scores = model.score_many(Profiles.of(profiles))
    assert scores.shape == (len(profiles), len(items))
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("training", AWKWARD.values(), ids=AWKWARD)
def test_awkward_data_gives_finite_scores(training):
    assert_serves_any_profile(Newcomer().fit(training), training)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 20), st.integers(1, 9), st.integers(1, 9), st.floats(0.1, 1), st.booleans())
def test_tiny_data_gives_finite_scores(users, items, cap, density, timed):
    training = training_of(random_table(users, items, density=density))
    training = with_all(training) if timed else training
    assert_serves_any_profile(Newcomer(cap).fit(training), training)


def test_the_order_of_rows_and_columns_changes_nothing():
    training, rows, columns = training_of(TABLE), np.arange(40)[::-1], np.arange(30)[::-1]
    matrix, users = training.matrix[rows][:, columns], training.users[rows]
    mirrored = Training.from_matrix(matrix, users, training.items[columns], training.scale, 4, 0)
    np.testing.assert_allclose(
        Newcomer().fit(training).score(profile_of({0: 5, 4: 2, 9: 4})),
        Newcomer().fit(mirrored).score(profile_of({29: 5, 25: 2, 20: 4}))[columns],
        atol=1e-4,
    )


def test_a_rating_value_that_only_occurs_later_changes_nothing():
    training = training_of(TABLE)
    rows = training.rows
    later = rows._replace(codes=rows.codes + 1, levels=np.append(0.5, rows.levels))
    profile = profile_of({0: 5, 4: 2})
    np.testing.assert_array_equal(
        Newcomer().fit(training).score(profile),
        Newcomer()
        .fit(replace(training, data=replace(training.data, log=Log(later, None))))
        .score(profile),
    )


def test_neither_the_batch_nor_the_threads_change_a_score():
    training = with_all(training_of(random_table(150, 260, density=0.15)), moments=200)
    random = np.random.default_rng(0)
    profiles = []
    for size in [*random.integers(8, size=70), 250]:
        items = random.permutation(260)
        profiles.append(
            Profile(items[:size], random.choice([1.0, 5], size), items[size:][: size % 3])
        )
    with threadpool_limits(2):
        together = Newcomer().fit(training).score_many(Profiles.of(profiles))
    with threadpool_limits(1):
        alone = list(map(Newcomer().fit(training).score, profiles))
    np.testing.assert_array_equal(together, alone)


def test_the_rankers_learn_only_from_users_whom_the_experts_never_saw(monkeypatch):
    fit, lists, seen, judged = training_pairs.Experts, training_pairs._lists, [], []

    def experts(training, cap):
        seen.append(set(training.users))
        return fit(training, cap)

    def judge(experts, live, cases, *others):
        judged.append(bool(len(cases.users)) and seen[-1].isdisjoint(cases.users))
        return lists(experts, live, cases, *others)

    monkeypatch.setattr(training_pairs, "Experts", experts)
    monkeypatch.setattr(training_pairs, "_lists", judge)
    Newcomer().fit(with_all(training_of(TABLE)))
    assert len(seen) == training_pairs.REHEARSALS
    assert judged and all(judged)


def test_large_data_is_sampled_and_rare_items_still_speak(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_RATINGS", 2000)
    training = separate_audiences()
    assert 2000 <= sampling.sampled(training).matrix.nnz < 2030 < training.matrix.nnz
    model = Newcomer(max_items=5).fit(training)
    rarest = training.item_counts.argmin()
    assert (top(model, profile_of({rarest: 5})) // 20 == rarest // 20).all()


@pytest.mark.parametrize("cap", [0, 2.5, "many"])
def test_a_senseless_cap_is_refused(cap):
    with pytest.raises(InputError, match="max_items"):
        Newcomer(cap)
