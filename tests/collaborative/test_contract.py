"""What every collaborative method must do."""

import joblib
import numpy as np
import pytest

from firstrate.collaborative.baselines.ease import Ease
from firstrate.collaborative.baselines.plain_lists import Popular
from firstrate.collaborative.expansion import ExpandedKNN
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.newcomer import Newcomer
from tests.collaborative.examples import (
    PEARSON,
    SHOWN,
    TABLE,
    UNRATED,
    A,
    methods_of,
    profile_of,
    training_of,
)

(EXPANSION,) = methods_of(["(mr1|lc1)>ig1>ln1"]).values()
METHODS = {
    "popular": Popular,
    "pearson": lambda: UserKNN(**PEARSON),
    "corated_cosine": lambda: UserKNN(25, "corated_cosine", "mean"),
    "cosine": lambda: UserKNN(25, "cosine", "sum"),
    "expansion": lambda: ExpandedKNN(EXPANSION, PEARSON),
    "ease": lambda: Ease(max_items=50),
    "newcomer": lambda: Newcomer(max_items=50),
}
pytestmark = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


@pytest.mark.parametrize(
    "table", [TABLE, [[4] * 6 + [None]] * 3, [[0] + [None] * 6]], ids=["mixed", "fours", "one zero"]
)
def test_any_profile_gets_one_score_an_item(method, table):
    model = method().fit(training_of(table, scale=(0, 5, 1)))
    for shown in ({}, {UNRATED: 5}, {A: 0}, SHOWN | {UNRATED: 1}, dict.fromkeys(range(7), 4)):
        scores = model.score(profile_of(shown))
        assert scores.shape == (7,)
        assert not np.isinf(scores).any()


def test_a_saved_model_scores_alike(method, demo_training, tmp_path):
    most_rated = np.argsort(-demo_training.item_counts)[:3].tolist()
    profile = profile_of(dict(zip(most_rated, (5, 2, 4), strict=True)))
    model = method().fit(demo_training)
    scores = model.score(profile)
    assert np.isfinite(scores).sum() > 20
    joblib.dump(model, tmp_path / "model")
    np.testing.assert_array_equal(joblib.load(tmp_path / "model", "c").score(profile), scores)


def test_scoring_changes_neither_the_profile_nor_the_model(method):
    model, profile = method().fit(training_of(TABLE)), profile_of({1: 3, 0: 5})
    scores = model.score(profile)
    first, scores[:] = scores.copy(), 0
    assert (profile.items.tolist(), profile.ratings.tolist()) == ([1, 0], [3, 5])
    np.testing.assert_array_equal(model.score(profile), first)
