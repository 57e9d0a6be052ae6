# Plan the experiment. The rules take their jobs from this plan.

import re

from firstrate.experiment.engine.steering import Steering
from firstrate.experiment.planning.sharding import SIZES_PATTERN


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


# Not `configfile:`, which would merge the default experiment into the user's.
STEERING = Steering(workflow, config)
PLAN = STEERING.plan


wildcard_constraints:
    dataset=one_of(PLAN.datasets),
    study=one_of(PLAN.studies),
    key="[0-9a-f]{16}",
    strategy=r"\w+",
    sizes=SIZES_PATTERN,
    fold=r"\d+",
    shard=r"\d+",
    shards=r"\d+",
