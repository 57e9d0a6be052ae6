"""Every job of an experiment, for the rules to look up."""

import json
import os
from pathlib import Path

from firstrate.code_digests import LIBRARY_ROOT
from firstrate.errors import InputError
from firstrate.experiment import bundle
from firstrate.experiment.configs import Experiment
from firstrate.experiment.freshness import Freshness
from firstrate.experiment.in_force import config_in_force
from firstrate.experiment.jobs import Job, entry_pattern
from firstrate.experiment.planning.data_jobs import plan_dataset
from firstrate.experiment.planning.sharding import shard_named
from firstrate.experiment.planning.study_jobs import plan_study
from firstrate.experiment.publishing import Delivery

TEMPLATES = LIBRARY_ROOT / "firstrate" / "report" / "templates"


def _config_name(file: Path, root: Path) -> str:
    """What a command in the folder of the outputs calls the config."""
    relative = os.path.relpath(file, root)
    presets = {path.resolve(): name for name, path in bundle.presets().items()}
    return relative if relative == file.name else presets.get(file.resolve(), relative)


class Plan:
    def __init__(self, experiment: Experiment, root: Path = Path()) -> None:
        """`root` is the folder of the outputs, which a module's prefix moves."""
        config = experiment.config
        self.experiment, self.root = experiment, root
        self.datasets = {
            name: plan_dataset(name, dataset, experiment.folder, config.seed)
            for name, dataset in config.datasets.items()
        }
        self.studies = {
            name: plan_study(study, experiment, self.datasets, root)
            for name, study in experiment.studies.items()
        }
        results = [job for study in self.studies.values() for job in study.published]
        self.report = Job(
            "report",
            "all",
            {
                "studies": list(self.studies),
                "datasets": list(self.datasets),
                # Text, so that the page keeps the order of the keys.
                "config": json.dumps(config_in_force(experiment)),
                "config_name": _config_name(experiment.file, root),
            },
            {"results": results, "cards": [data.card for data in self.datasets.values()]},
            files=tuple(sorted(TEMPLATES.glob("*.*"))),
            cells=sum(job.cells for job in results if job.rule == "gather"),
        )
        # A catalogue serves content methods, and those need ratings.
        rated = (data for data in self.datasets.values() if data.dataset.format != "events")
        self.catalogues = [data.catalogue for data in rated]
        self.jobs: dict[str, Job] = {}
        """By their entries."""
        pending = [self.report, *self.catalogues]
        while pending:
            job = pending.pop()
            if self.jobs.setdefault(job.entry, job) is job:
                pending += job.parents
        self.published = [job for job in self.jobs.values() if job.published]

    @property
    def targets(self) -> list[str]:
        """A file for each study and one for the report. Publishing them publishes everything."""
        last = [
            job
            for study in self.studies.values()
            for job in study.published
            if job.rule in ("claims", "predictions")
        ]
        return [job.published[0] for job in (*last, self.report)]

    def job(self, rule: str, owner: str, entry: str) -> Job:
        path = entry_pattern(rule).format(owner=owner, entry=entry)
        if path in self.jobs:
            return self.jobs[path]
        # A cluster job plans again, and may by then group the sizes in another way.
        study = self.studies.get(owner)
        for family in study.families if study else ():
            if study and (shard := shard_named(family, study.users, path)):
                return shard
        raise InputError(
            f"{path} is no output of this config. If the config, an input or the code changed "
            "during the run, run the same command again."
        )

    def publisher(self, path: str) -> Job:
        """The job whose files include this one."""
        for job in self.published:
            if any(
                path == own or (own.endswith("/") and path.startswith(own)) for own in job.published
            ):
                return job
        raise InputError(f"{path} needs `predictions: true` in its study.")

    def delivery(self, job: Job) -> Delivery:
        later = [other.name for other in self.published if job in other.published_sources]
        if job.rule == "gather":  # Predictions may be switched off by now.
            later.append(f"predictions/{job.owner}")
        return Delivery(job.name, job.key, job.entry, later)

    def statement_of_work(self, freshness: Freshness) -> list[str]:
        """A line a study: how much there is, and how much of that is still to do."""
        lines = []
        for name, jobs in self.studies.items():
            study = self.experiment.studies[name]
            settings = study.settings
            readers = [job for job in jobs.published if "shards" in job.after]
            is_read = all(freshness.is_done(job) or freshness.is_published(job) for job in readers)
            to_do = [] if is_read else [job for job in jobs.shards if not freshness.is_done(job)]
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
