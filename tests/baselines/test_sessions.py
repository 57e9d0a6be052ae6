"""The methods that know order and context, against plain versions of their definitions."""

import sys
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import firstrate
from firstrate import InputError, Profile, Training
from firstrate.collaborative.baselines.similar_text import SimilarText
from firstrate.collaborative.live.faded_links import FadedLinks, Increments
from firstrate.collaborative.live.rules import Rules
from firstrate.collaborative.live.segment_trend import SegmentTrend
from firstrate.collaborative.live.session_knn import SessionKNN
from firstrate.core.profiles import Profiles
from firstrate.ranking.lists import leading_scores
from tests.project import shop_log

DAY, ITEMS = 86_400, 8
SESSIONS = st.lists(
    st.lists(st.integers(0, ITEMS - 1), min_size=1, max_size=6, unique=True),
    min_size=2,
    max_size=12,
)
SHOWN = st.lists(st.integers(0, ITEMS - 1), min_size=1, max_size=3, unique=True)


def time_of(session, place):
    return 1_600_000_000 + session * DAY + place


def training_of(sessions, **keys):
    rows = [
        (user, item, time_of(user, place), "AB"[user % 2])
        for user, session in enumerate(sessions)
        for place, item in enumerate(session)
    ]
    events = pd.DataFrame(rows, columns=["user", "item", "timestamp", "team"])
    items = pd.DataFrame({"item": range(ITEMS)})
    data = firstrate.load(format="events", events=events, items=items, **keys)
    return replace(Training.of(data, None, 0), min_raters=1)


def profile_of(items, **more):
    return Profile(np.array(items, np.int64), np.ones(len(items)), **more)


def shares(counts):
    counts = np.array([counts[item] for item in range(ITEMS)], float)
    return counts / max(counts.sum(), 1e-300)


@given(SESSIONS, SHOWN, st.integers(1, 5))
def test_rules_as_published(sessions, shown, steps):
    rules = defaultdict(Counter)
    for session in sessions:
        for first, earlier in enumerate(session):
            for distance, later in enumerate(session[first + 1 :][:steps], 1):
                rules[earlier][later] += 1 / distance
    model = Rules(steps, memory=0, half_life=np.inf, shrinkage=0, trend_half_life=1)
    scores = model.fit(training_of(sessions)).score(profile_of(shown))
    if rules[shown[-1]]:
        assert scores == pytest.approx(shares(rules[shown[-1]]), abs=1e-6)
    else:
        assert scores == pytest.approx(model.score(profile_of([])))


@given(SESSIONS, SHOWN, st.integers(1, 4), st.integers(1, 4))
def test_session_knn_as_published(sessions, shown, neighbors, sample):
    memory, nearness, half_life = 0.61, 0.83, 2.9
    overlaps, latest_shared = Counter(), {}
    for back, item in enumerate(shown[::-1]):
        for user in [user for user, session in enumerate(sessions) if item in session][-sample:]:
            overlaps[user] += memory**back
            latest_shared.setdefault(user, sessions[user].index(item))
    now = time_of(len(sessions) - 1, len(sessions[-1]) - 1)
    similarities = Counter()
    for user, overlap in overlaps.items():
        age = (now - time_of(user, len(sessions[user]) - 1)) / DAY
        similarities[user] = overlap / len(sessions[user]) ** 0.5 * 0.5 ** (age / half_life)
    votes = Counter()
    for user, similarity in similarities.most_common(neighbors):
        for place, item in enumerate(sessions[user]):
            if steps := abs(place - latest_shared[user]):
                votes[item] += similarity * nearness**steps
    model = SessionKNN(neighbors, memory, half_life, nearness, 0, sample, trend_half_life=1)
    scores = model.fit(training_of(sessions)).score(profile_of(shown))
    assert scores == pytest.approx(
        shares(votes) if votes else model.score(profile_of([])), abs=1e-9
    )


def test_session_knn_forgets_the_oldest_events():
    sessions = [[0, 1]] * 5 + [[0, 2]] * 4
    model = SessionKNN(trend=0, max_events=8, trend_half_life=1).fit(training_of(sessions))
    assert model.score(profile_of([0])).round(6).tolist()[1:3] == [0, 1]


@given(SESSIONS)
def test_a_segment_is_shrunk_towards_everyone(sessions):
    model = SegmentTrend(np.inf, shrinkage=3, trend_half_life=np.inf)
    model.fit(training_of(sessions, context="team"))
    everyone = shares(Counter(item for session in sessions for item in session))
    team = Counter(item for session in sessions[::2] for item in session)
    expected = (shares(team) * team.total() + 3 * everyone) / (team.total() + 3)
    found = {
        value: model.score(profile_of([], context={"team": value})) for value in ("a", "Z", None)
    }
    assert found["a"] == pytest.approx(expected if len(sessions[::2]) >= 5 else everyone)
    assert found["Z"] == pytest.approx(everyone) and found[None] == pytest.approx(everyone)


def test_links_are_bounded_keep_the_strongest_and_forget_in_the_end():
    links, items = FadedLinks(1, capacity=8), np.array([*[7] * 5, *range(100, 150)])
    weights = np.ones((len(items), 1), np.float32)
    links.add(Increments(np.zeros_like(items), items, np.zeros(len(items)), weights), 2)
    state = links.state()
    assert (
        state["fill"][0] <= 8
        and dict(zip(state["items"], state["counts"][:, 0], strict=True))[7] == 5
    )
    links.add(Increments(np.array([1]), np.array([3]), np.array([100.0]), weights[:1]), 2)
    assert links.state()["items"].tolist() == [3]


