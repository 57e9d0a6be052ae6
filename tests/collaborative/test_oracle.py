"""The compiled kernels give the lists of the plain SciPy version."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.expansion import METRICS, grid_cells, shown_and_relevant, top_items
from benchmarks.netflix_shaped import made_up_data
from benchmarks.plain_scipy import PlainScipy, as_dictionary, list_metrics
from firstrate.collaborative.expansion import ExpandedKNN
from firstrate.collaborative.expressions import paper_grid
from firstrate.collaborative.knn import item_similarity, postings
from firstrate.splits.given_n import other_users, split_users
from tests.collaborative.examples import (
    SIMILARITIES,
    methods_of,
    profile_of,
    training_of,
)

EVERY_KIND = ["knn", "ig3", "mr2>ig2", "ln2|lc2", "(mr2|lc2)>ln2", "lc2>(mr9&ig100&ln9)"]


def assert_same_lists(training, split, sizes, names, knn, similarity=None):
    methods, plain = methods_of(names), PlainScipy(training, **knn)
    cells = grid_cells(training, split, sizes, names, knn, similarity)
    wanted = list(product(shown_and_relevant(training, split, sizes), methods.values()))
    assert wanted
    for ((shown, relevant), expression), cell in zip(wanted, cells.to_dict("records"), strict=True):
        ranked, scores = plain.recommend(as_dictionary(shown), expression)
        assert list(cell["item"]) == list(training.items[ranked[:20]])
        np.testing.assert_allclose(cell["prediction"], scores[ranked[:20]])
        found = [cell[metric] for metric in METRICS]
        assert found == pytest.approx(list_metrics(ranked, relevant), abs=1e-12)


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


def test_enough_users_for_every_shortcut(monkeypatch):
    """Many blocks of seats, and both stored and computed rows of either kind."""
    monkeypatch.setattr(item_similarity, "CACHED_BYTES", 10_000)
    monkeypatch.setattr(postings, "DENSE_BYTES", 400_000)
    data = made_up_data(1_800_000, 500, seed=0)
    split = split_users(data, 4, 1, 10, 0, 0)
    training = other_users(data, split, 0, 0.2, None, 0)
    rows = item_similarity.ItemSimilarity(stored_bytes=100_000).fit(training)
    assert len(training.users) > item_similarity.SEATS_AT_ONCE
    for similarity in SIMILARITIES:
        for neighbors in (25, 3_000):
            knn = {"neighbors": neighbors, "similarity": similarity, "scoring": "sum"}
            assert_same_lists(training, split, [2, 10], EVERY_KIND[:4], knn, rows)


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
            model = ExpandedKNN(expression, knn).fit(training)
            [ranked] = top_items(model, training, [profile], 99)
            assert ranked.tolist() == plain.recommend(shown, expression)[0].tolist()
