"""The jobs of one study, from its split to its figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from firstrate.experiment.configs import Experiment
from firstrate.experiment.jobs import DATA_RULES, Job
from firstrate.experiment.planning.data_jobs import DataJobs
from firstrate.experiment.planning.sharding import plan_shards
from firstrate.experiment.studies import ResolvedStudy
from firstrate.protocols.protocol import Step, described_steps

Inputs = dict[str, Job | list[Job]]
# `users: all` is judged by the size of the files, so that a dry run reads no data.
RATINGS_A_USER = 50
FEWEST_USERS_ASSUMED = 500


@dataclass(frozen=True)
class StudyJobs:
    users: int
    """In one family's job, as far as the config tells."""
    families: list[Job]
    """The groups of methods that are evaluated together and rerun together."""
    shards: list[Job]
    published: list[Job]


def _job_maker(study: str, data: DataJobs) -> Callable[[Step], Job]:
    """A job names only the settings that it uses, so variants that agree on those share it."""

    @cache
    def job_of(step: Step) -> Job:
        after: Inputs = {
            name: job_of(before) for name, before in step.after.items() if before.rule != "data"
        }
        if len(after) < len(step.after):
            after |= {"prepared": data.prepare, "attributes": data.binarize}
        settings = step.settings | {"work": step.work}
        functions = (
            getattr(value, "func", value) for value in settings.values() if callable(value)
        )
        rules = {name: before.rule for name, before in step.after.items()}
        return Job(
            step.rule,
            data.prepare.owner if step.rule in DATA_RULES else study,
            settings,
            after,
            step.label,
            methods=step.methods,
            modules=tuple(function.__module__ for function in functions),
            context={"rule": step.rule, "inputs": rules},
            cells=step.cells,
            seconds=step.seconds,
        )

    return job_of


def plan_study(
    study: ResolvedStudy,
    experiment: Experiment,
    datasets: Mapping[str, DataJobs],
    root: Path,
) -> StudyJobs:
    settings, sizes, seed = study.settings, study.settings.study_sizes, experiment.config.seed
    families: dict[str, list[Job]] = {}
    sources: Inputs = {}
    for place, (label, variant) in enumerate(study.variants.items()):
        data = datasets[variant.settings.dataset]
        job_of, steps = _job_maker(study.name, data), list(study.steps(label, seed))
        families[label] = [*map(job_of, steps)]
        sources[f"splits_{place}"] = [*map(job_of, described_steps(steps))]
        sources |= {f"prepared_{place}": data.prepare, f"attributes_{place}": data.binarize}
    distinct = {family.key: family for group in families.values() for family in group}
    used = (datasets[variant.settings.dataset] for variant in study.variants.values())
    users, ratings = settings.users, max(data.ratings_by_size() for data in used)
    if users == "all":
        by_fold = any("fold" in family.settings for family in distinct.values())
        everyone = max(int(ratings / RATINGS_A_USER), FEWEST_USERS_ASSUMED)
        users = max(everyone // (settings.folds if by_fold else 1), 1)
    parts = {
        key: list(plan_shards(family, users, ratings, sizes, settings.shards, root))
        for key, family in distinct.items()
    }
    shards = [shard for group in parts.values() for shard, _ in group]
    layout = study.layout({label: [f.key for f in group] for label, group in families.items()})
    taken = {
        "parts": [(shard.key, skipped) for group in parts.values() for shard, skipped in group]
    }
    cells = sum(f.cells for group in families.values() for f in group) * users * len(sizes)

    def job(rule: str, settings: dict[str, Any], after: Inputs, **more: Any) -> Job:
        return Job(rule, study.name, settings, after, cells=cells, **more)

    gather = job("gather", layout, {"shards": shards}, context=taken)
    dataset = experiment.config.datasets[next(iter(study.variants.values())).settings.dataset]
    facts = study.facts(seed, dataset.format == "events")
    facts["dataset_settings"] = experiment.portable(dataset)
    describe = job("describe", facts, sources | {"scores": gather})
    summarise = job("summarise", {}, {"scores": gather, "study": describe})
    test = job("test", {}, {"scores": gather, "study": describe})
    results: Inputs = {"scores": gather, "study": describe, "summary": summarise, "tests": test}
    published = [gather, describe, summarise, test]
    published += [job(rule, {}, results) for rule in ("claims", "tables", "plot")]
    if settings.predictions:
        after: Inputs = {"shards": shards, "scores": gather}
        published.append(job("predictions", layout, after, context=taken))
    return StudyJobs(users, list(distinct.values()), shards, published)
