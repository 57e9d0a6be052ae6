import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate import InputError
from firstrate.methods import content_ranker as ranker
from firstrate.methods.registry import BEST_STRATEGY
from tests.serving.worlds import SPACE_FAN, film_items, film_ratings, load_films


class Echo:
    """Scores an item by its place in the profile, so that a list shows what the method was told."""

    def fit(self, training):
        self.count = len(training.items)

    def score(self, profile):
        told = [*profile.items, *profile.ratings, -1, *profile.unknown]
        return np.full(self.count, float(hash(tuple(told)) % 10**9))


class Last:
    def fit(self, training):
        self.count = len(training.items)

    def ask(self, profile, count):
        asked = [*profile.items, *profile.unknown]
        return [item for item in range(self.count)[::-1] if item not in asked][:count]


@pytest.fixture(scope="module")
def model(data):
    return firstrate.fit("ease", data, trials=0)


def items(frame):
    return frame["item"].tolist()


def told(model, rated, ratings, unknown=()):
    """The score that `Echo` gives for this profile."""
    rated, unknown = ([model.catalogue.rows[it] for it in ids] for ids in (rated, unknown))
    return hash((*rated, *ratings, -1, *unknown)) % 10**9


def test_a_model_shows_what_it_is(data):
    tuned = firstrate.fit("trending", data, trials=3, cores=1)
    days = tuned.recommender.half_life
    last = pd.Timestamp(film_ratings()["timestamp"].max(), unit="s")
    assert repr(tuned).partition(" Fitted 2")[0] == (
        f"<Model: trending(half_life={days:.4g}), fitted for arrivals on a data frame: "
        f"{len(film_ratings()):,} ratings, 120 users, 40 items. "
        f"Last event {last:%Y-%m-%d %H:%M} UTC."
    )
    untimed = load_films(film_ratings().drop(columns="timestamp"))
    assert "for given_n" in repr(firstrate.fit("popular", untimed))


def test_study_keys_and_entries_reach_the_method(data):
    knn = firstrate.fit("mr2>ig2", data, "given_n", knn={"neighbors": 7})
    assert knn.recommender.knn_.neighbors == 7
    wide = firstrate.fit({"class": "knn_cosine", "params": {"neighbors": 99}}, data)
    assert wide.recommender.neighbors == wide.chosen["neighbors"] == 99
    hybrid = firstrate.fit("hybrid", data, "content", hybrid={"switch": 2})
    assert hybrid.recommender.method.params["switch"] == 2


@pytest.mark.parametrize(
    ("method", "keys", "message"),
    [
        ("eaze", {}, "Did you mean 'ease'"),
        (["ease", "popular"], {}, "one method"),
        ("ease", {"sweep": {"novelty": [0, 1]}}, "no sweep"),
        ("ease", {"trails": 3}, "trials"),
        ("ease", {"ask": "adaptve"}, "Did you mean 'adaptive'"),
        ("ease", {"protocol": "content"}, "belongs in a study that ranks"),
    ],
)
def test_a_wrong_fit_is_explained(data, method, keys, message):
    with pytest.raises(InputError, match=message):
        firstrate.fit(method, data, **keys)


def test_answers_may_come_in_any_form(model):
    expected = model.recommend({"10": 10, "12": 10})
    assert list(expected) == ["item", "title", "score"]
    frame = pd.DataFrame({"movieId": ["10", "12"], "rating": 10})
    forms = [["10", "12"], ("10", " 12"), {"10": True, "12": "10"}, [("10", 10), ("12", 10.0)]]
    forms += [frame, frame["movieId"], frame.set_index("movieId")["rating"], iter(["10", "12"])]
    for form in [*forms, np.array(["10", "12"]), ["10", 12, "10"]]:
        pd.testing.assert_frame_equal(model.recommend(form), expected)
    assert items(model.recommend("10")) == items(model.recommend(["10"]))
    assert items(model.recommend()) == items(model.recommend([])) == items(model.recommend({}))


