"""Metrics, leaks, independence of the job, and methods that misbehave."""

from math import inf, nan
from types import SimpleNamespace

import ir_measures
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstrate.code_digests import import_closure
from firstrate.collaborative.baselines.plain_lists import Popular
from firstrate.collaborative.expressions import paper_grid
from firstrate.collaborative.grid import evaluate_expansions
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.protocol import evaluate_recommender
from firstrate.errors import InputError
from firstrate.ranking.lists import METRICS
from tests.collaborative.examples import (
    PEARSON,
    SIMILARITIES,
    TABLE,
    methods_of,
    split_of,
    training_of,
)

CATALOGUE = training_of([[3] * 60])


def cells_of(score, split, sizes=(1,), training=CATALOGUE):
    return evaluate_recommender(training, split, sizes, "own", SimpleNamespace(score=score), True)


@given(
    ranked=st.permutations(range(60)),
    listed=st.integers(2, 60),
    held_out=st.dictionaries(st.integers(2, 59), st.integers(1, 5)),
)
def test_metrics_agree_with_ir_measures(ranked, listed, held_out):
    scores = np.full(60, nan)
    scores[ranked[:listed]] = -np.arange(listed)
    test = held_out | {1: 4}
    cell = cells_of(lambda profile: scores, split_of(ann={0: 5} | test)).iloc[0]
    judgements = {"ann": {str(item): int(rating >= 4) for item, rating in test.items()}}
    run = {"ann": {str(item): float(scores[item]) for item in ranked[:listed] if item != 0}}
    names = {"p@5": "P@5", "ap": "AP", "ndcg@10": "nDCG@10", "recall@20": "R@20"}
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
    assert Popular().fit(training).score(None).tolist() == [2, 1, 0]


def test_users_are_left_out_only_where_nothing_relevant_remains():
    split = split_of(ann={0: 1, 1: 4, 2: 3}, bob={0: 5, 1: 1, 2: 1}, cy={0: 1, 1: 1, 2: 5})
    cells = cells_of(lambda profile: np.zeros(60), split, sizes=[1, 2])
    assert cells[["user", "size"]].to_numpy().tolist() == [["ann", 1], ["cy", 1], ["cy", 2]]


@pytest.mark.parametrize("nothing", [None, np.full(60, nan), [1] + [nan] * 59])
def test_no_list_scores_zero_and_stays(nothing):
    cells = cells_of(lambda profile: nothing, split_of(ann={0: 5, 1: 5}))
    assert cells[list(METRICS)].to_numpy().tolist() == [[0, 0, 0, 0, 1]]


@pytest.mark.parametrize("answer", [np.zeros(59), np.zeros((1, 60)), 3.0, {1: 2.0}, ["a"] * 60])
def test_a_wrong_shape_is_refused(answer):
    with pytest.raises(InputError, match=r"method 'own': score\(\) returned .* 60 items"):
        cells_of(lambda profile: answer, split_of(ann={0: 5, 1: 5}))


def test_ties_ignore_noise_and_position_and_differ_between_users():
    split = split_of(ann={0: 5, 2: 5}, bob={1: 5, 2: 5})
    ann, bob = map(list, cells_of(lambda profile: np.ones(60), split)["item"])
    noisy = cells_of(lambda profile: 1 + 1e-13 * np.arange(60), split)
    assert list(noisy["item"][0]) == ann
    assert ann != sorted(ann, key=lambda item: int(item[1:]))
    assert len(set(ann) & set(bob)) < 15


def test_a_method_cannot_change_the_profile_that_is_measured():
    def vandal(profile):
        profile.items[:] = 1
        return -np.arange(60.0)

    assert cells_of(vandal, split_of(ann={0: 5, 1: 5}))["ap"].tolist() == [1]


@pytest.mark.parametrize("keep", [False, True])
def test_a_shard_without_users_has_the_usual_columns(keep):
    split, training = split_of(ann={0: 5, 1: 3, 2: 5}), training_of(TABLE)
    full, empty = (
        evaluate_expansions(training, rows, [2], methods_of(["mr2"]), PEARSON, {}, keep)
        for rows in (split, split[:0])
    )
    assert (len(full), len(empty)) == (1, 0)
    assert empty.dtypes.to_dict() == full.dtypes.to_dict()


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
        return evaluate_expansions(demo_training, split, sizes, methods_of(names), knn, {}, True)

    together = run(users, [2, 5, 10], paper_grid())
    for name in ("knn", "lc15>ln15", "mr5&ig100", "ig2>ig2"):
        chosen = together.user.isin(users[2:]) & (together["size"] == 5)
        assert_identical(run(users[2:], [5], [name]), together[chosen & (together.method == name)])
    model = UserKNN(**knn).fit(demo_training)
    alone = evaluate_recommender(demo_training, demo_split, [5], "knn", model, True)
    assert_identical(alone, run(demo_split.user, [5], ["knn"]))


def test_a_cell_is_charged_for_the_shared_work_that_it_needs(demo_training, demo_split):
    methods = methods_of(["mr2>mr2", "mr2", "knn"])
    knn = PEARSON | {"similarity": "cosine"}
    cells = evaluate_expansions(demo_training, demo_split, [5], methods, knn, {}, False)
    seconds = pd.pivot(cells, index="user", columns="method", values="seconds")
    assert (seconds["mr2>mr2"] > seconds["mr2"]).all()
    assert (seconds["mr2"] > seconds["knn"]).all()
    assert (seconds["knn"] > 0).all()


@pytest.mark.parametrize("module", ["split", "index", "training", "protocol", "popular"])
def test_editing_the_knn_reruns_no_other_method(module):
    closure = import_closure([f"firstrate.collaborative.{module}"])
    assert not {f"firstrate.collaborative.{name}" for name in ("knn", "search")} & set(closure)
