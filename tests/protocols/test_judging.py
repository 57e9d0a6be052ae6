"""Metrics, leaks, independence of the job, and methods that misbehave."""

from functools import partial
from math import inf, nan
from types import SimpleNamespace

import ir_measures
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.expansion import METRICS, grid_cells
from firstrate.collaborative.expressions import paper_grid
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.live.plain_lists import Popular
from firstrate.errors import InputError
from firstrate.methods.own import OwnModel
from firstrate.ranking.holdout import cases_in_order
from tests.collaborative.examples import (
    PEARSON,
    SIMILARITIES,
    TABLE,
    model_cells,
    profile_of,
    split_of,
    training_of,
)

CATALOGUE = training_of([[3] * 60])


def cells_of(score, split, sizes=(1,), **changes):
    model = OwnModel("own", SimpleNamespace(score=score), CATALOGUE)
    return model_cells(CATALOGUE, split, sizes, model, **changes)


@given(
    ranked=st.permutations(range(60)),
    listed=st.integers(2, 60),
    held_out=st.dictionaries(st.integers(2, 59), st.integers(1, 5)),
    whole=st.booleans(),
)
def test_metrics_agree_with_ir_measures(ranked, listed, held_out, whole):
    scores = np.full(60, nan)
    scores[ranked[:listed]] = -np.arange(listed)
    test = held_out | {1: 4}
    judgements = {"ann": {str(item): int(rating >= 4) for item, rating in test.items()}}
    run = {"ann": {str(item): float(scores[item]) for item in ranked[:listed] if item != 0}}
    names = {"p@5": "P@5", "ndcg@10": "nDCG@10", "recall@20": "R@20", "precision@17": "P@17"}
    names |= {"hit@3": "Success@3", "ap@7": "AP@7", "mrr@4": "RR@4"}
    # These take another path, which counts the ranks of the whole list.
    names |= {"ap": "AP", "mrr": "RR", "ndcg": "nDCG"} if whole else {}
    split = split_of(ann={0: 5} | test)
    cell = cells_of(lambda profile: scores, split, metrics=[*names, "empty"]).iloc[0]
    measures = {ours: ir_measures.parse_measure(theirs) for ours, theirs in names.items()}
    expected = ir_measures.calc_aggregate(measures.values(), judgements, run)
    for ours, theirs in measures.items():
        assert cell[ours] == pytest.approx(expected[theirs])
    assert list(cell["item"]) == [f"i{item}" for item in run["ann"]][:20]
    assert cell["empty"] == 0


def test_infinite_scores_rank_first_and_last():
    scores = [0, -inf, inf, 1] + [nan] * 56
    cell = cells_of(lambda profile: scores, split_of(ann={0: 5, 1: 5})).iloc[0]
    assert list(cell["item"]) == ["i2", "i3", "i1"]
    assert cell["ap"] == pytest.approx(1 / 3)


def test_popular_counts_every_rating_even_zero():
    training = training_of([[0, 9, None], [0, None, None]], scale=(0, 10, 1))
    assert Popular().fit(training).score(profile_of({})).tolist() == [2, 1, 0]


def test_users_are_left_out_only_where_nothing_relevant_remains():
    split = split_of(ann={0: 1, 1: 4, 2: 3}, bob={0: 5, 1: 1, 2: 1}, cy={0: 1, 1: 1, 2: 5})
    cells = cells_of(lambda profile: np.zeros(60), split, sizes=[1, 2])
    assert cells[["user", "size"]].to_numpy().tolist() == [["ann", 1], ["cy", 1], ["cy", 2]]


@pytest.mark.parametrize("nothing", [None, np.full(60, nan), [1] + [nan] * 59])
def test_no_list_scores_zero_and_stays(nothing):
    cells = cells_of(lambda profile: nothing, split_of(ann={0: 5, 1: 5}))
    assert cells[list(METRICS)].to_numpy().tolist() == [[0, 0, 0, 0, 1]]


@pytest.mark.parametrize("answer", [np.zeros(59), np.zeros((1, 60)), 3.0, ["a"] * 60])
def test_a_wrong_shape_is_refused(answer):
    with pytest.raises(InputError, match=r"method 'own': score\(\) returned .*(60 items|no array)"):
        cells_of(lambda profile: answer, split_of(ann={0: 5, 1: 5}))


def test_ties_ignore_position_and_differ_between_users():
    split = split_of(ann={0: 5, 2: 5}, bob={1: 5, 2: 5})
    ann, bob = map(list, cells_of(lambda profile: np.ones(60), split)["item"])
    assert ann != sorted(ann, key=lambda item: int(item[1:]))
    assert len(set(ann) & set(bob)) < 15


