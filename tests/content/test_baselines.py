"""The compiled baselines against the library whose predictions they promise."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.neural_network import MLPRegressor

from firstrate.content.baselines.forest import Forest
from firstrate.content.baselines.network import Network
from firstrate.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

# Ratings, attributes and the share of ones: ties, twins, idle attributes, and several batches.
SHAPES = [(1, 9, 0.3), (2, 1, 0.5), (4, 25, 0.1), (9, 300, 0.1), (20, 25, 0.9), (60, 3, 0.5)]
SHAPES += [(230, 12, 0.3)]


def case(seed, count, width, density):
    random = np.random.default_rng([seed, count])
    X = (random.random((count + 30, width)) < density).astype(np.float64)
    return X[:count], random.integers(1, 11, count) / 2, X[count:], int(random.integers(2**32))


def both(ours, theirs, X, y, new, seed, **settings):
    return [kind(random_state=seed, **settings).fit(X, y).predict(new) for kind in (ours, theirs)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_the_forest_is_the_librarys_to_the_last_bit(shape, seed):
    X, y, new, seed = case(seed, *shape)
    assert Forest().fit(X, y).library_ is None
    np.testing.assert_array_equal(*both(Forest, RandomForestRegressor, X, y, new, seed))


@pytest.mark.parametrize("high", [1, 3, 5, 17, 97])
def test_splits_that_gain_nothing_are_made_where_the_library_makes_them(high):
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 3)
    y = np.where(X[:, 0] == X[:, 1], high, -2.5)
    np.testing.assert_array_equal(*both(Forest, RandomForestRegressor, X, y, X, high))


def test_other_inputs_and_settings_give_the_librarys_answer_too():
    X, y, new, seed = case(0, 12, 8, 0.4)
    np.testing.assert_array_equal(*both(Forest, RandomForestRegressor, X, y / 10, new, seed))
    np.testing.assert_array_equal(*both(Forest, RandomForestRegressor, X * 3, y, new, seed))
    np.testing.assert_array_equal(*both(Forest, RandomForestRegressor, X, y, new, 1, max_depth=1))
    np.testing.assert_array_equal(*both(Network, MLPRegressor, X, y, new, 1, max_iter=3))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("factor", [1, -0.3])
def test_the_network_is_the_librarys_but_for_rounding(shape, factor):
    X, y, new, seed = case(0, *shape)
    found, expected = both(Network, MLPRegressor, X * factor, y * factor, new, seed)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kind", [Forest, Network])
def test_wrong_shapes_never_reach_compiled_code(kind):
    X, y, new, _ = case(0, 5, 4, 0.5)
    for items, ratings in [(X, y[1:]), (X[:0], y[:0]), (X[0], y[:4])]:
        with pytest.raises(InputError, match="one rating an item"):
            kind().fit(items, ratings)
    with pytest.raises(InputError, match="x 4 attributes"):
        kind().fit(X, y).predict(new[:, 1:])
