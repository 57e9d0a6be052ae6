"""A user's own protocol, and what a user's method can read of the data."""

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate.errors import InputError

SOURCE = """
import zlib

import numpy as np


def by_checksum(training, fold, folds):
    events = training.events
    tested = np.array([zlib.crc32(user.encode()) % 4 == fold for user in events["user"]])
    return training.subset(~tested), events[tested]
"""


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    rows = {"user": np.arange(800) // 10, "item": random.geometric(0.08, 800), "time": range(800)}
    return firstrate.load(format="events", events=pd.DataFrame(rows))


def evaluate(data, protocol, folds=2):
    methods = ["popular", "item_knn"]
    return firstrate.evaluate(data, protocol, methods, given=[2], folds=folds, trials=2, cores=1)


def by_number(training, fold, folds):
    events = training.events
    tested = (events["user"].astype(int) % 4 == fold).to_numpy()
    return training.subset(~tested), events[tested]


def test_the_function_chooses_each_folds_users(data):
    scores = evaluate(data, by_number).scores
    assert set(scores["method"]) == {"popular", "item_knn"} and scores["user"].nunique() > 30
    assert (scores["user"].astype(int) % 4 == scores["fold"]).all()


def test_methods_are_tuned_even_if_it_tests_nobody_in_the_training_data(data):
    assert set(evaluate(data, by_number, folds=1).tuning["method"]) == {"item_knn"}


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        (lambda training, fold, folds: (training, training.events), "whom its training data knows"),
        (lambda training, fold, folds: training, "must return a Training, and a data frame"),
        (lambda training, fold, folds: by_number(training, 0, folds), "a user in several folds"),
        (lambda training, fold, folds: by_number(training, 9, folds), "left a fold without a user"),
    ],
)
def test_a_wrong_protocol_is_named(data, protocol, message):
    with pytest.raises(InputError, match=message):
        evaluate(data, protocol)


def test_it_runs_in_the_workflow_and_reruns_when_edited(project):
    (project.folder / "my_protocol.py").write_text(SOURCE)
    study = {
        "protocol": "my_protocol.by_checksum",
        "given": [1, 2],
        "methods": ["popular", "most_liked"],
    }
    project.set(
        "studies", {"lists": study | {"dataset": project.config["studies"]["lists"]["dataset"]}}
    )
    assert "Report: " in project.run()
    (project.folder / "my_protocol.py").write_text(SOURCE.replace("% 4", "% 3"))
    assert project.would_run()["split"] == 1


def test_a_method_reads_every_event_and_the_items_own_columns(tmp_path):
    clicks = pd.DataFrame(
        {
            "user": ["ann", "ann", "bob", "ann"],
            "item": ["tea", "jam", "tea", "tea"],
            "time": [1, 2, 3, 4],
        }
    )
    items = pd.DataFrame(
        {
            "item": ["tea", "jam"],
            "blurb": ["Green, from Uji.", "Made of plums."],
            "vector": [[0.5, 1.0, 0], [0.25, 2.0, 1]],
        }
    )
    training = firstrate.Training.of(
        firstrate.load(format="events", events=clicks, items=items), None, 0
    )
    training.save(tmp_path / "training")
    for opened in (training, firstrate.Training.open(tmp_path / "training")):
        assert opened.events[["user", "item"]].to_numpy().tolist() == [
            ["ann", "jam"],
            ["ann", "tea"],
            ["ann", "tea"],
            ["bob", "tea"],
        ]
        assert opened.events["time"].rank().tolist() == [2, 1, 4, 3]
        assert list(opened.user_table["user"]) == ["ann", "bob"]
        assert list(opened.item_table["blurb"]) == ["Made of plums.", "Green, from Uji."]
        assert np.stack(opened.item_table["vector"]).tolist() == [[0.25, 2.0, 1], [0.5, 1.0, 0]]
