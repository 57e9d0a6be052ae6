"""What the rules look up in the plan: each job's inputs, settings and resources.

Snakemake goes by dates, and sees no edit to an imported module. So the plan tells it what to run
through the inputs that it declares, and Snakemake itself is left as it is.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod, RerunTrigger
from snakemake.shell import shell
from snakemake.utils import available_cpu_count

from firstrate.errors import InputError
from firstrate.experiment import bundle
from firstrate.experiment.configs import load_for_snakemake
from firstrate.experiment.engine import forking
from firstrate.experiment.execution import run_state
from firstrate.experiment.fingerprints import canonical
from firstrate.experiment.freshness import Freshness
from firstrate.experiment.jobs import PUBLISHED, Job
from firstrate.experiment.manifest import refusal
from firstrate.experiment.planning.plan import Plan
from firstrate.files import set_aside

PYTHON = sys.executable
NOW = ".snakemake/firstrate/now"
"""An input of every job. It is newer than any output, and `ancient` unless the job must rerun."""


@contextmanager
def exiting_on_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


class Lookup:
    def __init__(self, workflow: Any, config: Mapping[str, Any], root: Path) -> None:
        """Plan the experiment as the Snakefile is read, by itself or as a module."""
        self._workflow = workflow
        with exiting_on_bad_input():
            self.plan = Plan(load_for_snakemake(workflow.configfiles, config), root)
        self._pending: dict[str, Job] = {}
        """The jobs that will run, by their outputs."""
        self._prepare_commands()
        self._refuse_a_stale_report()
        # Not in a profile, where it would overrule the user's own.
        if workflow.resource_settings.cores is None:
            workflow.resource_settings.cores = available_cpu_count()
            workflow.register_resource("_cores", available_cpu_count())

    @property
    def publishable(self) -> str:
        """A pattern for every path that `publish` can be asked for."""
        paths = [path for job in self.plan.published for path in job.published]
        paths += [PUBLISHED["predictions"][0].format(study) for study in self.plan.studies]
        return "|".join(re.escape(path) + (".+" if path.endswith("/") else "") for path in paths)

    def job(self, rule: str, wildcards: Any) -> Job:
        with exiting_on_bad_input():
            return self.plan.job(rule, wildcards.owner, wildcards.entry)

    def inputs(self, job: Job) -> dict[str, Any]:
        if not self._workflow.is_main_process:  # A cluster job, which is told to run.
            return job.inputs | {"now": ancient(NOW)}
        if self._is_there(job) and self._freshness.is_done(job):
            return self._of_finished(job.entry, job.inputs, job.parents)
        self._pending[str(self.plan.root / job.entry)] = job
        return job.inputs | {"now": self._newer_than(job.entry)}

    def publication(self, path: str) -> dict[str, Any]:
        """The inputs of the job that publishes one file, with all that it was made from."""
        with exiting_on_bad_input():
            job = self.plan.publisher(path)
            jobs = self._freshness.unpublished(job)
            if any(map(self._freshness.obstacles, jobs)):
                raise refusal(
                    found for one in self.plan.published for found in self._freshness.obstacles(one)
                )
        # The same inputs whether it runs or not, since Snakemake may rerun a job whose set changes.
        sources = [
            one for one in (*job.published_sources, job) if one in jobs or self._is_there(one)
        ]
        inputs = {"entries": [one.entry for one in sources]}
        if job is self.plan.report:
            # The studies go first, so that a failure elsewhere holds none of them back.
            inputs["studies"] = self.plan.targets[:-1]
        if not jobs:
            return self._of_finished(path, inputs, [job])
        self._pending[str(self.plan.root / path)] = Job("publish", job.owner)
        return inputs | {"now": self._newer_than(path)}

    def deliveries(self, path: str) -> str:
        job = self.plan.publisher(path)
        parts = [source.name for source in job.published_sources] if job is self.plan.report else []
        deliveries = [self.plan.delivery(one) for one in self._freshness.unpublished(job)]
        return canonical([self.plan.root, deliveries, parts])

    def start(self) -> None:
        """Lock the folder and start forking. Another workflow does not call this for its module."""
        with exiting_on_bad_input():
            run_state.claim_folder()
        run_state.start_collecting_failures()
        if self._workflow.local_exec and not self._workflow.execution_settings.debug:
            forking.start(list(self._pending.values()), PYTHON)
        logger.info(f"Planned {len(self._pending)} jobs.", extra={"planned": self._pending})

    def end(self, *, failed: bool) -> None:
        """Log the failed jobs' messages, unless retries have made the run succeed."""
        messages = run_state.collected_failures()
        for message in messages if failed else ():
            logger.error(f"Error: {message}", extra={"is_explanation": True})

    def _of_finished(
        self, output: str, inputs: Mapping[str, Any], parents: list[Job]
    ) -> dict[str, Any]:
        """The inputs, in a form under which Snakemake does not run a finished job again."""
        if not all(map(self._is_there, parents)):
            # Another job may have that input made again. With an input that nothing makes, this
            # rule does not apply, and Snakemake takes the finished output as any other file.
            return {"deleted": f"{NOW}/deleted"}
        # Without our profile, Snakemake also redoes an output that is older than its script.
        if RerunTrigger.CODE in self._workflow.dag_settings.rerun_triggers:
            scripts = max(script.stat().st_mtime for script in bundle.SCRIPTS.glob("*.py"))
            self._redate(output, earliest=scripts + 1)
        return {name: ancient(paths) for name, paths in inputs.items()} | {"now": ancient(NOW)}

    def _is_there(self, job: Job) -> bool:
        """Whether the job's entry is whole. A damaged one is moved out of the way."""
        entry = self._freshness.entry(job)
        if not entry.is_whole and entry.folder.exists():
            set_aside(entry.folder)
        return entry.is_whole

    def _newer_than(self, output: str) -> str:
        self._redate(output, latest=self._now - 1)
        return NOW

    def _redate(self, output: str, earliest: float = 0, latest: float = inf) -> None:
        path = self.plan.root / output
        for dated in filter(Path.exists, (path, path / ".snakemake_timestamp")):
            date = dated.stat().st_mtime
            if not earliest <= date <= latest:
                moved = min(max(date, earliest), latest)
                os.utime(dated, (moved, moved))

    @cached_property
    def _freshness(self) -> Freshness:
        """First needed as Snakemake builds its graph, when its settings are known."""
        marker = self.plan.root / NOW
        marker.mkdir(parents=True, exist_ok=True)
        marker.touch()
        self._now = marker.stat().st_mtime
        settings = self._workflow.dag_settings
        forced = {*settings.forcerun, *(settings.targets if settings.forcetargets else ())}

        def is_forced(job: Job) -> bool:
            paths = {str(self.plan.root / path) for path in (job.entry, *job.published)}
            # As a module, a rule's name may have a prefix.
            by_rule = any(
                name.rpartition("_")[2] == job.rule and "/" not in name for name in forced
            )
            return settings.forceall or by_rule or not forced.isdisjoint(paths)

        return Freshness(self.plan.root, is_forced)

    def _prepare_commands(self) -> None:
        # Snakemake puts this into shell commands unquoted, which fails in a path with spaces.
        sys.executable = shlex.quote(PYTHON)
        # A clone's library is in no conda environment, so its jobs are shown where it is.
        if DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method:
            library = shlex.quote(str(bundle.ROOT / "src"))
            shell.prefix(f"set -euo pipefail; export PYTHONPATH={library};")

    def _refuse_a_stale_report(self) -> None:
        """`--report` runs nothing, so it needs the entries of this config."""
        flags = {word.partition("=")[0] for word in sys.argv}
        is_reporting = flags & {"--report", "--reporter"} and "--report-after-run" not in flags
        if is_reporting and not Freshness(self.plan.root).is_done(self.plan.report):
            sys.exit("Error: the results are not those of this config. Run without --report first.")