@pytest.mark.parametrize(
    "rescaled", [lambda s: s * 1e-200, np.log, lambda s: s * 1e300, lambda s: 1 + s * 1e-12]
)
def test_an_increasing_rescaling_gives_the_same_list(rescaled):
    scores, split = 1.0 + np.arange(60) * 7 % 20, split_of(ann={0: 5, 2: 5, 9: 4})
    plain, scaled = (cells_of(lambda _, it=it: it, split) for it in (scores, rescaled(scores)))
    assert list(plain["item"][0]) == list(scaled["item"][0])
    assert plain[METRICS].equals(scaled[METRICS])


def test_novelty_moves_the_rarely_rated_items_up():
    training = training_of([[5, 5, 5, 5], [5, 5, 5, None], [5, 5, None, None]])
    model, split = Popular().fit(training), split_of(ann={0: 5, 3: 5})
    lists = [model_cells(training, split, [1], model, novelty=it) for it in (0, 1)]
    assert [list(it["item"][0]) for it in lists] == [["i1", "i2", "i3"], ["i3", "i2", "i1"]]
    assert [it["ap"][0] for it in lists] == pytest.approx([1 / 3, 1])


def test_novelty_and_the_long_tail_by_hand():
    training = training_of([[5, 5, 5, 5, 5, 5], [5, 5, *[None] * 4], [5, *[None] * 5]])
    model, split = Popular().fit(training), split_of(ann={5: 5, 3: 5})
    cell = model_cells(training, split, [1], model, ["novelty@2", "long_tail@4"]).iloc[0]
    assert cell["novelty@2"] == pytest.approx((np.log2(4 / 4) + np.log2(4 / 3)) / 2)
    assert cell["long_tail@4"] == 0.5


def test_a_fixed_test_set_hides_all_items_up_to_the_largest_size():
    split = split_of(ann={0: 5, 1: 5, 2: 5, 3: 5})
    cases = partial(cases_in_order, test="fixed", largest=3)
    cells = cells_of(lambda profile: -np.arange(60.0), split, [1, 3], cases=cases)
    assert [list(items[:2]) for items in cells["item"]] == [["i3", "i4"]] * 2
    assert cells["p@5"].tolist() == [0.2, 0.2]


def test_a_method_cannot_change_the_profile_that_is_measured():
    def vandal(profile):
        profile.items[:] = 1
        return -np.arange(60.0)

    assert cells_of(vandal, split_of(ann={0: 5, 1: 5}))["ap"].tolist() == [1]


def test_a_shard_without_users_has_no_cells():
    split = split_of(ann={0: 5, 1: 3, 2: 5})
    assert len(grid_cells(training_of(TABLE), split[:0], [2], ["mr2"], PEARSON)) == 0


def assert_identical(first, second):
    first, second = (
        cells.drop(columns="seconds")
        .assign(item=cells["item"].map(tuple), prediction=cells["prediction"].map(tuple))
        .sort_values(["user", "size", "method"], ignore_index=True)
        for cells in (first, second)
    )
    assert len(first)
    assert first.to_dict("records") == second.to_dict("records")


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_a_cell_does_not_depend_on_what_shares_its_job(demo_training, demo_split, similarity):
    knn = PEARSON | {"similarity": similarity}
    users = demo_split.user.unique()[:4]

    def run(users, sizes, names):
        split = demo_split[demo_split.user.isin(users)].sample(frac=1, random_state=len(names))
        return grid_cells(demo_training, split, sizes, names, knn)

    together = run(users, [2, 5, 10], paper_grid())
    for name in ("knn", "lc15>ln15", "mr5&ig100", "ig2>ig2"):
        chosen = together.user.isin(users[2:]) & (together["size"] == 5)
        assert_identical(run(users[2:], [5], [name]), together[chosen & (together.method == name)])
    model = UserKNN(**knn).fit(demo_training)
    alone = model_cells(demo_training, demo_split, [5], model).assign(method="knn")
    assert_identical(alone, run(demo_split.user, [5], ["knn"]))


def test_a_cell_is_charged_for_the_shared_work_that_it_needs(demo_training, demo_split):
    methods = ["mr2>mr2", "mr2", "knn"]
    knn = PEARSON | {"similarity": "cosine"}
    cells = grid_cells(demo_training, demo_split, [5], methods, knn)
    seconds = pd.pivot(cells, index="user", columns="method", values="seconds")
    assert (seconds["mr2>mr2"] > seconds["mr2"]).all()
    assert (seconds["mr2"] > seconds["knn"]).all()
    assert (seconds["knn"] > 0).all()
