import numpy as np
import pytest
from scipy.sparse import csr_array

from firstrate.collaborative.baselines.ease import INPUTS, Ease, Regression
from firstrate.collaborative.baselines.gram import BAND_ROWS, gram
from tests.collaborative.examples import profile_of, training_of
from tests.newcomer.worlds import GENRE, opposed_camps, random_table, top


def one_ridge_an_item(inputs, penalty):
    """EASE by its definition, without the closed form."""
    count = inputs.shape[1]
    weights = np.zeros((count, count))
    for item in range(count):
        others = np.arange(count) != item
        products = inputs[:, others].T @ inputs[:, others] + penalty * np.eye(count - 1)
        weights[others, item] = np.linalg.solve(products, inputs[:, others].T @ inputs[:, item])
    return weights


@pytest.mark.parametrize("shape", [(8, 20), (40, 12)], ids=["few users", "few items"])
@pytest.mark.parametrize("penalty", [0.5, 300])
def test_both_closed_forms_equal_the_definition(shape, penalty):
    inputs = np.nan_to_num(random_table(*shape))
    weights = Regression(csr_array(inputs)).solve(penalty)
    found = np.array(weights.finish(weights.left))
    np.fill_diagonal(found, 0)
    np.testing.assert_allclose(found, one_ridge_an_item(inputs, penalty), atol=1e-5)


@pytest.mark.parametrize("rows", [None, 1, BAND_ROWS, BAND_ROWS + 7])
def test_gram_equals_the_dense_product(rows):
    dense = np.nan_to_num(random_table(30, 2 * BAND_ROWS + 9) - 3)
    np.testing.assert_array_equal(gram(csr_array(dense), rows), (dense.T @ dense)[:rows])


def test_scores_follow_the_chosen_setting():
    table = random_table(60, 15)
    model = Ease().fit(training_of(table))
    inputs = {"rating": np.nan_to_num(table) / 5, "liked": table >= 4, "binary": table > 0}
    terms = one_ridge_an_item(inputs[model.input_] * 1.0, model.penalties_[2])[:2, 2:]
    profile, expected = profile_of({0: 5, 1: 5}), terms.sum(axis=0)
    np.testing.assert_allclose(model.score(profile)[2:], expected / abs(expected).max(), atol=2e-4)


def test_tuning_finds_that_only_the_ratings_tell_camps_apart():
    model = Ease().fit(opposed_camps())
    best = {kind: max(model.validation_[kind][2].values()) for kind in INPUTS}
    assert best["liked"] > 1.5 * best["binary"]
    assert model.input_ != "binary"
    assert (top(model, profile_of({0: 5, GENRE: 1})) < GENRE).all()


@pytest.mark.parametrize(("count", "size"), [(0, 2), (3, 2), (4, 5), (8, 10), (18, 30), (55, 30)])
def test_a_profile_gets_the_penalty_of_the_nearest_size(count, size):
    model = Ease().fit(training_of(random_table(30, 60, density=0.8)))
    assert list(model.penalties_) == [2, 5, 10, 30]
    model.penalties_ = {size: size for size in model.penalties_}
    model.weights_ = {size: f"weights for {size}" for size in model.penalties_}
    assert model._weights(profile_of(dict.fromkeys(range(count), 5))) == f"weights for {size}"
