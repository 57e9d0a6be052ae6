import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from firstrate.content.bayes_prior import PriorBayesRegressor
from firstrate.errors import InputError
from firstrate.serving import workshop
from firstrate.serving.catalogue import read_catalogue

RATED = {"10", "11", "12", "13", "14", "15"}
LEARNERS = ["newcomer", "ease", "knn_cosine", "bayes", "bayes_prior", "algo1", "algo2", "hybrid"]
LEARNERS += ["svr", "dt", "nb", "ridge"]


def listing(firstrate, *words, **options):
    return json.loads(
        firstrate("recommend", "me.csv", "--format", "json", *words, **options).stdout
    )


@pytest.mark.parametrize("method", LEARNERS)
def test_a_space_fan_gets_space_films(firstrate, method):
    items = listing(firstrate, "--method", method, "-n", 5)
    assert [int(entry["item"]) % 2 for entry in items] == [0] * 5
    assert all(list(entry) == ["item", "title", "score", "why"] and entry["why"] for entry in items)


@pytest.mark.parametrize("method", ["shrunk", "popular", "knn", "(cb2|mr2)>ig2", "ease3", "first1"])
def test_lists_are_ordered_and_hold_nothing_rated(firstrate, method):
    items = listing(firstrate, "--method", method, "-n", 99)
    scores = [entry["score"] for entry in items]
    assert scores == sorted(scores, reverse=True)
    assert len(items) > 20
    assert not RATED & {entry["item"] for entry in items}


def test_a_recommender_of_the_users_own_may_return_a_list(firstrate):
    assert listing(firstrate, "--method", "backwards")[0]["item"] == "9"


def test_reasons_name_a_liked_item(firstrate):
    liked = {f"Because you liked Film {item}" for item in (10, 12, 14)}
    assert {entry["why"] for entry in listing(firstrate, "--method", "ease", "-n", 5)} <= liked


def test_ties_go_to_the_better_known_item(firstrate):
    lists = [listing(firstrate, "--method", method) for method in ("mean", "popular")]
    assert [entry["item"] for entry in lists[0]] == [entry["item"] for entry in lists[1]]
    among = listing(firstrate, "--method", "bayes", "--among", 3)
    assert {entry["item"] for entry in among} == {entry["item"] for entry in lists[1][:3]}


def test_the_taste_profile_stays_out_of_json(firstrate):
    result = firstrate("recommend", "me.csv", "--method", "algo2", "--format", "json")
    assert json.loads(result.stdout)[0]["why"].startswith("You like")
    likes, dislikes = result.stderr.splitlines()[-2:]
    assert "Space" in likes
    assert "Love" in dislikes
    assert "Likes:" in firstrate("recommend", "me.csv", "--method", "algo2").stdout


def test_titles_stay_text(firstrate):
    words = "recommend", "me.csv", "--method", "bayes", "-n", 40
    table, sheet = firstrate(*words).stdout, firstrate(*words, "--format", "csv").stdout
    assert "[bold]Loud[/bold]" in table
    assert "\x1b" not in table + sheet
    titles = {row["item"]: row["title"] for row in csv.DictReader(sheet.splitlines())}
    assert (titles["2"], titles["8"]) == ("'=1+1", "Café, Le (2001)")


def test_a_catalogue_alone_gives_the_regressors_predictions(firstrate, catalogue_file):
    items = listing(firstrate, source=("--catalogue", catalogue_file))
    catalogue = read_catalogue(catalogue_file)
    X, prior = catalogue.attributes, catalogue.prior
    rated = [catalogue.items.index(item) for item in sorted(RATED)]
    listed = [catalogue.items.index(entry["item"]) for entry in items]
    model = PriorBayesRegressor((0, 10, 1)).fit(
        X[rated], [10, 2, 9, 0, 10, 3], prior=prior.rows(rated)
    )
    expected = model.predict(X[listed], prior=prior.rows(listed))
    np.testing.assert_allclose([entry["score"] for entry in items], expected, rtol=1e-5)


def test_a_catalogue_answers_without_the_slow_libraries(catalogue_file):
    code = (
        "import sys, pathlib; from firstrate.cli.recommend import recommend; "
        "recommend(pathlib.Path('me.csv'), catalogue=pathlib.Path('films.npz')); "
        "print({'sklearn', 'pandas', 'numba', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).splitlines()[-1] == b"set()"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--method", "bayse"], "Did you mean 'bayes'"),
        (["--method", "first"], "needs a count, such as first5"),
        (["--dataset", "flims"], "Did you mean 'films'"),
        (["--catalogue", "x.npz", "--method", "ease"], "needs other users' ratings"),
        (["--catalogue", "x.npz"], "There is no file x.npz"),
    ],
)
def test_wrong_options_are_explained(firstrate, words, message):
    with pytest.raises(InputError, match=message):
        firstrate("recommend", "me.csv", *words)


def test_the_cache_is_reused_until_the_data_changes(firstrate, films, tmp_path, monkeypatch):
    monkeypatch.setattr(workshop, "cache_folder", lambda: tmp_path)
    for name in ("config.yaml", "ratings.csv", "items.csv"):
        shutil.copy(films / name, name)

    def run():
        words = "recommend", "me.csv", "--method", "ease", "--format", "json", "-n", 99
        result = firstrate(*words, source=("--dataset", "films"))
        return len(json.loads(result.stdout)), "first time" in result.stderr

    assert [run(), run()] == [(34, True), (34, False)]
    with Path("ratings.csv").open("a") as file:
        file.write("\nuser-0,40,9")
    assert run() == (35, True)
    assert len(list(tmp_path.glob("serving/*/model-ease/*"))) == 1


def test_five_typed_titles_on_the_demo_films(firstrate):
    Path("me.csv").write_text("the matrix,5\namelie,4.5\nFight club,5\ntoy story 2,3\nse7en,4\n")
    titles = [entry["title"] for entry in listing(firstrate, "--method", "bayes_prior", source=())]
    assert "Shawshank Redemption, The (1994)" in titles
