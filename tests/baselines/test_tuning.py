from math import log10
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate.collaborative.baselines.ease import Ease
from firstrate.errors import InputError
from firstrate.scoring.recommender_tuning import rehearsals_for_tuning
from firstrate.scoring.search_space import Axis
from firstrate.scoring.tuning import search
from tests.baselines.audiences import audiences
from tests.collaborative.examples import training_of
from tests.project import made_up_data

WIDE = {"min": 0.001, "max": 1000.0, "log": True}
STUDY = {"protocol": "given_n", "users": 30, "given": [2], "trials": 4, "cores": 1}


def searched(space, trials, merit, seed=0, defaults=None):
    tried = []
    choices = search("it", space, trials, lambda it: tried.append(it) or merit(it), seed, defaults)
    return {it.parameter: it for it in choices}, tried


@pytest.mark.parametrize("seed", range(5))
def test_fifteen_trials_come_near_a_peak_that_few_draws_would_hit(seed):
    def merit(it):
        return -abs(log10(it["a"]) - 2) / 6 - abs(it["b"] - 20) / 100 - 0.2 * (it["c"] != "y")

    space = {"a": WIDE, "b": {"min": 0, "max": 100}, "c": ["x", "y", "z"]}
    chosen, tried = searched(space, 15, merit, seed)
    assert len(tried) == 15
    # One random setting in 65 is as good.
    assert merit({key: it.value for key, it in chosen.items()}) > -0.15


@pytest.mark.parametrize("options", [[1, 2, 3, 4], {"min": 1, "max": 4}])
def test_no_setting_is_tried_twice(options):
    _, tried = searched({"a": options, "b": [None, {"k": 1}]}, 20, lambda it: it["a"])
    assert len(tried) == len({repr(it) for it in tried}) == 8


def test_defaults_go_first_and_win_a_tie_without_an_edge():
    space = {"a": WIDE, "b": [1, 2, 3]}
    chosen, tried = searched(space, 6, lambda it: 0, defaults={"a": 1000, "b": 7, "c": 1})
    assert tried[0] == {"a": 1000, "b": 2}
    assert (chosen["a"].value, chosen["a"].at_edge) == (1000, False)


@pytest.mark.parametrize(
    ("options", "edges", "others"),
    [
        (WIDE, [0.001, 900], [0.01, 100]),
        (WIDE | {"natural": "max"}, [0.001], [1000]),
        ({"min": 0, "max": 1.0}, [1], [0, 0.5]),
        ([8, 0, 2], [8], [0, 2]),
        ([2, 4, 8], [2, 8], [4]),
        ([False, True], [], [False, True]),
        ([3], [], [3]),
    ],
)
def test_an_edge_is_an_end_beyond_which_more_could_be_tried(options, edges, others):
    assert [it for it in edges + others if Axis(options).edge(it)] == edges


@pytest.mark.parametrize("kind", [InputError, ZeroDivisionError])
def test_a_failing_trial_is_named(kind):
    def merit(it):
        if it["a"] == 0:
            raise kind("no.")
        return 1

    with pytest.raises(kind, match="tuning 'it' with a=0"):
        searched({"a": [0, 1]}, 5, merit)


class Spy:
    fits: ClassVar = []

    def __init__(self, depth=1):
        self.depth = depth

    @staticmethod
    def search_space(training):
        return {"depth": {"min": 1, "max": 1000}}

    def fit(self, training):
        self.fits.append((set(training.users), training.now))
        self.counts = training.item_counts

    def score(self, profile):
        return self.counts


@pytest.mark.parametrize("protocol", ["given_n", "arrivals"])
def test_each_trial_is_fitted_to_less_than_the_training_data(protocol, monkeypatch):
    monkeypatch.setattr(Spy, "fits", [])
    result = firstrate.evaluate(
        audiences(), methods=[Spy], **STUDY | {"protocol": protocol}, folds=1
    )
    *trials, (everyone, now) = Spy.fits
    assert len(trials) == 2 * STUDY["trials"], "So few users need two rehearsals."
    assert not everyone & set(result.users["user"])
    assert all(users < everyone for users, _ in trials)
    assert protocol == "given_n" or all(moment < now for _, moment in trials)


