"""Real newcomers in time order: a case worked on paper, and that nothing sees the future."""

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate import InputError
from firstrate.methods.registry import METHODS
from firstrate.ranking import judging
from tests.methods.every import RANKERS, entries
from tests.project import made_up_data, made_up_tables

DAY = 86_400
# The latest two of the five arrivals, cy and dee, come from day 10 on.
STORY = [
    *[("ann", "a", 5, 1), ("ann", "b", 2, 2), ("ann", "c", 4, 3), ("ann", "b", 5, 11)],
    *[("bob", "a", 4, 4), ("bob", "b", 3, 5), ("bob", "d", 1, 12)],
    *[("eve", "b", 1, 6), ("eve", "c", 5, 15)],
    *[("cy", "c", 1, 10), ("cy", "c", 5, 11), ("cy", "b", 5, 12), ("cy", "a", 5, 13)],
    *[("cy", "new", 5, 14), ("dee", "d", 5, 20), ("dee", "a", 2, 21), ("dee", "c", 4, 22)],
]


def story(rows=STORY):
    frame = pd.DataFrame(rows, columns=["user", "item", "rating", "timestamp"])
    frame["timestamp"] = pd.to_datetime(frame["timestamp"] * DAY + 1_577_750_400, unit="s")
    return frame


def replayed(methods, data=None, **keys):
    data = data or firstrate.load(format="table", ratings=story(), scale=(1, 5, 1))
    keys = {"folds": 1, "given": [0, 1, 2], "refresh": "never", "predictions": True} | keys
    return firstrate.evaluate(data, "arrivals", methods, **keys)


def lists_of(result):
    return result.predictions.groupby(["method", "user", "size"])["item"].agg(" ".join).to_dict()


def test_a_case_worked_on_paper():
    result = replayed(["popular", "most_liked"], metrics=["recall@2"])
    [period] = result.periods.to_dict("records")
    assert period == {
        "fold": 0,
        "start": "2020-01-10T00:00:00Z",
        "end": "2020-01-22T00:00:01Z",
        "eligible": 2,
        "users": 2,
        "training_ratings": 6,
        "relevant": 3,
        "relevant_new": 1,
        "relevant_same_time": 0,
    }
    lists = lists_of(result)
    # Before day 10, b has three ratings and no like, a has two likes, and c has one.
    assert [lists["popular", "cy", size] for size in range(3)] == ["b a c", "b a", "a"]
    assert [lists["most_liked", "dee", size] for size in range(3)] == ["a c b", "a c b", "c b"]
    recall = result.scores.query("metric == 'recall@2' and method == 'popular' and user == 'cy'")
    # The item that nobody had met counts as a miss.
    assert recall["value"].tolist() == pytest.approx([2 / 4, 2 / 3, 1 / 2])


def test_a_fixed_test_set_compares_like_with_like():
    result = replayed(["popular"], test="fixed", metrics=["recall@2"])
    assert {lists_of(result)["popular", "cy", size] for size in range(3)} == {"a"}
    assert result.summary.query("metric == 'recall@2'")["mean"].tolist() == [0.75] * 3


def test_ratings_are_shown_as_they_stood(monkeypatch):
    seen = set()
    monkeypatch.setattr(judging, "without_rare_items", lambda shown, *_: shown)  # All are rare.

    class Spy:
        def fit(self, training):
            self.ids = training.items
            assert training.matrix.toarray().tolist() == [[5, 2, 4], [4, 3, 0], [0, 1, 0]]

        def score(self, profile):
            seen.add(tuple(zip(self.ids[profile.items], profile.ratings, strict=True)))

    replayed([Spy, "popular"])
    assert seen == {(), (("c", 1),), (("c", 5), ("b", 5)), (("a", 2),)}


def test_a_value_that_first_occurs_later_is_not_known_before():
    frame = story([("ann", "a", 5, 1), ("bob", "a", 4, 2), ("bob", "a", 5, 3), ("cy", "a", 1, 9)])
    everything = firstrate.Training.of(
        firstrate.load(format="table", ratings=frame, scale=(1, 5, 1)), 4, 0
    )
    past = everything.before(everything.times.max())
    assert (past.data.log.rows.levels.tolist(), past.matrix.data.tolist()) == ([4, 5], [5, 5])
    assert past.before(past.times.max() + 1).matrix.data.tolist() == [5, 4]


def test_data_without_times_says_so():
    data = firstrate.load(format="table", ratings=story().iloc[:, :3], scale=(1, 5, 1))
    with pytest.raises(InputError, match="has no times"):
        replayed(["popular"], data)
    with pytest.raises(InputError, match="'trending' needs the time"):
        firstrate.evaluate(data, "given_n", ["trending"], users=1, given=[1])


def test_an_import_at_one_moment_is_refused():
    data = firstrate.load(format="table", ratings=story().assign(timestamp=5), scale=(1, 5, 1))
    with pytest.raises(InputError, match="same moment"):
        replayed(["popular"], data)


def test_the_next_like_and_a_horizon():
    def recall(**keys):
        result = replayed(["popular"], given=[0], metrics=["recall@2"], **keys)
        return result.scores.query("metric == 'recall@2'").set_index("user")["value"].to_dict()

    # The list is b a. Cy comes to like c a day after arriving, and b and a on the next two days.
    assert recall() == {"cy": 2 / 4, "dee": 0}
    assert recall(test="next") == {"cy": 0, "dee": 0}
    assert recall(horizon="2d") == {"cy": 1 / 2, "dee": 0}
    assert recall(start="2020-01-15") == {"dee": 0}


