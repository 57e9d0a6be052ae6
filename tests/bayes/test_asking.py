import numpy as np
import pytest

from firstrate.asking.by_attributes import Informative, Spanning
from firstrate.content.inference.belief import GENEROSITY, NOISE, describe, usual_richness
from firstrate.core.profiles import VISITOR, Profile

POOL = (np.random.default_rng(0).random((30, 8)) < 0.35).astype(np.uint8)
STRATEGIES = {"spanning": Spanning, "informative": Informative}


def order(strategy, pool, length, profile=VISITOR):
    return STRATEGIES[strategy]().start_from(pool, np.arange(len(pool))).ask(profile, length)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_orders_are_nested_and_ask_nothing_twice(strategy):
    whole = order(strategy, POOL, 99)
    assert sorted(whole) == list(range(30))
    np.testing.assert_array_equal(order(strategy, POOL, 7), whole[:7])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_ties_keep_the_pools_order(strategy):
    assert order(strategy, np.ones((5, 3)), 5).tolist() == [0, 1, 2, 3, 4]


def test_spanning_raises_the_rank_with_every_question():
    assert np.linalg.matrix_rank(1.0 - 2 * POOL[order("spanning", POOL, 8)]) == 8


def test_informative_leaves_the_least_variance_at_every_step():
    features = describe(POOL, None, 0, usual_richness(POOL)).features
    joint = GENEROSITY**2 + features @ features.T

    def variance_left(asked):
        noisy = joint[np.ix_(asked, asked)] + NOISE**2 * np.eye(len(asked))
        return np.trace(joint - joint[:, asked] @ np.linalg.solve(noisy, joint[asked]))

    asked = order("informative", POOL, 6).tolist()
    for step in range(6):
        best = min(variance_left([*asked[:step], i]) for i in range(30) if i not in asked[:step])
        assert variance_left(asked[: step + 1]) == pytest.approx(best)


def test_a_skipped_item_teaches_nothing_so_its_twin_comes_next():
    pool, none = np.repeat(np.eye(3), 2, axis=0), np.empty(0, int)
    assert order("informative", pool, 1, Profile(none, none, np.array([0]))) == [1]
    assert order("informative", pool, 1, Profile(np.array([2, 1]), np.ones(2), np.array([0]))) == [
        4
    ]
