"""`newcomer` on real ratings."""

import pytest

import firstrate
from firstrate.collaborative.live.plain_lists import MostLiked
from firstrate.collaborative.newcomer import Newcomer
from firstrate.core.training import Training
from firstrate.metrics import metric_named
from firstrate.ranking.judging import Judge
from firstrate.ranking.rehearsals import rehearsals
from tests.collaborative.examples import rehearsing


@pytest.fixture(scope="module")
def demo():
    training = Training.of(firstrate.load("demo"), None, 0)
    return rehearsing(training, "arrivals")


@pytest.mark.parametrize("protocol", ["arrivals", "given_n"])
def test_it_is_well_ahead_of_the_most_liked_films(demo, protocol):
    past, cases = next(rehearsals(rehearsing(demo, protocol), 1))
    judge = Judge(past, cases, [metric_named("p@5")])
    plain, newcomer = (
        judge.scores_of(model.fit(past)).mean() for model in (MostLiked(), Newcomer())
    )
    assert newcomer > 1.1 * plain
