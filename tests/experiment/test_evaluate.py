"""`firstrate.evaluate`: the workflow's tables, without its files."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import firstrate
from firstrate import InputError
from tests.project import made_up_data

GIVEN_N = {"protocol": "given_n", "users": 10, "given": [2, 4]}
CONTENT = {"protocol": "content", "users": 6, "items_per_user": 12, "folds": 2, "sizes": [1, 4]}
TABLES = ["scores", "summary", "tests", "users", "predictions", "tuning", "periods", "questions"]
STUDIES = {
    "real": {
        "protocol": "arrivals",
        "folds": 2,
        "given": [0, 3],
        "trials": 3,
        "metrics": ["ndcg@5", "coverage@3"],
        "methods": ["trending", "mr2>ig2", "shrunk"],
        "sweep": {"knn.scoring": ["mean", "sum"]},
    },
    "screen": {"protocol": "interview", "users": 9, "questions": [0, 3], "methods": ["popular"]},
    "taste": CONTENT | {"methods": ["mean", "bayes_prior"], "repeats": 2},
}


@pytest.fixture(scope="module")
def data():
    return made_up_data()


def test_the_tables_are_the_workflows(project, data, tmp_path, monkeypatch):
    more = {"dataset": "mine", "shards": 2, "predictions": True}
    project.set("studies", {name: study | more for name, study in STUDIES.items()}).run()
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    for name, study in STUDIES.items():
        ours = firstrate.evaluate(data, predictions=True, **study)
        theirs = firstrate.load_results(project.folder / "results" / name)
        for table in TABLES:
            if getattr(theirs, table) is not None or getattr(ours, table) is not None:
                pd.testing.assert_frame_equal(getattr(ours, table), getattr(theirs, table))
    assert not list((tmp_path / "empty").iterdir())


def test_a_result_shows_as_a_table_and_a_figure(data):
    result = firstrate.evaluate(data, methods=["knn", "most_liked"], **GIVEN_N)
    assert "most_liked" in result._repr_html_() and "most_liked" in repr(result)
    assert result.plot().axes[0].lines
    assert result.table().mean(axis=1).is_monotonic_decreasing


def test_repeats_redraw_for_the_same_users(data):
    once, twice = (
        firstrate.evaluate(data, methods="popular", repeats=n, **GIVEN_N) for n in (1, 2)
    )
    first, second = (it.drop(columns="repeat") for _, it in twice.scores.groupby("repeat"))
    pd.testing.assert_frame_equal(first.reset_index(drop=True), once.scores)
    assert set(first["user"]) == set(second["user"])
    assert first["value"].tolist() != second["value"].tolist()
    assert twice.summary["users"].max() == 10


def test_a_sweep_over_data_sets_and_a_parameter_equals_its_parts(data):
    sets = {"All": data, "few": made_up_data(min_item_ratings=30)}
    sweep = {"knn_cosine.neighbors": [1, 30]}
    swept = firstrate.evaluate(sets, methods=["knn_cosine"], sweep=sweep, **GIVEN_N)
    entry = {"wide": {"class": "knn_cosine", "params": {"neighbors": 30}}}
    alone = firstrate.evaluate(sets["few"], methods=entry, **GIVEN_N)
    part = swept.scores.query("variant == 'knn_cosine.neighbors=30, dataset=few'")
    assert part["value"].tolist() == alone.scores["value"].tolist()
    assert swept.tuning is None and set(swept.users["dataset"]) == set(sets)


def test_coverage_has_the_jackknifes_interval(data):
    keys = {"methods": ["knn"], "metrics": ["coverage@3"], "predictions": True}
    result = firstrate.evaluate(data, **keys | GIVEN_N | {"given": [4]})
    top = result.predictions.query("rank <= 3")
    users = result.scores["user"].unique()
    without = np.array([top[top.user != user]["item"].nunique() / 40 for user in users])
    error = np.sqrt((len(users) - 1) * without.var())
    row = result.summary.iloc[0]
    assert row["mean"] == pytest.approx(top["item"].nunique() / 40)
    assert (row["ci_high"] - row["mean"]) / error == pytest.approx(2.262, abs=1e-3)  # t, 9 degrees


def test_a_regressor_is_tuned_on_other_users(data):
    entry = {"ridge": {"class": Ridge, "tune": {"alpha": [1e-6, 3]}}}
    assert firstrate.evaluate(data, methods=entry, **CONTENT).tuning["value"].tolist() == [3] * 2
    with pytest.raises(InputError, match="none is left"):
        firstrate.evaluate(data, methods=entry, **CONTENT | {"users": "all"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"protocol": "arivals"}, "Did you mean 'arrivals'"),
        ({"givn": [2]}, "Did you mean 'given'"),
        ({"methods": [Ridge(), Ridge(2)]}, "two entries are called 'Ridge'"),
        ({"methods": [object()]}, "fits none of our interfaces"),
    ],
)
def test_a_mistake_is_named(data, keys, message):
    with pytest.raises(InputError, match=message):
        firstrate.evaluate(data, **GIVEN_N | {"methods": ["popular"]} | keys)
