import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer

from firstrate import HypercubeRegressor
from firstrate.errors import InputError
from tests.hypercube.instances import HALF_STARS, random_problem

X, y = random_problem(0, 12, 30)


def fitted(items=X, ratings=y, **settings):
    return HypercubeRegressor(**{"scale": HALF_STARS, **settings}).fit(items, ratings)


@pytest.mark.parametrize(
    ("scale", "width", "distance", "rating"),
    [
        ((1, 5, 1), 20, 7, 4),  # The paper's example.
        ((1, 5, 1), 8, 1, 4),  # Half a step from the top goes down.
        ((1, 5, 1), 8, 5, 2),
        (HALF_STARS, 18, 3, 4),
        (HALF_STARS, 600, 600, 0.5),
        ((0, 1, 0.1), 10, 3, 0.7),
    ],
)
def test_predicts_by_the_papers_rule(scale, width, distance, rating):
    model = fitted(np.zeros((1, width)), [scale[1]], scale=scale)
    item = [np.arange(width) < distance]
    assert model.distances(item).tolist() == [distance]
    assert model.predict(item).tolist() == [rating]


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        sparse.csr_array,
        sparse.coo_matrix,
        np.asfortranarray,
        np.ndarray.tolist,
        lambda a: a.astype(bool),
        lambda a: a.astype(np.float32),
        lambda a: a.astype(object),
        lambda a: pd.DataFrame(a).astype("boolean"),
    ],
)
def test_every_form_of_a_matrix_gives_the_same_model(convert):
    model = fitted(convert(X), pd.Series(y))
    assert np.array_equal(model.vertex_, fitted().vertex_)
    assert np.array_equal(model.predict(convert(X)), fitted().predict(X))


def test_ratings_that_passed_through_float32_stay_on_their_grid():
    ratings = np.array([0.1, 4.1, 0.7] * 4)
    single, double = (fitted(X, r, scale=(0.1, 4.1, 0.1)) for r in (ratings.astype("f"), ratings))
    assert single.objective_ == double.objective_


def test_works_with_scikit_learns_tools():
    model = fitted(dont_care=True, random_state=7)
    assert np.array_equal(clone(model).fit(X, y).vertex_, model.vertex_)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    pipeline = make_pipeline(Binarizer(threshold=0.5), clone(model))
    assert np.array_equal(pipeline.fit(0.2 + 0.6 * X, y).predict(X), model.predict(X))
    search = GridSearchCV(model, {"dont_care": [False, True]}, cv=3, error_score="raise").fit(X, y)
    assert search.best_estimator_.optimal_
    for state in (None, np.random.RandomState(0), np.int64(3), -1):
        assert fitted(dont_care=True, random_state=state).objective_ == pytest.approx(
            model.objective_
        )


def test_column_names_are_checked_and_forgotten_on_a_refit():
    frame = pd.DataFrame(X).add_prefix("tag ")
    model = fitted(frame)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame.iloc[:, ::-1])
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"items": X * 2}, "must be 0 or 1, but row 0, column 1 holds 2"),
        ({"ratings": np.r_[y[:-1], 6]}, "rating 6 in row 11 is off the scale from 0.5 to 5"),
        ({"scale": (5, 1, 1)}, "scale must be"),
        ({"scale": (1, 5)}, "scale must be"),
        ({"scale": (0, 5, 2)}, "scale must be"),
        ({"solver": "fats"}, "Did you mean 'fast'"),
        ({"time_limit": 0}, "time_limit must be positive"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        fitted(**change)


def test_misuse_gets_scikit_learns_errors():
    with pytest.raises(NotFittedError):
        HypercubeRegressor().predict(X)
    with pytest.raises(ValueError, match="expecting 30 features"):
        fitted().predict(X[:, 1:])
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        fitted(X[1:])
    with pytest.raises(ValueError, match="0 sample"):
        fitted(X[:0], y[:0])
    with pytest.raises(ValueError, match="X contains NaN"):
        fitted(np.where(X, np.nan, 0))
    with pytest.raises(ValueError, match="y contains infinity"):
        fitted(X, np.r_[np.inf, y[1:]])
