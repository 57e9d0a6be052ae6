"""Every job of an experiment, for the rules to look up."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from firstrate.code_digests import LIBRARY_ROOT
from firstrate.errors import InputError
from firstrate.experiment.configs import Experiment
from firstrate.experiment.in_force import config_in_force
from firstrate.experiment.planning.data_jobs import plan_dataset
from firstrate.experiment.planning.freshness import Freshness
from firstrate.experiment.planning.jobs import Job
from firstrate.experiment.planning.paths import OUTPUT
from firstrate.experiment.planning.sharding import shard_of
from firstrate.experiment.planning.study_jobs import plan_study

TEMPLATES = LIBRARY_ROOT / "firstrate" / "report" / "templates"


class Plan:
    def __init__(self, experiment: Experiment, locate: Callable[[str], Path] = Path) -> None:
        """`locate` finds an output's path on disk, which differs under a module's prefix."""
        config = experiment.config
        self.experiment = experiment
        self.locate = locate
        self.datasets = {
            name: plan_dataset(name, dataset, experiment.folder, config.seed)
            for name, dataset in config.datasets.items()
        }
        self.studies = {
            name: plan_study(study, experiment, self.datasets, locate)
            for name, study in experiment.studies.items()
        }
        results = [job for study in self.studies.values() for job in study.published]
        self.report = Job(
            "report",
            {},
            {
                "datasets": list(self.datasets),
                # Text, so that the page keeps the order of the keys.
                "config": json.dumps(config_in_force(experiment)),
            },
            {
                "studies": [job for job in results if job.rule == "describe"],
                "results": results,
                "cards": [data.card for data in self.datasets.values()],
            },
            files=tuple(sorted(TEMPLATES.glob("*.*"))),
            cells=sum(job.cells for job in results if job.rule == "gather"),
        )
        self.catalogues = [data.catalogue for data in self.datasets.values()]
        self.jobs: dict[str, Job] = {}
        pending = [self.report, *self.catalogues]
        while pending:
            job = pending.pop()
            if self.jobs.setdefault(job.output, job) is job:
                pending += job.parents

    def job(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        output = OUTPUT[rule].format(**wildcards)
        if output in self.jobs:
            return self.jobs[output]
        if rule == "evaluate":
            # A cluster job plans again, and may by then group the sizes in another way.
            study = self.studies[wildcards["study"]]
            for family in study.families:
                if family.key == wildcards["key"]:
                    part = int(wildcards["shard"]), int(wildcards["shards"])
                    return shard_of(family, study.users, wildcards["sizes"], *part)
        if rule == "predictions":
            raise InputError(f"{output} needs `predictions: true` in its study.")
        raise InputError(
            f"{output} is no output of this config. If the config, an input or the code changed "
            "during the run, run the same command again."
        )

    def spec(self, job: Job) -> str:
        return job.spec(
            outputs=[self.locate(path) for path in job.outputs],
            superseded=self._superseded(job),
            dropped=self._dropped() if job is self.report else [],
        )

    def _superseded(self, job: Job) -> list[Path]:
        """What was made from a published output's old contents, and must not outlive them."""
        if not job.is_published:
            return []
        later: list[Job] = []
        for other in (*self.report.parents, self.report):
            if other not in later and not {job, *later}.isdisjoint(other.parents):
                later.append(other)
        paths = [other.output for other in later]
        if job.rule == "gather":  # They may be switched off by now.
            paths.append(OUTPUT["predictions"].format(**job.names))
        return [self.locate(path) for path in dict.fromkeys(paths)]

    def _dropped(self) -> list[Path]:
        """The report's parts for studies and data sets that have left the config."""
        reports = self.locate(self.report.output).parent
        patterns = [it for it in OUTPUT.values() if it.startswith("reports/") and "{" in it]
        found = {
            path
            for pattern in patterns
            for path in reports.glob(re.sub(r"{\w+}", "[!.]*", pattern.removeprefix("reports/")))
        }
        # Compared as files: where case is ignored, a renamed study keeps its folder's old spelling.
        kept = [path for job in self.report.parents if (path := self.locate(job.output)).exists()]
        return sorted(path for path in found if path.exists() and not any(map(path.samefile, kept)))

    def statement_of_work(self, freshness: Freshness) -> list[str]:
        """A line a study: how much there is, and how much of that is still to do."""
        lines = []
        for name, jobs in self.studies.items():
            study = self.experiment.studies[name]
            settings = study.settings
            readers = [job for job in jobs.published if "shards" in job.after]
            needed = [] if all(map(freshness.is_done, readers)) else jobs.shards
            to_do = [shard for shard in needed if not freshness.is_done(shard)]
            cells = sum(shard.cells for shard in to_do)
            factors = {
                "methods": len(study.methods),
                "sizes": len(settings.study_sizes),
                "users": settings.users,
                "folds": settings.folds,
                "repeats": settings.repeats,
                "variants": len(study.variants),
            }
            shape = " x ".join(f"{n} {what}" for what, n in factors.items() if n != 1)
            amount = "" if settings.users == "all" else f"{cells:,} cells in "
            work = f"{amount}{len(to_do)} of {len(jobs.shards)} shards" if to_do else "nothing"
            lines.append(f"{name}: {shape}; {work} to evaluate")
        return lines
