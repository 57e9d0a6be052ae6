"""What every built-in method must do when it ranks."""

import numpy as np
import pytest

from firstrate.core.profiles import Profiles
from firstrate.methods.fitting import fit_model
from firstrate.methods.naming import resolve
from firstrate.methods.registry import METHODS
from firstrate.protocols.given_n import GivenNSettings
from firstrate.splits.given_n import all_users
from tests.collaborative.examples import SHOWN, TABLE, UNRATED, A, profile_of, training_of
from tests.methods.every import GIVEN, RANKERS
from tests.project import made_up_data

NAMES = [*RANKERS, "(mr1|lc1)>ig1>ln1"]
OFFERS = GivenNSettings(protocol="given_n", methods=NAMES).for_data(False).offers()
KNOWN = METHODS | {"fixed_list": METHODS["fixed_list"]._replace(params=GIVEN)}
RESOLVED, _ = resolve(NAMES, KNOWN, OFFERS, "lists")
RATINGS_ALONE = [k for k, it in RESOLVED.items() if not {"times", "attributes"} & {*it.needs}]
RATINGS_ALONE.remove("similar_text")


@pytest.fixture(scope="module")
def training():
    return all_users(made_up_data(), None, 0)


@pytest.mark.parametrize("name", RATINGS_ALONE)
@pytest.mark.parametrize(
    "table", [TABLE, [[4] * 6 + [None]] * 3, [[0] + [None] * 6]], ids=["mixed", "fours", "one zero"]
)
def test_any_profile_gets_one_score_an_item(name, table):
    model = fit_model(name, RESOLVED[name], training_of(table, scale=(0, 5, 1)))
    for shown in ({}, {UNRATED: 5}, {A: 0}, SHOWN | {UNRATED: 1}, dict.fromkeys(range(7), 4)):
        scores = model.score(profile_of(shown))
        assert scores.shape == (7,)
        assert not np.isinf(scores).any()


@pytest.mark.parametrize("name", NAMES)
def test_a_score_depends_on_neither_its_batch_nor_earlier_calls(name, training):
    model = fit_model(name, RESOLVED[name], training)
    profiles = [profile_of(it) for it in ({1: 3, 0: 5}, {}, {7: 1, 9: 4, 30: 5})]
    together = model.score_many(Profiles.of(profiles))
    expected, together[:] = together.copy(), 0
    np.testing.assert_array_equal([model.score(it) for it in profiles], expected)
    assert (profiles[0].items.tolist(), profiles[0].ratings.tolist()) == ([1, 0], [3, 5])
    assert np.isfinite(expected[1]).sum() >= 10, "A visitor gets a list."
