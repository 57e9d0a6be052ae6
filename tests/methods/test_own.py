"""A user's method is judged as its author meant it, or stopped with a message."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import firstrate
from firstrate import InputError
from firstrate.core.catalogue import Catalogue
from firstrate.methods.building import load_class
from firstrate.methods.interfaces import kind_of, named
from firstrate.methods.own import OwnModel
from tests.collaborative.examples import profile_of, training_of
from tests.project import made_up_data

SHARED = np.zeros(40)


class Counts:
    def fit(self, training):
        self.ids, self.counts = training.items, training.item_counts.astype(float)

    def score(self, profile):
        return self.counts


class MasksItsArray(Counts):
    def score(self, profile):
        self.counts[profile.items] = -np.inf
        return self.counts


class MasksItsSeries(Counts):
    def fit(self, training):
        self.counts = pd.Series(training.item_counts.astype(float), training.items)

    def score(self, profile):
        self.counts.iloc[profile.items] = np.nan
        return self.counts.sort_values()


class PopsFromItsDict(Counts):
    def fit(self, training):
        self.ids = training.items
        self.counts = dict(zip(training.items, training.item_counts, strict=True))

    def score(self, profile):
        for item in self.ids[profile.items]:
            del self.counts[item]
        return self.counts


class MasksAGlobal(Counts):
    def score(self, profile):
        SHARED[profile.items] = -1
        return SHARED


@pytest.fixture(scope="module")
def data():
    return made_up_data()


def evaluated(data, methods, **keys):
    return firstrate.evaluate(data, "given_n", methods, users=20, given=[2, 6], **keys)


@pytest.mark.parametrize("habit", [MasksItsArray, MasksItsSeries, PopsFromItsDict, Counts()])
def test_a_method_that_changes_itself_is_judged_rightly(data, habit):
    scores = evaluated(data, {"popular": "popular", "own": habit}).scores
    values = scores.pivot(index=["user", "size", "metric"], columns="method", values="value")
    assert values["own"].equals(values["popular"])


def test_state_outside_the_object_stops_the_study(data):
    with pytest.raises(InputError, match=r"'own'.*outside its object"):
        evaluated(data, {"own": MasksAGlobal})


def read(answer, items=("10", "2", "x")):
    training = training_of([[3] * 3])
    catalogue = Catalogue.of(items, items, training.scale)
    training = replace(training, data=replace(training.data, catalogue=catalogue))
    own = SimpleNamespace(score=lambda profile: answer)
    return OwnModel("own", own, training).score(profile_of({})).tolist()


def test_labels_and_masks_are_honoured():
    expected = pytest.approx([np.nan, 7, 5], nan_ok=True)
    assert read(pd.Series({"x": 5, "2": 7})) == expected
    assert read(pd.Series({2: 5, 1: 7})) == expected
    assert read({30: 5, 20: 7}, ("10", "20", "30")) == expected
    assert read(np.ma.array([9, 7, 5], mask=[1, 0, 0])) == expected
    assert read(pd.Series([None, 7, 5], dtype="Float64")) == expected


def test_labels_that_cannot_be_read_are_refused():
    with pytest.raises(InputError, match="'y', no known item"):
        read({"y": 1})
    with pytest.raises(InputError, match="could be ids or columns"):
        read({1: 1, 2: 2}, ("1", "10", "2"))


def test_a_random_method_answers_alike_whoever_came_before():
    class Shuffler:
        def __init__(self):
            self.generator = np.random.default_rng()

        def score(self, profile):
            return [self.generator.random(), np.random.random()]  # noqa: NPY002

    first, second = profile_of({0: 4}), profile_of({1: 4})
    busy, idle = (OwnModel("own", Shuffler(), training_of([[3, 3]])) for _ in range(2))
    assert busy.score(first).tolist() != busy.score(second).tolist() == idle.score(second).tolist()
    assert not hasattr(busy, "expand")


def test_a_methods_kind_follows_from_its_interface():
    assert [kind_of(it) for it in (Ridge, make_pipeline(Ridge()), Counts, Counts(), dict)] == [
        *["regressor"] * 2,
        *["recommender"] * 2,
        None,
    ]


def test_a_file_named_like_a_loaded_module_is_refused(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "random.py").write_text("class Own: pass")
    with pytest.raises(InputError, match="Rename it"):
        load_class(named("own", "random.Own", "recommender", tmp_path))


def test_a_method_gets_times_and_attributes(data):
    seen = []

    class Looks(Counts):
        def fit(self, training):
            super().fit(training)
            seen.append((len(training.times) - training.matrix.nnz, training.attribute_names))
            assert training.attributes.shape == (40, 6) and training.now >= training.times.max()

            with pytest.raises(ValueError, match="read-only"):
                training.times[:] = 0

    evaluated(data, [Looks])
    assert seen == [(0, list("abcdef"))]


def test_own_metrics_of_lists_and_of_predictions(data):
    def hits(listed, relevant):
        return len(set(listed) & relevant)

    def miss(actual, predicted):
        return np.abs(actual - predicted).mean()

    ranked = evaluated(data, ["popular"], metrics={"hits@5": hits, "p@5": "p@5"})
    assert ranked.table().to_numpy() == pytest.approx(5 * ranked.table("p@5").to_numpy())
    keys = {"users": 4, "items_per_user": 12, "folds": 2, "sizes": [3], "metrics": [miss, "mae"]}
    rated = firstrate.evaluate(data, "content", ["mean", "constant"], **keys)
    assert rated.table().to_numpy() == pytest.approx(rated.table("mae").to_numpy())
    assert rated.about["metrics"][0]["direction"] == -1
