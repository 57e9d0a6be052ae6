"""`newcomer` on real ratings."""

import numpy as np
import pytest

import firstrate
from firstrate.collaborative.live.plain_lists import MostLiked
from firstrate.collaborative.newcomer import Newcomer
from firstrate.core.training import Training
from firstrate.metrics import metric_named
from firstrate.ranking.judging import user_scores
from firstrate.ranking.rehearsals import rehearsals
from tests.collaborative.examples import rehearsing


@pytest.fixture(scope="module")
def demo():
    training = Training.of(firstrate.load("demo"), None, 0)
    return rehearsing(training, "arrivals")


@pytest.mark.parametrize("protocol", ["arrivals", "given_n"])
def test_it_is_well_ahead_of_the_most_liked_films(demo, protocol):
    past, cases = next(rehearsals(rehearsing(demo, protocol), 1))
    plain, newcomer = (
        np.mean([user_scores(model, past, it, metric_named("p@5")).mean() for it in cases.values()])
        for model in (MostLiked().fit(past), Newcomer().fit(past))
    )
    assert newcomer > 1.1 * plain
