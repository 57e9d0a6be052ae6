# Plan the experiment. The rules take their jobs from this plan.

import re
import sys
from pathlib import Path

from firstrate.errors import InputError
from firstrate.experiment.loading import load_for_snakemake
from firstrate.experiment.planning.plan import Plan
from firstrate.experiment.planning.sharding import SIZES_PATTERN

PATH_MODIFIER = workflow.modifier.path_modifier


def locate(path):
    """An output's place on disk, which differs when a module is given a prefix."""
    return Path(PATH_MODIFIER.replace_prefix(path, "output") if PATH_MODIFIER else path)


def or_exit(action):
    try:
        return action()
    except InputError as error:
        sys.exit(f"Error: {error}")


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


# Not `configfile:`, which would merge the default experiment into the user's.
PLAN = or_exit(lambda: Plan(load_for_snakemake(workflow.configfiles, config), locate))


wildcard_constraints:
    dataset=one_of(PLAN.datasets),
    study=one_of(PLAN.studies),
    key="[0-9a-f]{16}",
    strategy="[a-z]+",
    sizes=SIZES_PATTERN,
    fold=r"\d+",
    shard=r"\d+",
    shards=r"\d+",
