"""All experts together: the candidates for a batch of profiles, and what is known of each."""

from typing import NamedTuple

import numpy as np

from firstrate.arrays import Columns, Floats32, Integers
from firstrate.collaborative.stacking.candidates import Guesses, with_proposals
from firstrate.collaborative.stacking.experts import Experts
from firstrate.collaborative.stacking.live_experts import LiveExperts
from firstrate.collaborative.stacking.weighted_answers import Answers
from firstrate.core.profiles import ItemSets, Profiles

BATCH_USERS = 64
LIVE_CANDIDATES = 60
LIVE_TREND, FIRST_PLAIN_LIST = 0, 1
VISITOR, SHOWING, ASKED = KINDS = range(3)


class Assessment(NamedTuple):
    answers: Answers
    guesses: Guesses
    kinds: Integers
    """For each user, one of `KINDS`."""
    candidates: Columns
    """Users x places, of which the last may be `EMPTY`."""
    features: Floats32
    """Features x users x places. With live experts, their trend comes before the plain lists."""


def consult(
    experts: Experts, live: LiveExperts | None, profiles: Profiles, hidden: ItemSets
) -> Assessment:
    """Items that are `hidden` become candidates only if there are too few others."""
    answers = experts.answers(profiles)
    candidates, guesses = experts.propose(answers, hidden)
    if live is not None:
        candidates = with_proposals(candidates, live.proposals(profiles), hidden, LIVE_CANDIDATES)
    blocks: list[np.ndarray] = experts.features(answers, candidates)
    if live is not None:
        trend, further = live.features(profiles, candidates)
        blocks = [trend[None], *blocks, *further]
    kinds = np.where(answers.misses > 0, ASKED, np.minimum(profiles.rated.sizes, SHOWING))
    return Assessment(answers, guesses, kinds, candidates, np.concatenate(blocks, dtype=np.float32))
