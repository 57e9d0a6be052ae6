import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import firstrate
from benchmarks.expansion import grid_cells
from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.core.training import Training, relevance_threshold
from firstrate.errors import InputError
from firstrate.scale import Scale
from firstrate.splits import given_n
from tests.collaborative.examples import PEARSON


def data_from(table, scale=(0, 5, 0.1)):
    return firstrate.load(format="table", ratings=table[["user", "item", "rating"]], scale=scale)


def table_of(data):
    user, item, rating = data.ratings
    return pd.DataFrame({"user": data.users[user], "item": data.items[item], "rating": rating})


def split_users(data, users, folds, largest, seed):
    return given_n.split_users(data, users, folds, largest, seed, seed)


def build_index(data, split, fold, share, relevant, seed, folder):
    own = split[split.fold == fold]
    given_n.other_users(data, own, fold, share, relevant, seed).save(folder)


def triples(table):
    return set(table[["user", "item", "rating"]].itertuples(index=False, name=None))


@pytest.fixture
def staircase():
    """User n has n ratings, for n from 1 to 8."""
    rows = [(f"0{n}", f"i{item}", [0, 4.1][item % 2]) for n in range(1, 9) for item in range(n)]
    return data_from(pd.DataFrame(rows, columns=["user", "item", "rating"]))


def test_the_split_holds_all_of_each_users_ratings_once(demo_ratings):
    split, table = split_users(demo_ratings, 20, 3, 50, seed=0), table_of(demo_ratings)
    assert split.groupby("fold").user.nunique().to_dict() == {0: 20, 1: 20, 2: 20}
    assert split.user.nunique() == 60
    assert triples(split) == triples(table[table.user.isin(split.user)])
    for _, rows in split.groupby("user"):
        assert len(rows) > 50
        assert rows.position.tolist() == list(range(len(rows)))
        assert rows["item"].tolist() != sorted(rows["item"])


def test_asking_for_more_users_only_adds_some(demo_ratings):
    few, more = (split_users(demo_ratings, users, 2, 10, seed=0) for users in (10, "all"))
    pd.testing.assert_frame_equal(few, more[: len(few)])
    assert set(few.user) != set(split_users(demo_ratings, 10, 2, 10, seed=1).user)


def test_all_deals_every_user_with_a_rating_left_to_test(staircase):
    split = split_users(staircase, "all", 2, 3, seed=0)
    assert set(split.user) == {"04", "05", "06", "07", "08"}
    assert sorted(split.groupby("fold").user.nunique()) == [2, 3]
    assert set(split.rating) == {0, 4.1}


@pytest.mark.parametrize(
    ("users", "folds", "given", "message"),
    [
        (6, 1, 3, "only 5 users have more than 3 .* `users` to 5 or less"),
        (3, 2, 3, "`users` to 2 or less"),
        ("all", 6, 3, "`folds` to 5 or less"),
        (1, 1, 8, "`given` at 7 or less"),
    ],
)
def test_too_few_users_gives_the_number_that_works(staircase, users, folds, given, message):
    with pytest.raises(InputError, match=message):
        split_users(staircase, users, folds, given, seed=0)


def test_training_is_a_nested_share_of_the_other_users(demo_ratings, tmp_path):
    split, table = split_users(demo_ratings, 50, 2, 10, seed=0), table_of(demo_ratings)
    others = triples(table[~table.user.isin(split.user[split.fold == 1])])
    kept = {}
    for share in (0.5, 0.9, 1):
        build_index(demo_ratings, split, 1, share, None, 0, tmp_path / "index")
        kept[share] = triples(Training.open(tmp_path / "index").events)
        assert len(kept[share]) / len(others) == pytest.approx(share, abs=0.01)
    assert kept[0.5] < kept[0.9] < kept[1] == others

    training = Training.open(tmp_path / "index")
    stored = training.matrix.tocoo()
    ids = training.users[stored.row], training.items[stored.col]
    assert set(zip(*ids, stored.data, strict=True)) == others


def test_nothing_left_to_train_on_is_refused(staircase, tmp_path):
    split = split_users(staircase, 1, 1, 3, seed=0)
    with pytest.raises(InputError, match="`training_share` of 1e-09"):
        build_index(staircase, split, 0, 1e-9, None, 0, tmp_path / "index")
    with pytest.raises(InputError, match="all 8 users are evaluated"):
        build_index(
            staircase, table_of(staircase).assign(fold=0), 0, 1, None, 0, tmp_path / "index"
        )
    assert not (tmp_path / "index").exists()


def test_an_index_keeps_ratings_as_written_and_pickles_as_its_path(
    staircase, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    build_index(staircase, split_users(staircase, 1, 1, 3, seed=0), 0, 1, 4.1, 7, Path("index"))
    pickled = pickle.dumps(Training.open(Path("index")))
    assert len(pickled) < 200
    assert str(Path.cwd()).encode() not in pickled
    training = pickle.loads(pickled)
    assert set(training.matrix.data) == {0, 4.1}
    assert (training.relevant, training.seed, training.scale) == (4.1, 7, (0, 5, 0.1))
    with pytest.raises(ValueError, match="read-only"):
        training.matrix.data[:] = 1


def test_stored_and_computed_item_similarities_are_identical(demo_ratings):
    table = table_of(demo_ratings)
    common = table[table["item"].isin(table["item"].value_counts().index[:100])]
    training = Training.of(data_from(common), None, 0)
    stored, computed = ItemSimilarity().fit(training), ItemSimilarity(stored_bytes=0).fit(training)
    assert len(stored.stored_) > 0 == len(computed.stored_)
    assert all(np.array_equal(stored.row(item), computed.row(item)) for item in range(100))


def test_the_relevant_rating():
    scales = [(0.5, 5, 0.5), (0, 10, 1), (0, 1, 1), (-5, 0, 1)]
    assert [relevance_threshold(Scale(*scale), None) for scale in scales] == [4, 8, 0.8, -1]
    with pytest.raises(InputError, match="no rating is above 5"):
        relevance_threshold(Scale(1, 5, 1), 8)


def test_changing_held_out_ratings_changes_no_list(
    demo_ratings, demo_split, demo_training, tmp_path
):
    table = table_of(demo_ratings).merge(demo_split[["user", "item", "position"]], how="left")
    table.loc[table.position >= 5, "rating"] = 5.5 - table.rating
    changed = data_from(table.sample(frac=1, random_state=0), (0.5, 5, 0.5))
    split = split_users(changed, 30, 1, 10, seed=0)
    build_index(changed, split, 0, 0.9, None, 0, tmp_path / "index")
    methods = ["knn", "mr2>ig2", "ln5|lc5"]
    before, after = (
        grid_cells(*data, [2, 5], methods, PEARSON)
        for data in ((demo_training, demo_split), (Training.open(tmp_path / "index"), split))
    )
    both = before.merge(after, on=["user", "size", "method"])
    assert len(both) > 100
    assert both.item_x.map(list).tolist() == both.item_y.map(list).tolist()
    assert both.prediction_x.map(list).tolist() == both.prediction_y.map(list).tolist()
    assert (both.ap_x != both.ap_y).any()
