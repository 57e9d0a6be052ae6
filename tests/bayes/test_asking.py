import numpy as np
import pytest

from firstrate.content.asking import STRATEGIES, Questions, order
from firstrate.content.inference.belief import GENEROSITY, NOISE, describe, usual_richness
from firstrate.errors import InputError

POOL = (np.random.default_rng(0).random((30, 8)) < 0.35).astype(np.uint8)
POPULARITY = np.random.default_rng(1).integers(0, 9, 30).astype(np.uint32)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_orders_are_nested_and_ask_nothing_twice(strategy):
    whole = order(strategy, POOL, POPULARITY, 99)
    assert sorted(whole) == list(range(30))
    np.testing.assert_array_equal(order(strategy, POOL, POPULARITY, 7), whole[:7])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_ties_keep_the_pools_order(strategy):
    assert order(strategy, np.ones((5, 3)), np.ones(5, int), 5).tolist() == [0, 1, 2, 3, 4]


def test_popular_asks_the_most_rated_first():
    expected = np.argsort(-POPULARITY.astype(int), kind="stable")
    np.testing.assert_array_equal(order("popular", POOL, POPULARITY, 30), expected)


def test_resolving_raises_the_rank_with_every_question():
    assert np.linalg.matrix_rank(1.0 - 2 * POOL[order("resolving", POOL, None, 8)]) == 8


def test_informative_leaves_the_least_variance_at_every_step():
    features = describe(POOL, None, 0, usual_richness(POOL)).features
    joint = GENEROSITY**2 + features @ features.T

    def variance_left(asked):
        noisy = joint[np.ix_(asked, asked)] + NOISE**2 * np.eye(len(asked))
        return np.trace(joint - joint[:, asked] @ np.linalg.solve(noisy, joint[asked]))

    asked = order("informative", POOL, None, 6).tolist()
    for step in range(6):
        best = min(variance_left([*asked[:step], i]) for i in range(30) if i not in asked[:step])
        assert variance_left(asked[: step + 1]) == pytest.approx(best)


def test_a_skipped_item_teaches_nothing_so_its_twin_comes_next():
    questions = Questions("informative", np.repeat(np.eye(3), 2, axis=0), None)
    questions.skip(0)
    assert questions.next() == 1
    questions.answer(2)
    questions.answer(1)
    assert questions.next() == 4


def test_an_unknown_strategy_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'informative'"):
        order("informativ", POOL, None, 1)
