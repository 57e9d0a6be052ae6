"""The compiled kernels give the lists of the plain SciPy version."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.netflix_shaped import write_prepared
from benchmarks.plain_scipy import PlainScipy, as_dictionary, list_metrics
from firstrate.collaborative.expansion import ExpandedKNN
from firstrate.collaborative.expressions import paper_grid
from firstrate.collaborative.grid import evaluate_expansions
from firstrate.collaborative.index import build_index
from firstrate.collaborative.knn import item_similarity, postings
from firstrate.collaborative.protocol import cases
from firstrate.collaborative.split import split_users
from firstrate.collaborative.training import Training
from firstrate.datasets.store import Prepared
from firstrate.ranking.lists import METRICS, checked_scores, top_items
from tests.collaborative.examples import (
    SIMILARITIES,
    methods_of,
    profile_of,
    training_of,
)

EVERY_KIND = ["knn", "ig3", "mr2>ig2", "ln2|lc2", "(mr2|lc2)>ln2", "lc2>(mr9&ig100&ln9)"]


def assert_same_lists(training, split, sizes, names, knn):
    methods, plain = methods_of(names), PlainScipy(training, **knn)
    cells = evaluate_expansions(training, split, sizes, methods, knn, {}, True)
    wanted = [(case, each) for case in cases(training, split, sizes) for each in methods.values()]
    assert wanted
    for (case, expression), cell in zip(wanted, cells.to_dict("records"), strict=True):
        ranked, scores = plain.recommend(as_dictionary(case.shown), expression)
        assert list(cell["item"]) == list(training.items[ranked[:20]])
        np.testing.assert_allclose(cell["prediction"], scores[ranked[:20]])
        found = [cell[metric] for metric in METRICS]
        assert found == pytest.approx(list_metrics(ranked, case.relevant), abs=1e-12)


@pytest.mark.parametrize("scoring", ["mean", "sum"])
@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_real_ratings(demo_training, demo_split, similarity, scoring):
    knn = {"neighbors": 25, "similarity": similarity, "scoring": scoring}
    users = demo_split.user.unique()
    some, one = (
        demo_split[demo_split.user.isin(users[:10])],
        demo_split[demo_split.user == users[0]],
    )
    assert_same_lists(demo_training, some, [2, 10], EVERY_KIND, knn)
    assert_same_lists(demo_training, one, [5], paper_grid(), knn)


def test_enough_users_for_every_shortcut(tmp_path, monkeypatch):
    """Many blocks of seats, and both stored and computed rows of either kind."""
    monkeypatch.setattr(item_similarity, "STORED_BYTES", 100_000)
    monkeypatch.setattr(item_similarity, "CACHED_BYTES", 10_000)
    monkeypatch.setattr(postings, "DENSE_BYTES", 400_000)
    write_prepared(tmp_path, 1_800_000, 500, seed=0)
    prepared = Prepared(tmp_path)
    split = split_users(prepared, 4, 1, 10, seed=0)
    build_index(prepared, split, 0, 0.2, None, 0, tmp_path / "index")
    training = Training.open(tmp_path / "index")
    assert len(training.users) > item_similarity.SEATS_AT_ONCE
    for similarity in SIMILARITIES:
        for neighbors in (25, 3_000):
            knn = {"neighbors": neighbors, "similarity": similarity, "scoring": "sum"}
            assert_same_lists(training, split, [2, 10], EVERY_KIND[:4], knn)


@given(
    seed=st.integers(0, 10**6),
    scale=st.sampled_from(
        [(1, 5, 1), (0, 1, 1), (0, 10, 1), (-2, 2, 1), (0, 1, 0.1), (-9, 9, 0.01)]
    ),
    shape=st.tuples(st.integers(1, 300), st.integers(1, 12)),
    neighbors=st.sampled_from([1, 3, 25]),
)
def test_any_scale(seed, scale, shape, neighbors):
    random = np.random.default_rng(seed)
    levels = np.arange(scale[0], scale[1] + scale[2] / 2, scale[2]).round(2)
    rated = random.random(shape) < random.random(shape[1]) ** 2
    training = training_of(np.where(rated, random.choice(levels, shape), np.nan), scale, seed)
    items = random.permutation(shape[1])[: random.integers(5)]
    shown = dict(zip(items.tolist(), random.choice(levels, len(items)).tolist(), strict=True))
    profile = profile_of(shown)
    for similarity in SIMILARITIES:
        knn = {"neighbors": neighbors, "similarity": similarity, "scoring": "mean"}
        plain = PlainScipy(training, **knn)
        for expression in methods_of(EVERY_KIND[:5]).values():
            scores = ExpandedKNN(expression, knn).fit(training).score(profile)
            ranked = top_items(training, profile, checked_scores("", scores, shape[1]), 99).items
            assert ranked.tolist() == plain.recommend(shown, expression)[0].tolist()