def test_an_updated_list_has_new_items_and_counts_people():
    result = replayed(["popular"], given=[0], refresh="1d", metrics=["p@5"])
    listed = result.predictions.query("user == 'dee'").set_index("item")["prediction"]
    assert listed.to_dict() == {"b": 4, "a": 3, "c": 3, "d": 1, "new": 1}
    never = replayed(["popular"], given=[0], metrics=["p@5"]).scores.query("metric == 'p@5'")
    assert result.fits["never_updated"].tolist() == never["value"].tolist()


def test_whole_days_without_a_second_visit_name_the_way_out():
    rows = [(user, item, 5, user) for user in range(10) for item in "abc"]
    data = firstrate.load(format="table", ratings=story(rows), scale=(1, 5, 1))
    with pytest.raises(InputError, match=r"whole days.*`same_time: split`"):
        replayed(["popular"], data)
    assert set(replayed(["popular"], data, same_time="split").fits["shown"]) == {0, 1, 2}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"refresh": "5m"}, "no length of time"),
        ({"horizon": 30}, "no length of time"),
        ({"start": "01/02/2020"}, "2024-01-31"),
        ({"start": "2030-01-01"}, "not after the last"),
        ({"start": "2020-01-10", "arrival_share": 0.5}, "Keep one"),
    ],
)
def test_a_wrong_setting_is_named(keys, words):
    with pytest.raises(InputError, match=words):
        replayed(["popular"], **keys)


def test_a_given_list_is_shown_as_it_is_and_its_ids_are_checked():
    def given(*items):
        return {"today": {"class": "fixed_list", "params": {"items": list(items)}}}

    lists = lists_of(replayed(given("new", "c", "a"), refresh="1d"))
    assert [lists["today", user, 0] for user in ("cy", "dee")] == ["c a", "new c a"]
    with pytest.raises(InputError, match="'typo', which is no item"):
        replayed(given("a", "typo"))
    with pytest.raises(InputError, match="needs its items"):
        replayed(["fixed_list"])


def log_of(ratings):
    keys = {"events": ratings.rename(columns={"rating": "stars"}), "items": made_up_tables()[1]}
    return firstrate.load(format="events", liked={"stars": {"min": 4}}, **keys)


@pytest.mark.parametrize(
    ("methods", "keys"),
    [(["algo2"], {}), (["cb2"], {}), (["mr2"], {"knn": {"similarity": "pearson"}})],
)
def test_what_needs_graded_ratings_is_refused_on_events_by_name(methods, keys):
    with pytest.raises(InputError, match=f"'{methods[0][:2]}.*holds events"):
        replayed(methods, log_of(made_up_tables()[0]), **keys)


def another_future(ratings, start, watched):
    """Other events from `start` on, but for the first four items of `watched`. Arrivals stay."""
    random = np.random.default_rng(1)
    ratings = ratings.sort_values("timestamp")
    position = ratings.groupby("user").cumcount()
    free = (ratings.timestamp >= start) & ~(ratings.user.isin(watched) & (position < 4))
    changed = ratings.assign(rating=ratings.rating.where(~free, random.integers(1, 6, len(free))))
    changed["item"] = changed["item"].astype(str)
    renamed = free & (random.random(len(free)) < 0.3)
    changed.loc[renamed, "item"] = "unheard of " + changed["item"]
    kept = changed[~(free & (position > 6) & (random.random(len(free)) < 0.3))]
    late = ratings.timestamp.max() + 1
    revised = kept.sample(300, random_state=0).assign(timestamp=late, rating=5)
    passers = pd.DataFrame({"user": range(50), "item": "39", "rating": 5, "timestamp": start})
    return pd.concat([kept, revised, passers.astype({"user": str})])


@pytest.mark.parametrize("kind", ["ratings", "filtered ratings", "events"])
def test_nothing_after_a_periods_start_changes_a_list(kind):
    ratings = made_up_tables()[0]
    # Some listed items are met late or rarely, so that the catalogue and the filter matter.
    ratings = ratings[(ratings["item"] < 36) | (ratings.user.str[1:].astype(int) > 31)]
    names = [*RANKERS, "mr2>ig2", "ease2|lc2", "cb2"]
    if kind == "events":
        names = [
            name
            for name in names[:-1]
            if name not in METHODS or "ratings" not in METHODS[name].needs
        ]

    def result_of(frame):
        least = 4 if kind == "filtered ratings" else 1
        data = log_of(frame) if kind == "events" else made_up_data(frame, min_item_ratings=least)
        return replayed(entries(names), data, given=[0, 2, 4], trials=2)

    before = result_of(ratings)
    start, watched = pd.Timestamp(before.periods["start"][0]).timestamp(), before.users["user"][::2]
    after = result_of(another_future(ratings, int(start), watched))
    assert after.periods["start"].equals(before.periods["start"])
    assert not after.summary["mean"].equals(before.summary["mean"])
    pd.testing.assert_frame_equal(after.tuning, before.tuning)
    old, new = (it.predictions[it.predictions.user.isin(watched)] for it in (before, after))
    assert set(old["method"]) == set(names)
    pd.testing.assert_frame_equal(old.reset_index(drop=True), new.reset_index(drop=True))
