from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from firstrate.content.baselines.averages import Constant, ShrunkMean
from firstrate.content.prior import cross_fit
from firstrate.errors import InputError
from firstrate.methods.interfaces import named
from firstrate.methods.naming import resolve
from firstrate.methods.registry import METHODS as BUILT_IN
from firstrate.metrics import metric_named
from firstrate.protocols.content import ContentSettings
from firstrate.scale import Scale
from firstrate.scoring.regressors import RegressorCells
from firstrate.splits.content import split_items
from firstrate.splits.ordering import reorder
from tests.project import made_up_data

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
METHODS = [name for name, method in BUILT_IN.items() if method.kind == "regressor"]


class Bench:
    def __init__(self):
        self.data = made_up_data()
        self.priors = cross_fit(self.data, 0)
        offers = ContentSettings(protocol="content", methods=METHODS, hybrid={"switch": 2}).offers()
        self.methods, _ = resolve(METHODS, BUILT_IN, offers, "predictions")

    def split(self, users=2, items=12, folds=3, seed=0):
        return split_items(self.data, users, items, folds, seed, seed)

    def evaluate(self, name, split, sizes=(1, 5), scale=None):
        method = self.methods.get(name) or named("own", name, "regressor", None)
        data = replace(
            self.data, catalogue=replace(self.data.catalogue, scale=scale or self.data.scale)
        )
        priors = self.priors if name == "bayes_prior" else None
        metrics = [metric_named("mae"), metric_named("rmse")]
        return RegressorCells(data, "it", method, metrics, 0, keep=True, priors=priors).of(
            split, sizes
        )


@pytest.fixture(scope="module")
def data():
    return Bench()


def predictions(cells):
    return np.concatenate(cells["prediction"].tolist())


def test_each_item_is_tested_once_and_never_on_both_sides(data):
    split = data.split(users=5)
    assert split.groupby("user")["item"].nunique().tolist() == [12] * 5
    assert not split.duplicated(["user", "fold", "item"]).any()
    assert (split[split.role == "test"].groupby(["user", "item"]).size() == 1).all()
    assert (split.role == "test").sum() == 5 * 12
    for _, pool in split[split.role == "train"].groupby(["user", "fold"]):
        assert sorted(pool["position"]) == list(range(8))


def test_more_users_leave_the_first_ones_splits_alone(data):
    few, many = data.split(users=2), data.split(users=9)
    pd.testing.assert_frame_equal(few, many[many.user.isin(few.user)].reset_index(drop=True))
    assert not few.equals(data.split(users=2, seed=1))


def test_too_few_users_gives_the_number_that_would_work(data):
    eligible = data.split(users="all", items=23)["user"].nunique()
    with pytest.raises(InputError, match=f"Set users: {eligible} or items_per_user: "):
        data.split(users=50, items=23)


@pytest.mark.parametrize("method", METHODS)
def test_a_rating_outside_the_training_set_changes_no_prediction(data, method):
    split = data.split(users=1, folds=2)
    unseen = (split.role == "test") | (split.position >= 5).fillna(False)
    changed = split.assign(rating=split.rating.where(~unseen, split.rating % 5 + 1))
    before, after = data.evaluate(method, split), data.evaluate(method, changed)
    assert np.array_equal(predictions(before), predictions(after))
    assert not before["mae"].equals(after["mae"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rating", [0, 4])
def test_a_user_who_rates_everything_alike_on_a_scale_with_zero(data, method, rating):
    split = data.split(users=1, folds=2).assign(rating=float(rating))
    cells = data.evaluate(method, split, scale=Scale(0, 10, 1))
    assert np.isfinite(cells["mae"]).all()
    assert set(predictions(cells)) <= set(range(11))


def test_mae_by_hand(data):
    rows = {"user": "u", "fold": 0, "item": list(data.data.items[:4])}
    rows |= {"role": ["train", "train", "test", "test"], "position": [1, 0, None, None]}
    split = pd.DataFrame(rows | {"rating": [1.0, 4.0, 5.0, 2.0]})
    # The mean is 4 after one rating, and 2.5, which rounds up to 3, after two.
    assert data.evaluate("mean", split, [1, 2])["mae"].tolist() == [1.5, 1.5]
    assert data.evaluate("mean", split, [1, 2])["rmse"].tolist() == [2.5**0.5] * 2
    assert predictions(data.evaluate("mean", split, [1, 2])).tolist() == [4, 4, 3, 3]


def test_yardsticks_by_hand():
    items, ratings = np.zeros((2, 1)), np.array([1.0, 2.0])
    assert Constant((0.5, 5, 0.5)).fit(items, ratings).predict(items)[0] == pytest.approx(3.65)
    shrunk = ShrunkMean((0, 10, 1), 3).fit(items, ratings)
    assert shrunk.predict(items)[0] == pytest.approx((3 + 3 * 7) / 5)


def test_predictions_round_halves_up_and_clip():
    assert Scale(0.5, 5, 0.5).snap([-3, 2.24, 2.25, 2.75, 9]).tolist() == [0.5, 2, 2.5, 3, 5]
    assert Scale(0, 1, 0.1).snap([0.15, 0.35]).tolist() == [0.2, 0.4]


def test_hybrid_is_its_parts(data):
    split = data.split(users=1)
    for part, size in (("algo2", 2), ("rf", 3)):
        hybrid, alone = (data.evaluate(name, split, [size]) for name in ("hybrid", part))
        assert np.array_equal(predictions(hybrid), predictions(alone))


def test_solves_keep_their_objective_bound_and_status(data):
    cells = data.evaluate("algo1", data.split())
    assert set(cells["status"]) == {"optimal"}
    assert np.allclose(cells["objective"], cells["bound"])


def test_a_missing_prediction_is_an_error(data):
    class Silent(Constant):
        def predict(self, X):
            return np.full(len(X), np.nan)

    with pytest.raises(InputError, match="finite rating"):
        data.evaluate(Silent((1, 5, 1)), data.split())


@pytest.mark.parametrize("strategy", ["popular", "resolving", "informative"])
def test_asking_reorders_the_pool_without_looking_at_ratings(data, strategy):
    split = data.split()
    ordered, blind = (
        reorder(data.data, it, strategy, data.priors) for it in (split, split.assign(rating=np.nan))
    )
    assert ordered["position"].equals(blind["position"])
    assert not ordered["position"].equals(split["position"])
    assert ordered.drop(columns="position").equals(split.drop(columns="position"))
    for _, pool in ordered.dropna().groupby(["user", "fold"]):
        assert sorted(pool["position"]) == list(range(8))
