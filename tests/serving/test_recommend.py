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
from firstrate.serving import configured
from firstrate.serving.storage.model_file import read_model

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


def test_ties_go_to_the_better_known_item(firstrate):
    lists = [listing(firstrate, "--method", method) for method in ("mean", "popular")]
    assert [entry["item"] for entry in lists[0]] == [entry["item"] for entry in lists[1]]
    among = listing(firstrate, "--method", "bayes", "--among", 3)
    assert {entry["item"] for entry in among} == {entry["item"] for entry in lists[1][:3]}


def test_the_taste_profile_stays_out_of_json(firstrate):
    result = firstrate("recommend", "me.csv", "--method", "algo2", "--format", "json")
    assert any(entry["why"].startswith("You like") for entry in json.loads(result.stdout))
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


def test_a_catalogue_serves_content_methods_only(firstrate, catalogue_file):
    with pytest.raises(InputError, match="needs other users' ratings"):
        listing(firstrate, "--method", "ease", source=("--catalogue", catalogue_file))


def test_a_catalogue_alone_gives_the_regressors_predictions(firstrate, catalogue_file):
    items = listing(firstrate, source=("--catalogue", catalogue_file))
    contents = read_model(catalogue_file)
    catalogue, prior = contents.catalogue, contents.parts["recommender"].prior_
    X = catalogue.attributes
    rated = [catalogue.rows[item] for item in sorted(RATED)]
    listed = [catalogue.rows[entry["item"]] for entry in items]
    model = PriorBayesRegressor((0, 10, 1)).fit(
        X[rated], [10, 2, 9, 0, 10, 3], prior=prior.rows(rated)
    )
    expected = model.predict(X[listed], prior=prior.rows(listed))
    np.testing.assert_allclose([entry["score"] for entry in items], expected, rtol=1e-5)


def test_a_model_file_answers_without_the_slow_libraries(firstrate):
    firstrate("fit", "--method", "newcomer", "--output", "films.model")
    code = (
        "import sys, pathlib; from firstrate.cli.recommend import recommend; "
        "recommend(pathlib.Path('me.csv'), pathlib.Path('films.model')); "
        "print({'sklearn', 'irspack', 'optuna', 'scipy.stats', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).splitlines()[-1] == b"set()"


def test_several_users_get_a_user_column(firstrate):
    Path("me.csv").write_text("user,item,rating\n007,10,10\n=x,11,9\nnew,nope,3\n007,12,9\n")
    words = "recommend", "me.csv", "--method", "ease", "-n", 2
    result = firstrate(*words)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert list(rows[0]) == ["user", "rank", "item", "title", "score"]
    assert [row["user"] for row in rows] == ["007", "007", "'=x", "'=x", "new", "new"]
    assert [int(row["item"]) % 2 for row in rows[:4]] == [0, 0, 1, 1]
    assert "'nope' is not in the catalogue" in result.stderr
    told = listing(firstrate, *words[2:], "--why")
    assert [(it["item"], bool(it["why"])) for it in told] == [(it["item"], True) for it in rows]

    Path("me.csv").write_text("item,rating\n")
    assert [it["item"] for it in listing(firstrate, *words[2:])] == [it["item"] for it in rows[4:]]
    Path("me.csv").write_text("user,item,rating\nann,10,10\n")
    assert [*listing(firstrate, *words[2:])[0]] == ["item", "title", "score", "why", "user", "rank"]


def test_a_stated_scale_is_converted(firstrate):
    expected = listing(firstrate, "--method", "bayes")
    Path("me.csv").write_text("item,rating\n10,5\n12,4\n14,5\n11,-3\n13,-5\n15,-2\n")
    assert listing(firstrate, "--method", "bayes", "--scale", "-5-5") == expected


def test_attributes_restrict_the_list(firstrate):
    words = "--method", "ease", "--have", "love", "--lack", "Long", "--lack", "genres=Old"
    items = {int(entry["item"]) for entry in listing(firstrate, *words, "--novelty", 0.5)}
    assert items == {1, 7, 19, 25, 31}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--method", "bayse"], "Did you mean 'bayes'"),
        (["--method", "first"], "needs an expander and a count"),
        (["--dataset", "flims"], "Did you mean 'films'"),
        (["--model", "x.model"], "--model settles what --config would choose"),
        (["--method", "popular", "--have", "genres=Spcae"], "Did you mean 'genres=Space'"),
        (["--scale", "ten"], "as in 1-10"),
        (["--catalogue", "x.npz"], "There is no file x.npz"),
    ],
)
def test_wrong_options_are_explained(firstrate, words, message):
    with pytest.raises(InputError, match=message):
        firstrate("recommend", "me.csv", *words)


def test_the_cache_is_reused_until_data_or_code_changes(firstrate, films, tmp_path, monkeypatch):
    monkeypatch.setattr(configured, "cache_folder", lambda: tmp_path / "cache")
    for name in ("ratings.csv", "items.csv"):
        shutil.copy(films / name, name)
    config = (films / "config.yaml").read_text().partition("methods:")[0]
    Path("config.yaml").write_text(config + "methods: {mine: {class: cached_method.Favourite}}")
    Path("favourite.txt").write_text("3")
    code = """import numpy as np, pathlib
class Favourite:
    def fit(self, training):
        self.scores = 1.0 * (training.items == pathlib.Path("favourite.txt").read_text())
    def score(self, profile):
        return self.scores
"""
    Path("cached_method.py").write_text(code)

    def run():
        words = "recommend", "me.csv", "--method", "mine", "--format", "json", "-n", 99
        sys.modules.pop("cached_method", None)
        result = firstrate(*words, source=("--dataset", "films"))
        items = json.loads(result.stdout)
        return len(items), items[0]["item"], items[0]["score"], "Fitting" in result.stderr

    assert [run(), run()] == [(34, "3", 1, True), (34, "3", 1, False)]
    with Path("ratings.csv").open("a") as file:
        file.write("user-0,40,9,1600000000")
    assert run() == (35, "3", 1, True)
    Path("favourite.txt").write_text("5")
    assert run() == (35, "5", 1, True)
    Path("cached_method.py").write_text(code.replace("1.0", "2.0"))
    assert run() == (35, "5", 2, True)
    [file] = tmp_path.glob("cache/serving/*/models/*/*/*.model")
    file.write_bytes(b"damaged")
    assert [run(), run()] == [(35, "5", 2, True), (35, "5", 2, False)]


def test_five_typed_titles_on_the_demo_films(firstrate):
    Path("me.csv").write_text("the matrix,5\namelie,4.5\nFight club,5\ntoy story 2,3\nse7en,4\n")
    titles = [entry["title"] for entry in listing(firstrate, "--method", "bayes_prior", source=())]
    assert "Shawshank Redemption, The (1994)" in titles