def test_ids_come_back_as_they_were_given(model):
    as_text = items(model.recommend(["10"]))
    for numbers in ([10], np.array([10]), {10.0: 10}):
        assert items(model.recommend(numbers)) == [*map(int, as_text)]
    lists = model.recommend_many(pd.DataFrame({"user": [7, 3], "item": [10, 11]}), 2)
    assert lists[["user", "rank"]].to_numpy().tolist() == [[7, 1], [7, 2], [3, 1], [3, 2]]
    assert items(lists)[:2] == [*map(int, as_text[:2])]

    def visitor(ids):
        frame = pd.DataFrame({"user": [1, 2, 2], "item": ids})
        return firstrate.fit("popular", firstrate.load(format="events", events=frame))

    assert items(visitor([7, 7, 8]).recommend()) == [7, 8]
    assert items(visitor(["007", "007", "7"]).recommend([7])) == ["007"]


def test_unknown_ids_are_named_and_block_nothing(model):
    with pytest.warns(UserWarning, match="Skipped 1 of 2 .*'nope'") as caught:
        assert items(model.recommend(["nope", "10"])) == items(model.recommend(["10"]))
    assert caught[0].filename == __file__
    frame = pd.DataFrame({"user": ["ann", "bob", "cy"], "item": ["nope", "10", None]})
    with pytest.warns(UserWarning, match="'nope'"):
        lists = model.recommend_many(frame).set_index("user")
    assert items(lists.loc["ann"]) == items(lists.loc["cy"]) == items(model.recommend())
    assert list(model.recommend_many(frame[:0])) == ["user", "rank", "item", "score"]


def test_the_method_is_told_the_order_and_what_is_not_known(data):
    echo = firstrate.fit(Echo, data)
    listed = echo.recommend({"9": 0, "3": None, "1": 7.5}, 40)
    assert listed["score"][0] == told(echo, ["9", "1"], [0, 7.5], ["3"])
    assert {"9", "3", "1"} & {*listed["item"]} == {"3"}
    rows = [("1", 2, "2020-01-03"), ("9", 4, "2020-01-02"), ("1", 8, "2020-01-04")]
    rows += [("9", None, "2020-01-05"), ("3", None, "2020-01-01")]
    frame = pd.DataFrame(rows, columns=["item", "rating", "date"]).assign(user="ann")
    for dates in (frame["date"], pd.to_datetime(frame["date"])):
        lists = echo.recommend_many(frame.assign(date=dates))
        assert lists["score"][0] == told(echo, ["9", "1"], [4, 8], ["3"])


@pytest.mark.parametrize("no", ["no", 0, False, np.False_, "N"])
def test_on_events_a_no_is_no_yes_and_is_never_listed(events, no):
    echo = firstrate.fit(Echo(), events)
    listed = echo.recommend({"2": "yes", "4": no, "6": None}, 40)
    assert listed["score"][0] == told(echo, ["2"], [1], ["4", "6"])
    assert {"2", "4", "6"} & {*listed["item"]} == {"6"}


@pytest.mark.parametrize(
    ("answers", "keys", "message"),
    [
        ({"1": 11}, {}, "11 is off the scale. Rate from 0 to 10"),
        ({"1": "good"}, {}, "'good' is not a number"),
        (None, {"n": 0}, "n must be a whole number"),
        (None, {"novelty": 2}, "from 0 to 1"),
        (None, {"have": "Western"}, "No item has the attribute 'Western'"),
        (pd.DataFrame({"user": [1, 2], "item": [1, 2]}), {}, "several users"),
        (pd.DataFrame({"thing": [1]}), {}, "there is no item column"),
        (pd.DataFrame({"item": [1], "value": [2]}), {}, "If 'value' is one"),
        (pd.DataFrame({"item": [1], "date": ["01/02/2020"]}), {}, "day or the month"),
    ],
)
def test_wrong_answers_are_explained(model, answers, keys, message):
    with pytest.raises(InputError, match=message):
        model.recommend(answers, **keys)


@pytest.mark.parametrize("method", ["ease", "bayes"])
def test_a_restricted_list_is_the_whole_one_without_the_others(data, method):
    model = firstrate.fit(method, data, trials=0)
    whole = items(model.recommend(SPACE_FAN, 40))
    genres = film_items().set_index("item")["genres"]
    expected = [it for it in whole if "Love" in genres[it] and "Old" not in genres[it]][:5]
    if method == "bayes":
        # Its 1,000 best known items must be sought among those that are allowed.
        assert model.recommender.among == ranker.WELL_KNOWN
        model.recommender.among = 14
    assert items(model.recommend(SPACE_FAN, 5, have="love", lack=["Old"])) == expected


