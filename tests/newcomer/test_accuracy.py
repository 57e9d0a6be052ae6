"""`newcomer` on real ratings."""

from dataclasses import replace

import numpy as np
import pytest

import firstrate
from firstrate.collaborative.baselines.plain_lists import MostLiked
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.training import Training
from firstrate.metrics import metric_named
from firstrate.ranking.judging import user_scores
from tests.collaborative.examples import profile_of
from tests.newcomer.worlds import top


@pytest.fixture(scope="module")
def demo():
    training = Training.of(firstrate.load("demo"), None, 0)
    return replace(training, rehearsal={"protocol": "arrivals", "sizes": [2, 5, 10]})


@pytest.mark.parametrize("protocol", ["arrivals", "given_n"])
def test_it_is_well_ahead_of_the_most_liked_films(demo, protocol):
    whole = replace(demo, rehearsal={"protocol": protocol})
    past, cases = next(whole.rehearsals(1))
    plain, newcomer = (
        np.mean([user_scores(model, past, it, metric_named("p@5")).mean() for it in cases.values()])
        for model in (MostLiked().fit(past), Newcomer().fit(past))
    )
    assert newcomer > 1.1 * plain


def test_four_horror_favourites_give_mostly_horror(demo):
    model = Newcomer().fit(demo)
    [column] = [at for at, name in enumerate(demo.attribute_names) if "Horror" in name]
    horror = demo.attributes[:, column]
    famous = np.argsort(-demo.item_counts * horror, kind="stable")[:40]
    for favourites in famous.reshape(10, 4):
        assert horror[top(model, profile_of(dict.fromkeys(favourites, 5)), 10)].sum() > 5
    assert horror[top(model, profile_of({}), 10)].sum() <= 1
