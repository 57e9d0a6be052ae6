# What holds for a run as a whole: how its jobs start, its lock, and its last words.

import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from firstrate.experiment import bundle
from firstrate.experiment.execution import run_state

# Snakemake puts this into shell commands unquoted, which fails in a path with spaces.
if Path(sys.executable).exists():
    sys.executable = shlex.quote(sys.executable)

# A clone's library is in no conda environment, so its jobs are shown where it is.
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    LIBRARY = shlex.quote(str(bundle.ROOT.joinpath("src")))
    shell.prefix(f"set -euo pipefail; export PYTHONPATH={LIBRARY};")

# `--report` runs nothing, and would embed whatever lies there.
FLAGS = {word.partition("=")[0] for word in sys.argv}
if FLAGS & {"--report", "--reporter"} and "--report-after-run" not in FLAGS:
    if Freshness(locate).is_outdated(PLAN.report):
        sys.exit("Error: the results are not those of this config. Run without --report first.")


onstart:
    or_exit(run_state.claim_folder)
    run_state.start_collecting_failures()


onsuccess:
    run_state.collected_failures()


onerror:
    for message in run_state.collected_failures():
        print(f"\nError: {message}\n", file=sys.stderr)
