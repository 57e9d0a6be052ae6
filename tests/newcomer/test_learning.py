"""What `newcomer` learns, in small worlds where the right list is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.stacking import personas
from firstrate.core.catalogue import EVENT_SCALE
from firstrate.core.profiles import Profile
from tests.collaborative.examples import described, profile_of, training_of
from tests.newcomer.worlds import GENRE, log_of, opposed_camps, separate_audiences, some_of, top

VISITOR = profile_of({})


def liking(*items):
    return profile_of(dict.fromkeys(items, 5))


@pytest.fixture(scope="module")
def audiences():
    return Newcomer().fit(separate_audiences())


def test_one_rating_finds_the_audience(audiences):
    for genre in range(3):
        assert (top(audiences, liking(genre * GENRE)) // GENRE == genre).all()


def test_not_knowing_two_genres_points_to_the_third(audiences):
    for genre in range(3):
        unknown = np.flatnonzero(np.arange(3 * GENRE) // GENRE != genre)[::4]
        assert (top(audiences, VISITOR._replace(unknown=unknown)) // GENRE == genre).all()


def test_an_unknown_item_may_still_be_recommended(audiences):
    profile = liking(0, 1, 2)._replace(unknown=np.array([3]))
    assert 3 in top(audiences, profile, GENRE - 3)


def test_a_dislike_is_information():
    model = Newcomer().fit(opposed_camps())
    assert (top(model, profile_of({0: 5, 1: 5})) < GENRE).all()
    assert (top(model, profile_of({0: 1, 1: 1})) >= GENRE).all()


def test_groups_of_users_keep_the_audiences_apart(monkeypatch):
    monkeypatch.setattr(personas, "MAX_PERSONAS", 12)
    liked = Newcomer().fit(separate_audiences()).experts_.personas.liked
    assert 3 <= liked.shape[1] <= 12
    # A group that mixed audiences would like more than one genre's items often.
    assert ((liked > 0.3).sum(axis=0) <= GENRE).all()


def test_on_events_a_no_is_not_a_yes():
    met = separate_audiences().matrix.toarray() > 0
    events = training_of(np.where(met, 1, np.nan), EVENT_SCALE)
    model = Newcomer().fit(replace(described(events, is_events=True), relevant=0.8))
    assert (top(model, profile_of({0: 1, 1: 1})) < GENRE).all()
    assert (top(model, profile_of({0: 0, 1: 0})) >= GENRE).all()


def test_a_visitor_gets_what_is_liked_now():
    random = np.random.default_rng(0)
    # The fashion moves on by one item with every fourth user, and the oldest items had more users.
    histories = [max(user - 100, 0) // 4 + some_of(random, 0, 8) for user in range(400)]
    assert (top(Newcomer().fit(log_of(histories, 95)), VISITOR) > 65).all()


def test_first_items_that_say_nothing_are_not_trusted():
    """Everyone starts in a random genre, and goes on to the same favourites."""
    random = np.random.default_rng(0)
    histories = [[*some_of(random, user % 3, 5), *some_of(random, 3, 12)] for user in range(300)]
    model = Newcomer().fit(log_of(histories, 4 * GENRE))
    assert (top(model, liking(0, 1, 2, 3, 4), 10) // GENRE == 3).all()


def test_the_latest_item_counts_most_where_users_move_on():
    random = np.random.default_rng(0)
    histories = []
    for _ in range(400):
        earlier, later = random.choice(4, 2, replace=False)
        histories.append([*some_of(random, earlier, 1), *some_of(random, later, 9)])
    model = Newcomer().fit(log_of(histories, 4 * GENRE))
    assert (top(model, liking(0, GENRE)) // GENRE == 1).all()
    assert (top(model, liking(GENRE, 0)) // GENRE == 0).all()


def test_titles_and_context_count():
    """Each day has new items. Readers follow one word of the titles, or their team's."""
    random, rows = np.random.default_rng(0), []
    for user in range(900):
        day, topic = user // 30, user % 3
        for step, story in enumerate(random.permutation(6)[:4]):
            title = f"{['goal', 'vote', 'film'][topic]} story"
            rows.append([user, f"{day}-{topic}-{story}", 2880 * user + step, topic, title])
    log = pd.DataFrame(rows, columns=["user", "item", "timestamp", "team", "title"])
    log["timestamp"] += 1_600_041_600

    def precision(frame, **keys):
        data = firstrate.load(format="events", events=frame, **keys)
        study = {"folds": 1, "given": [0, 3], "metrics": ["p@3"]}
        return firstrate.evaluate(data, "arrivals", ["newcomer"], **study).table().loc["newcomer"]

    bare = precision(log.drop(columns="title"))
    assert precision(log.drop(columns="title"), context="team")[0] > 1.3 * bare[0]
    assert precision(log)[3] > bare[3]


def test_an_item_that_nobody_has_met_is_recommended_by_its_attributes():
    """Items are news. Each edition replaces the last, and a reader follows one topic of four."""
    random, topics = np.random.default_rng(0), np.arange(6 * 32) // 8 % 4
    histories = [user // 80 * 32 + user % 4 * 8 + random.permutation(8)[:7] for user in range(400)]
    attributes = np.eye(4, dtype=np.uint8)[topics]
    training = log_of(
        histories, 6 * 32, "never", attributes=attributes, attribute_names=list("abcd")
    )
    model = Newcomer().fit(training)
    for topic in range(4):
        first = 5 * 32 + topic * 8
        items = top(model, liking(first, first + 1))
        assert (topics[items] == topic).all()
        assert not training.item_counts[items].any()


def test_with_too_little_data_to_rehearse_the_most_liked_items_lead():
    model = Newcomer().fit(training_of([[5, 5, 1, 5], [1, 5, 1, 5], [1, 5, 1, None]]))
    assert top(model, Profile(np.array([2]), np.array([5.0])), 3).tolist() == [1, 3, 0]
