"""Making Snakemake follow the plan: which jobs run, and which files it may delete."""

import shlex
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import _IOFile, ancient
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod, RerunTrigger
from snakemake.shell import shell
from snakemake.utils import available_cpu_count

from firstrate.errors import InputError
from firstrate.experiment import bundle
from firstrate.experiment.configs import load_for_snakemake
from firstrate.experiment.engine import forking
from firstrate.experiment.execution import run_state
from firstrate.experiment.ownership.receipts import Receipt
from firstrate.experiment.planning.freshness import Freshness
from firstrate.experiment.planning.jobs import Job
from firstrate.experiment.planning.plan import Plan

PYTHON = sys.executable


def or_exit(action: Callable[[], Any]) -> Any:
    try:
        return action()
    except InputError as error:
        sys.exit(f"Error: {error}")


class Steering:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        """Made while the Snakefile is read, as the main one or as another workflow's module."""
        self._workflow, self._modifier = workflow, workflow.modifier
        # Only the Snakefile and the rule file that calls this are being read.
        self._is_main = len(workflow.included_stack) == 2
        experiment = or_exit(lambda: load_for_snakemake(workflow.configfiles, config))
        self.plan: Plan = or_exit(lambda: Plan(experiment, self._locate))
        self._jobs: dict[str, Job] = {}
        self._take_over_removal()
        self._prepare_commands()
        self._refuse_a_stale_report()
        # Not in a profile, where it would overrule the user's own.
        if self._is_main and workflow.resource_settings.cores is None:
            workflow.resource_settings.cores = available_cpu_count()
            workflow.global_resources["_cores"] = available_cpu_count()

    def inputs(self, rule: str, wildcards: Mapping[str, str]) -> dict[str, Any]:
        """Snakemake goes by dates and sees no imported module, so the plan overrules it."""
        job = or_exit(lambda: self.plan.job(rule, wildcards))
        self._jobs |= {str(self._locate(path)): job for path in job.outputs}
        files = {"files": [ancient(str(file)) for file in job.files]}
        if not self._workflow.is_main_process:
            return job.inputs | files
        freshness, output = self._freshness, self._locate(job.output)
        if freshness.is_done(job):
            # No new date on an input, and no deleted one, may run a finished job again.
            kept = {name: self._undated(paths) for name, paths in job.inputs.items()}
            return {name: paths for name, paths in kept.items() if paths} | files
        or_exit(lambda: freshness.check_way(job, self.plan.jobs.values()))
        if job.is_published or output.exists():
            self._workflow.dag.forcefiles.add(str(output))
        return job.inputs | files

    def start(self) -> None:
        """Just before the first job. Another workflow does not call this for its module."""
        or_exit(run_state.claim_folder)
        run_state.start_collecting_failures()
        dag = self._workflow.dag
        outputs = {dag.jobid(job): job.output[0] for job in dag.needrun_jobs() if job.output}
        jobs = {number: self._jobs[path] for number, path in outputs.items() if path in self._jobs}
        if self._workflow.local_exec and not self._workflow.execution_settings.debug:
            forking.start(list(jobs.values()), PYTHON)
        logger.info(f"Planned {len(jobs)} jobs.", extra={"planned": jobs})

    def end(self, *, failed: bool) -> None:
        """A job that failed and was retried with success needs no word."""
        messages = run_state.collected_failures()
        for message in messages if failed else ():
            logger.error(f"Error: {message}", extra={"is_explanation": True})

    def _locate(self, path: str) -> Path:
        """An output's place on disk, which differs when a module is given a prefix."""
        modifier = self._modifier.path_modifier
        return Path(modifier.replace_prefix(path, "output") if modifier else path)

    def _undated(self, paths: str | list[str]) -> Any:
        if isinstance(paths, str):
            return ancient(paths) if self._locate(paths).exists() else None
        return [path for path in map(self._undated, paths) if path]

    @cached_property
    def _freshness(self) -> Freshness:
        """First needed as Snakemake builds its graph, when its settings have just been made."""
        dag = self._workflow.dag
        if self._is_main:
            self._fix_settings()
        asked_for = set(dag.forcefiles)

        def is_forced(output: str) -> bool:
            path = str(self._locate(output))
            return path in asked_for or any(rule.is_producer(path) for rule in dag.forcerules)

        return Freshness(self._locate, is_forced)

    def _fix_settings(self) -> None:
        """Not in our profile, which a `profiles/default` in the working folder would displace."""
        workflow = self._workflow
        # Fingerprints already cover settings, inputs and code.
        workflow.dag_settings.rerun_triggers = {RerunTrigger.MTIME}
        # A killed run is finished by the same command, and our own lock ends with its process.
        workflow.dag_settings.force_incomplete = True
        workflow.persistence.lock = workflow.persistence.noop
        # The default limit on the rate of jobs never binds here, but its timer delays the exit.
        limit = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
        if limit and workflow.local_exec and (limit.max_jobs, limit.timespan) == (100, 1):
            workflow.scheduling_settings.max_jobs_per_timespan = None

    def _take_over_removal(self) -> None:
        """Snakemake deletes a job's outputs before it runs and if it fails, whole folders too."""
        remove_any = _IOFile.remove

        async def remove(file: Any, *arguments: Any, **options: Any) -> None:
            if job := self._jobs.get(str(file)):
                Receipt(self._locate(job.output), job.is_published).discard()
            else:
                await remove_any(file, *arguments, **options)

        _IOFile.remove = remove

    def _prepare_commands(self) -> None:
        # Snakemake puts this into shell commands unquoted, which fails in a path with spaces.
        sys.executable = shlex.quote(PYTHON)
        # A clone's library is in no conda environment, so its jobs are shown where it is.
        if DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method:
            library = shlex.quote(str(bundle.ROOT / "src"))
            shell.prefix(f"set -euo pipefail; export PYTHONPATH={library};")

    def _refuse_a_stale_report(self) -> None:
        """`--report` runs nothing, and would embed whatever lies there."""
        flags = {word.partition("=")[0] for word in sys.argv}
        is_reporting = flags & {"--report", "--reporter"} and "--report-after-run" not in flags
        if is_reporting and Freshness(self._locate).is_outdated(self.plan.report):
            sys.exit("Error: the results are not those of this config. Run without --report first.")
