"""What every strategy promises, and that ours ask what a person would think informative."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from firstrate import InputError
from firstrate.asking import covariances
from firstrate.asking.dialogue import converse
from firstrate.asking.plain import BestKnown
from firstrate.asking.revealing import Adaptive, Designed
from firstrate.content.hypercube.resolving import resolves
from firstrate.core.profiles import Profile, Profiles
from firstrate.core.training import Training
from firstrate.methods.fitting import fit_model
from firstrate.methods.registry import STRATEGIES
from firstrate.scale import Scale
from tests.collaborative.examples import described

NAMES = ["random", "popular", "designed", "adaptive", "resolving"]


def training_of(stars, users=None, items=None):
    """From users x items, where 0 is no rating. An item's attributes are its number's bits."""
    users = np.arange(stars.shape[0]) if users is None else users
    items = np.arange(stars.shape[1]) if items is None else items
    names = users.astype(str), items.astype(str)
    training = Training.from_matrix(csr_array(stars.astype(float)), *names, Scale(1, 5, 1), 4, 0)
    return described(
        training, attributes=((items[:, None] + 1) >> np.arange(4) & 1).astype(np.uint8)
    )


def profile(rated=(), unknown=()):
    rated = dict(rated)
    ratings = np.array(list(rated.values()), float)
    return Profile(np.array(list(rated), int), ratings, np.array(unknown, int))


def noise(users=80, items=30):
    random = np.random.default_rng(0)
    return random.integers(1, 6, (users, items)) * (random.random((users, items)) < 0.5)


def dialogues(strategy, stars, count):
    known = Profiles.of(profile((it, row[it]) for it in row.nonzero()[0]) for row in stars)
    return converse(strategy, known, stars.shape[1], count)


@pytest.fixture(scope="module")
def clubs():
    """Everyone knows items 0 to 4. Each further ten are liked by one of three overlapping clubs."""
    random = np.random.default_rng(0)
    members = np.repeat(random.random((3000, 3)) < 0.4, 10, axis=1)
    liked = members & (random.random(members.shape) < 0.8)
    return training_of(np.hstack([np.full((3000, 5), 3), 5 * liked]))


@pytest.mark.parametrize("strategy", [Designed, Adaptive])
def test_three_questions_cover_three_clubs_and_skip_what_everyone_says(clubs, strategy):
    assert set(BestKnown().fit(clubs).ask(profile(), 3)) < set(range(5))
    assert sorted((strategy().fit(clubs).ask(profile(), 3) - 5) // 10) == [0, 1, 2]


@pytest.mark.parametrize("strategy", [Designed, Adaptive])
def test_an_item_that_divides_opinion_beats_better_known_ones(strategy):
    # All know 0 to 3, and most know 4. Only their rating of 4 tells which ten they will like.
    random = np.random.default_rng(0)
    camp = random.random((2000, 1)) < 0.5
    liked = (camp == (np.arange(20) < 10)) & (random.random((2000, 20)) < 0.3)
    divider = np.where(camp, 5, 1) * (random.random((2000, 1)) < 0.9)
    stars = np.hstack([random.integers(1, 6, (2000, 4)), divider, 5 * liked])
    assert strategy().fit(training_of(stars)).ask(profile(), 1) == [4]


def test_adaptive_follows_up_within_the_taste_that_an_answer_shows():
    # Items 0 and 1 tell the two camps apart. Each camp has two wings, with ten items each.
    random = np.random.default_rng(0)
    wing = random.integers(4, size=(4000, 1))
    own = np.hstack([wing // 2 == [0, 1], wing == np.arange(40) // 10])
    strategy = Adaptive().fit(training_of(5 * (own & (random.random(own.shape) < 0.8))))
    for camp in (0, 1):
        [question] = strategy.ask(profile({camp: 5}, [1 - camp]), 1)
        assert (question - 2) // 20 == camp


def test_variety_asks_about_fewer_parts_of_one_series(demo_training):
    def parts(variety):
        titles = demo_training.titles[Designed(variety).fit(demo_training).ask(profile(), 6)]
        return sum(title.startswith(("Lord of the Rings", "Star Wars")) for title in titles)

    assert parts(1) < parts(0)
    with pytest.raises(InputError, match="variety is a number from 0 to 1"):
        Adaptive(2)


def test_the_resolving_set_comes_first():
    training = training_of(noise())
    first = fit_model("resolving", STRATEGIES["resolving"], training).ask(profile(), 4)
    assert resolves(training.attributes[first]) == "yes"


@given(st.integers(1, 4), st.integers(1, 6), st.data())
@pytest.mark.parametrize("name", NAMES)
def test_on_any_tiny_data_every_item_is_asked_once(name, users, items, data):
    row = st.lists(st.sampled_from([0, 1, 5]), min_size=items, max_size=items)
    stars = np.array(data.draw(st.lists(row, min_size=users, max_size=users)))
    training = training_of(stars)
    method = STRATEGIES[name]
    if name in ("designed", "adaptive"):
        method = method._replace(params={"variety": data.draw(st.sampled_from([0, 1]))})
    with np.errstate(divide="raise", invalid="raise"):
        strategy = fit_model(name, method, training)
        asked = dialogues(strategy, stars, 9).items
        assert (np.sort(asked) == np.arange(items)).all()
        assert sorted(strategy.ask(profile({0: 5}), 9)) == list(range(1, items))


def test_a_batch_gets_the_questions_that_each_user_would_get_alone(monkeypatch):
    monkeypatch.setattr(covariances, "CANDIDATES", 12)
    stars = noise()
    strategy = Adaptive().fit(training_of(stars))
    asked, ratings = dialogues(strategy, stars[:40], 15)
    assert len(np.unique(asked, axis=0)) > 10
    for items, answers in zip(asked, ratings, strict=True):
        for done in range(15):
            pairs = list(zip(items[:done], answers[:done], strict=True))[::-1]
            unknown = [item for item, answer in pairs if np.isnan(answer)]
            so_far = profile((it for it in pairs if it[0] not in unknown), unknown)
            assert strategy.ask(so_far, 3)[0] == items[done]


@pytest.mark.parametrize("name", NAMES)
def test_neither_the_order_of_ids_nor_the_cores_change_a_question(name, monkeypatch):
    monkeypatch.setattr(covariances, "MOST_USERS", 60)
    stars, random = noise(), np.random.default_rng(1)

    def asked(users, items, threads):
        with threadpool_limits(threads):
            training = training_of(stars[users][:, items], users, items)
            strategy = fit_model(name, STRATEGIES[name], training)
            return items[dialogues(strategy, stars[:20, items], 10).items].tolist()

    assert asked(*map(np.arange, stars.shape), 1) == asked(*map(random.permutation, stars.shape), 2)


def test_the_moments_are_those_of_users_who_answer_for_half_of_their_items():
    stars, random = noise(300, 24), np.random.default_rng(1)
    stars = stars[(stars > 0).sum(axis=1) >= covariances.ENOUGH_ITEMS]
    found = covariances.AnswerStatistics(training_of(stars), np.arange(24))
    many = np.tile(stars, (300, 1))
    told = many * (random.random(many.shape) < 0.5)
    answers = np.stack([told >= 4, (told > 0) & (told < 4)], axis=2).reshape(len(many), -1)
    simulated = np.cov(np.hstack([answers, many >= 4]).T)
    penalty = covariances.PENALTY / len(stars) * np.eye(48)
    assert found.among - penalty == pytest.approx(simulated[:48, :48], abs=0.004)
    others = np.arange(24)[:, None] != np.arange(48) // 2
    assert found.across == pytest.approx(simulated[48:, :48] * others, abs=0.004)