def test_beyond_a_number_of_links_the_weakest_sources_go(monkeypatch):
    monkeypatch.setattr("firstrate.collaborative.live.faded_links.MAX_LINKS", 100)
    links, sources = FadedLinks(1, capacity=4), np.append([0] * 9, np.arange(1, 2000))
    weights = np.ones((len(sources), 1), np.float32)
    links.add(Increments(sources, sources + 1, np.zeros(len(sources)), weights), 2000)
    fill = links.state()["fill"]
    assert fill[0] == 1 and fill.sum() < 300


@pytest.mark.parametrize("protocol", ["given_n", "interview"])
def test_held_out_users_show_their_context_too(protocol):
    class ByCountry:
        def fit(self, training):
            self.is_odd = training.items.astype(int) % 2

        def score(self, profile):
            return self.is_odd == (profile.context["country"] == "FR")

    data = firstrate.load(format="events", events=shop_log(), context="country")
    sizes = {"given" if protocol == "given_n" else "questions": [2]}
    result = firstrate.evaluate(data, protocol, [ByCountry], users=20, predictions=True, **sizes)
    listed = result.predictions
    assert (listed["item"].astype(int) % 2 == listed["user"].str[1:].astype(int) % 2).all()


@pytest.mark.parametrize(
    "name", ["popular", "trending", "segment", "rules", "session_knn", "newcomer"]
)
def test_a_shortlist_is_the_head_of_the_whole_ranking(name):
    """In a catalogue that is far longer than the lists that the methods keep in order."""
    log, random = shop_log(1500), np.random.default_rng(0)
    log["item"] += "/" + random.integers(4, size=len(log)).astype(str)
    data = firstrate.load(format="events", events=log, context="country")
    model, width = firstrate.fit(name, data, trials=0, ask=[]).recommender, len(data.items)
    people = Profiles.of(
        profile_of(random.choice(width, size, replace=False), context={"country": "FR"})
        for size in (0, 1, 1, 3, 3, 20)
    )
    whole = model.score_many(people)
    for count, allowed in (5, None), (30, random.random(width) < 0.5), (400, None):
        expected = whole if allowed is None else np.where(allowed, whole, -np.inf)
        for rows in leading_scores(model, people, np.full(len(people), count), width, allowed):
            for user, scores in zip(
                rows.users, np.split(rows.scores, rows.start[1:-1]), strict=False
            ):
                assert -np.sort(-scores)[:count] == pytest.approx(-np.sort(-expected[user])[:count])


def test_similar_text_is_the_cosine_of_tf_idf_and_of_vectors():
    titles = [
        "red mug",
        "red tea pot",
        "blue tea cup",
        "green hat",
        "green hat box",
        "pen",
        "ink",
        "x y",
    ]
    vectors = np.random.default_rng(0).normal(size=(ITEMS, 3))
    items = pd.DataFrame({"item": range(ITEMS), "title": titles, "embedding": list(vectors)})
    events = pd.DataFrame({"user": [1, 1, 2], "item": [0, 1, 0]})
    training = Training.of(firstrate.load(format="events", events=events, items=items), None, 0)
    words = TfidfVectorizer(sublinear_tf=True).fit_transform(titles).toarray()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = words @ words[[1, 4]].sum(axis=0) + vectors @ vectors[[1, 4]].sum(axis=0)
    scores = SimilarText(popularity=1).fit(training).score(profile_of([1, 4]))
    assert scores == pytest.approx(cosines * (1 + training.item_counts), abs=1e-5)
    with pytest.raises(InputError, match="needs items' titles"):
        firstrate.fit("similar_text", firstrate.load(format="events", events=events))


@pytest.mark.parametrize(
    "name", ["knn_cosine", "item_knn", "rp3beta", "als", "ease", "similar_text"]
)
def test_a_baseline_with_nothing_to_go_on_follows_the_trend(name):
    old = [(f"old {user}", item, "Hit", 3600 * user) for user in range(200) for item in "01234"]
    old = pd.DataFrame(old, columns=["user", "item", "title", "timestamp"])
    log = pd.concat([old.assign(timestamp=old["timestamp"] + 1_599_200_000), shop_log()])
    data = firstrate.load(format="events", events=log)
    listed = firstrate.fit(name, data, trials=0, ask=[]).recommend(n=5)["item"]
    assert (listed.astype(int) > 40).all()


def test_a_model_of_cornac_is_named_by_its_class(monkeypatch):
    data = firstrate.load(format="events", events=shop_log())
    methods = {"spop": {"class": "cornac.models.SPop"}, "popular": "popular"}
    result = firstrate.evaluate(
        data, "given_n", methods, users=50, given=[2], metrics=["recall@20"]
    )
    assert result.table().loc["spop", 2] == pytest.approx(result.table().loc["popular", 2], abs=0.1)
    with pytest.raises(InputError, match="no next-item model"):
        firstrate.evaluate(data, "given_n", {"bpr": {"class": "cornac.models.BPR"}})
    monkeypatch.setattr("firstrate.collaborative.baselines.cornac_models.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"PyTorch.*firstrate\[neural\]"):
        firstrate.evaluate(data, "given_n", {"sasrec": {"class": "cornac.models.SASRec"}})
    monkeypatch.setitem(sys.modules, "cornac", None)
    monkeypatch.delitem(sys.modules, "cornac.models")
    with pytest.raises(InputError, match=r"needs Cornac.*firstrate\[neural\]"):
        firstrate.evaluate(data, "given_n", {"spop": {"class": "cornac.models.SPop"}})
