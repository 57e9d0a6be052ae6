"""For every method, what is served is what a study evaluates, here and in another process."""

import json
import subprocess
import sys
from itertools import product
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate.methods.registry import METHODS
from firstrate.splits.given_n import split_users
from tests.methods import every
from tests.serving.worlds import START, film_ratings, load_films

SIZES = [0, 3]
KEYS = {"given": SIZES, "trials": 2}
# The random list is drawn anew at each moment, so no two are alike.
RANKERS = [name for name in every.RANKERS if name != "random"]
NAMES = {
    "ratings": [*RANKERS, "(cb2|mr2)>ig2", "ease3"],
    "events": [name for name in RANKERS if "ratings" not in METHODS[name].needs] + ["mr2>ig2"],
}
CASES = [(kind, name) for kind, names in NAMES.items() for name in names]
ELSEWHERE = """
import json, pathlib, firstrate
lists = {}
for case, people in json.loads(pathlib.Path("people.json").read_text()).items():
    model = firstrate.load_model(case)
    frames = [model.recommend(answers, 40) for answers in people]
    frames += [model.questions(people[-1], 3, name) for name in model.strategies]
    lists[case] = [frame.to_dict("list") for frame in frames]
print(json.dumps(lists))
"""


def replayed_ratings():
    """The study, the data that its methods train on, and what each user shows."""
    ratings = film_ratings()
    start = ratings.groupby("user")["timestamp"].min().nlargest(6).min()
    # An item below `min_item_ratings` is dropped, but tells both fits what time it is.
    ratings.loc[len(ratings)] = ["user-0", "rare", 5, start]
    is_new = ratings.groupby("user")["timestamp"].transform("min") >= start
    whole, past = (load_films(it, min_item_ratings=2) for it in (ratings, ratings[~is_new]))
    study = {"protocol": "arrivals", "refresh": "never", "folds": 1, "arrival_share": 0.05}
    return whole, study, past, ratings[is_new]


def held_out_events():
    ratings = film_ratings()
    # Every user's last event is at one moment, so that leaving some users out does not move it.
    ratings = ratings[ratings["rating"] > 3]
    ratings.loc[ratings.groupby("user").tail(1).index, "timestamp"] = START + 86_400 * 200
    whole = load_films(ratings, is_events=True)
    shown = split_users(whole, 6, 1, max(SIZES), 0, 0)
    others = load_films(ratings[~ratings["user"].isin(shown["user"])], is_events=True)
    return whole, {"protocol": "given_n", "users": 6, "training_share": 1}, others, shown


@pytest.fixture(scope="module")
def served():
    """For each case: the model, and each user's answers with the list that the study made."""
    found = {}
    for kind, world in ("ratings", replayed_ratings), ("events", held_out_events):
        whole, study, training, shown = world()
        result = firstrate.evaluate(
            whole, methods=every.entries(NAMES[kind]), predictions=True, cores=1, **study, **KEYS
        )
        keys = KEYS | {key: study[key] for key in study.keys() & {"refresh"}}
        for name, rows in result.predictions.groupby("method", observed=True):
            lists = []
            for size, user in product(SIZES, shown["user"].unique()):
                listed = rows[(rows["size"] == size) & (rows["user"] == user)]
                first = shown[shown["user"] == user][:size]
                lists.append((dict(zip(first["item"], first["rating"], strict=True)), listed))
            model = firstrate.fit(every.entry(name), training, study["protocol"], cores=1, **keys)
            found[kind, name] = model, lists
    return found


@pytest.fixture(scope="module")
def moved(served, tmp_path_factory):
    """Each case's file, and what a new process serves from it."""
    here, there = tmp_path_factory.mktemp("here"), tmp_path_factory.mktemp("there")
    files, people = {case: there / f"{place}.model" for place, case in enumerate(served)}, {}
    for case, (model, lists) in served.items():
        model.save(here / "new.model")
        (here / "new.model").rename(files[case])
        people[files[case].name] = [answers for answers, _ in lists]
    (there / "people.json").write_text(json.dumps(people))
    lists = json.loads(subprocess.check_output([sys.executable, "-c", ELSEWHERE], cwd=there))
    return {case: (file, lists[file.name]) for case, file in files.items()}


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_the_served_list_is_the_evaluated_one(served, case):
    model, lists = served[case]
    assert sum(len(evaluated) == 20 for _, evaluated in lists) > 9
    for answers, evaluated in lists:
        scores = model.recommend(answers, 40).set_index("item")["score"]
        # Equal scores may stand in another order, so items are compared through their scores.
        np.testing.assert_allclose(scores[: len(evaluated)], evaluated["prediction"], rtol=1e-6)
        np.testing.assert_allclose(scores[evaluated["item"]], evaluated["prediction"], rtol=1e-6)


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_a_batch_gets_the_lists_of_its_users(served, case):
    model, lists = served[case]
    people = [answers for answers, _ in lists[-3:]]
    rows = [(user, *pair) for user, answers in enumerate(people) for pair in answers.items()]
    batch = model.recommend_many(pd.DataFrame(rows, columns=["user", "item", "rating"]))
    alone = pd.concat(map(model.recommend, people))
    assert batch["item"].tolist() == alone["item"].tolist()


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_a_moved_file_serves_the_same_in_a_new_process(served, moved, case):
    model, lists = served[case]
    frames = [model.recommend(answers, 40) for answers, _ in lists]
    frames += [model.questions(lists[-1][0], 3, name) for name in model.strategies]
    assert moved[case][1] == [frame.to_dict("list") for frame in frames]


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_a_file_holds_no_pickle_no_module_path_no_user_and_no_times(moved, case):
    with ZipFile(moved[case][0]) as archive:
        for name in archive.namelist():
            assert name.endswith((".json", ".npy"))
            if name.endswith(".json"):
                assert not any(word in archive.read(name) for word in (b"user-", b"firstrate."))
                continue
            array = np.load(archive.open(name), allow_pickle=False)
            # A method may keep when each of the 40 items, and any item, was first or last met.
            times = (
                (array >= np.float64(START)) & (array < np.float64(START + 86_400 * 201))
            ).sum()
            assert times <= 41 or case[1] == "session_knn"
