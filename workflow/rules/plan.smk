# Plan the experiment, and let each rule look its jobs up.

import re
import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from firstrate.errors import InputError
from firstrate.experiment import resources, session
from firstrate.experiment.bundle import ROOT
from firstrate.experiment.loading import load_for_snakemake
from firstrate.experiment.paths import FITS, OUTPUT, STAMP, USERS
from firstrate.experiment.plan import Plan
from firstrate.experiment.sharding import SIZES_PATTERN

# Snakemake puts this into shell commands unquoted, which fails in a path with spaces.
if Path(sys.executable).exists():
    sys.executable = shlex.quote(sys.executable)

# A clone's library is in no conda environment, so its jobs are shown where it is.
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    shell.prefix(f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(ROOT/ 'src'))};")

PATH_MODIFIER = workflow.modifier.path_modifier


def locate(path):
    """An output's place on disk, which differs when a module is given a prefix."""
    return Path(PATH_MODIFIER.replace_prefix(path, "output") if PATH_MODIFIER else path)


def or_exit(action):
    try:
        return action()
    except InputError as error:
        sys.exit(f"Error: {error}")


# Not `configfile:`, which would merge the default experiment into the user's.
PLAN = or_exit(lambda: Plan(load_for_snakemake(workflow.configfiles, config), locate))


def inputs_of(rule):
    def inputs(wildcards):
        job = PLAN.job(rule, wildcards)
        # Snakemake sees no change in an imported module, nor any once .snakemake/ is gone.
        if job.is_stale(locate):
            workflow.dag.forcefiles.add(str(locate(job.output)))
        # Their contents are in the fingerprint, so their dates must not count.
        files = [ancient(str(file)) for file in job.files]
        return job.inputs | ({"files": files} if files else {})

    return inputs


def spec_of(rule):
    return lambda wildcards: PLAN.job(rule, wildcards).spec


def script_of(rule):
    return lambda wildcards: PLAN.job(rule, wildcards).script


def megabytes_of(rule):
    return lambda wildcards, attempt: resources.megabytes(PLAN, PLAN.job(rule, wildcards), attempt)


def minutes_of(rule):
    return lambda wildcards, attempt: resources.minutes(PLAN, PLAN.job(rule, wildcards), attempt)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset=one_of(PLAN.datasets),
    study=one_of(PLAN.studies),
    key="[0-9a-f]{16}",
    strategy="[a-z]+",
    sizes=SIZES_PATTERN,
    fold=r"\d+",
    shard=r"\d+",
    shards=r"\d+",


onstart:
    or_exit(session.claim_folder)
    session.start_collecting_failures()


onsuccess:
    session.collected_failures()


onerror:
    for message in session.collected_failures():
        print(f"\nError: {message}\n", file=sys.stderr)