def test_the_evaluation_users_ratings_cannot_move_a_choice():
    data = audiences()
    methods = ["knn_cosine", "item_knn", "rp3beta", "als", "ease"]
    before = firstrate.evaluate(data, methods=methods, **STUDY)
    user, item, rating = data.ratings
    frame = {"user": data.users[user], "item": data.items[item], "rating": rating}
    frame["timestamp"] = data.times
    evaluated = np.isin(frame["user"], before.users["user"])
    frame["rating"] = np.where(
        evaluated, np.random.default_rng(0).choice([1, 5], len(user)), rating
    )
    other = firstrate.load(format="table", ratings=pd.DataFrame(frame), scale=(1, 5, 1))
    after = firstrate.evaluate(other, methods=methods, **STUDY | {"cores": 2})
    assert set(before.tuning["method"]) == set(methods)
    assert after.tuning.equals(before.tuning) and not after.summary.equals(before.summary)


def test_tuning_leaves_an_input_that_cannot_tell_audiences_apart():
    blind = {"class": "ease", "params": {"input": "rated"}}
    methods = {"ease": "ease", "blind": blind}
    result = firstrate.evaluate(audiences(everyone_rates_all=True), methods=methods, **STUDY)
    chosen = result.tuning.query("parameter == 'input'")
    assert chosen["method"].tolist() == ["ease"] and chosen["value"].item() != "rated"
    assert result.table().loc["ease", 2] > result.table().loc["blind", 2] + 0.1


def test_with_nobody_to_rehearse_on_nothing_is_reported_as_chosen():
    study = STUDY | {"users": 3}
    assert firstrate.evaluate(audiences(6), methods=["ease", Spy], **study).tuning is None
    with pytest.raises(InputError, match="too few"):
        firstrate.evaluate(
            audiences(6), methods=[{"class": Spy, "tune": {"depth": [1, 2]}}], **study
        )


def test_ease_runs_its_trials_on_fewer_items_than_its_last_fit(monkeypatch):
    caps, fit = [], Ease.fit
    monkeypatch.setattr(Ease, "fit", lambda it, data: caps.append(it.max_items) or fit(it, data))
    firstrate.evaluate(audiences(), methods=["ease"], max_model_items=5000, **STUDY)
    assert set(caps[:-1]) == {3000} and caps[-1] == 5000


@pytest.mark.parametrize(("best", "reached"), [(64, range(32, 129)), (900, range(500, 1025))])
def test_a_search_leaves_the_usual_range_only_to_follow_its_best_value(best, reached):
    tried = []

    def merit(params):
        tried.append(params["factors"])
        return -abs(np.log(params["factors"] / best))

    space = {"factors": {"min": 8, "max": 256, "log": True, "limits": [1, 1024]}}
    [choice] = search("als", space, 20, merit, 0)
    assert choice.value in reached and max(tried[:9]) <= 256


def test_each_fold_is_tuned_and_fitted_with_its_own_seed():
    seeds = set()

    class Noisy:
        def __init__(self, random_state=None):
            self.random_state = random_state

        def fit(self, training):
            seeds.add(self.random_state)

        def score(self, profile):
            return None

    firstrate.evaluate(made_up_data(), "arrivals", [Noisy], folds=3, given=[2])
    assert len(seeds) == 3


def test_a_costly_parameter_gets_two_of_twenty_trials_beyond_its_usual_range():
    tried = []
    space = {"factors": {"min": 8, "max": 256, "log": True, "limits": [1, 1024], "costly": True}}
    [choice] = search(
        "als", space, 20, lambda params: tried.append(params["factors"]) or tried[-1], 0
    )
    assert [factors for factors in tried if factors > 256] == [512, 1024] and choice.value == 1024


def test_short_histories_join_a_rehearsal_that_would_have_few_users():
    table = np.full((400, 12), np.nan)
    table[:, :4], table[:20] = 5, 5
    [(_, cases), *_] = rehearsals_for_tuning(training_of(table.tolist()))
    assert (cases.sizes == 2).sum() == 100