def test_novelty_is_the_studys_unless_the_caller_sets_it(data, model):
    def mean_count(frame):
        return model.catalogue.counts[[model.catalogue.rows[it] for it in frame["item"]]].mean()

    novel = firstrate.fit("ease", data, trials=0, novelty=0.9)
    assert items(novel.recommend(SPACE_FAN)) == items(model.recommend(SPACE_FAN, novelty=0.9))
    assert items(novel.recommend(SPACE_FAN, novelty=0)) == items(model.recommend(SPACE_FAN))
    assert mean_count(novel.recommend(SPACE_FAN)) < mean_count(model.recommend(SPACE_FAN))


def test_questions_come_from_the_strategies_of_the_fit(data, model):
    assert next(iter(model.strategies)) == BEST_STRATEGY
    asked = model.questions({"0": 9, "2": None}, 38, "popular")
    assert (list(asked), len(asked), {"0", "2"} & {*asked["item"]}) == (
        ["item", "title"],
        38,
        set(),
    )
    own = firstrate.fit("popular", data, ask=[Last, "popular"])
    assert items(own.questions({9: None}, 2)) == [8, 7]
    with pytest.raises(InputError, match=r"no asking strategy 'designed'.*ask="):
        own.questions(strategy="designed")


class Rigged:
    """Any rating raises every score. Only a liked item 0 lifts item 39, and only it."""

    def fit(self, training):
        self.scores = training.item_counts.astype(float)
        self.cause, self.effect = (list(training.items).index(it) for it in ("0", "39"))

    def score(self, profile):
        scores = self.scores * (1 + len(profile.items))
        scores[self.effect] += 1000 * (self.cause in profile.items)
        return scores


def test_a_reason_names_only_an_item_that_lifts_this_one(data):
    model = firstrate.fit(Rigged, data)
    listed = model.recommend({"5": 10, "0": 9, "7": 10}, 38, why=True).set_index("item")["why"]
    assert listed["39"] == "Because you liked Film 0"
    assert listed.iloc[1].startswith("Popular: ")
    assert listed.iloc[-1].endswith("people rated it")
    assert not listed.iloc[-1].startswith("Popular")
    assert not listed.drop("39").str.contains("you").any()
    assert "liked" not in model.recommend({"0": 1}, 1, why=True)["why"][0]


@pytest.mark.parametrize("method", ["knn_cosine", "knn"])
def test_a_short_list_is_filled_from_the_visitors(data, method):
    entry = {"class": method, "params": {"neighbors": 1}} if method == "knn_cosine" else method
    model = firstrate.fit(entry, data, trials=0, knn={"neighbors": 1})
    listed, visitors = model.recommend({"10": 10, "11": 2}, 40), items(model.recommend(n=40))
    filled = items(listed[listed["score"] == 0])
    assert len(listed) == 38 and listed["score"].is_monotonic_decreasing
    assert filled and filled == [item for item in visitors if item in filled]
    genres = film_items().set_index("item")["genres"]
    assert genres[items(model.recommend(["10"], 40, have="Love"))].tolist().count("Love|Old") == 6


@pytest.mark.parametrize("method", ["trending", "newcomer"])
@pytest.mark.parametrize("time", [4_070_908_800, 0, None])
def test_a_stray_or_missing_time_moves_no_list(data, method, time):
    ratings = film_ratings()
    odd_rows = ratings.iloc[[0, 500, 900]].assign(user=["user-119", "x", "y"], timestamp=time)
    messy = load_films(pd.concat([ratings, odd_rows.assign(item="new", rating=10)]))
    clean, moved = (firstrate.fit(method, one, trials=3, ask=[]) for one in (data, messy))
    assert moved.chosen == clean.chosen
    for answers in ({}, SPACE_FAN):
        pd.testing.assert_frame_equal(moved.recommend(answers), clean.recommend(answers))
