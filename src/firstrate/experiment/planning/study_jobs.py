"""The jobs of one study, from its split to its figures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firstrate.collaborative.expressions import Expression, as_lists, other_expanders
from firstrate.experiment.loading import Experiment
from firstrate.experiment.planning.data_jobs import DataJobs
from firstrate.experiment.planning.families import (
    Inputs,
    content_families,
    given_n_families,
    plan_split,
)
from firstrate.experiment.planning.jobs import Job
from firstrate.experiment.planning.sharding import plan_shards
from firstrate.experiment.studies import ResolvedStudy
from firstrate.methods.method import Recipe

# `users: all` is not counted before the split, so that a dry run needs no data.
USERS_ASSUMED_FOR_ALL = 500


@dataclass(frozen=True)
class StudyJobs:
    users: int
    """In one family's job, as far as the config tells."""
    families: list[Job]
    shards: list[Job]
    published: list[Job]


def plan_study(
    study: ResolvedStudy, experiment: Experiment, data: DataJobs, locate: Callable[[str], Path]
) -> StudyJobs:
    settings, own = study.settings, experiment.own
    split = plan_split(study, data, experiment.config.seed)
    users = settings.users
    if users == "all":
        users = max(
            USERS_ASSUMED_FOR_ALL // (settings.folds if split.flavour == "given_n" else 1), 1
        )
    families = {
        label: list(
            content_families(study, variant, own, data, split)
            if variant.protocol == "content"
            else given_n_families(study, variant, own, data, split)
        )
        for label, variant in study.variants.items()
    }
    distinct = {family.key: family for group in families.values() for family in group}
    parts = {
        key: list(plan_shards(family, users, settings.sizes, settings.shards, locate))
        for key, family in distinct.items()
    }
    shards = [shard for group in parts.values() for shard, _ in group]
    layout = {
        "variants": [(label, sorted(f.key for f in group)) for label, group in families.items()],
        "methods": list(study.methods),
        "sizes": settings.sizes,
    }
    taken = {
        "parts": [(shard.key, skipped) for group in parts.values() for shard, skipped in group]
    }
    cells = sum(f.cells for group in families.values() for f in group) * users * len(settings.sizes)

    def job(rule: str, told: dict[str, Any], after: Inputs, **more: Any) -> Job:
        return Job(rule, split.names, told, after, cells=cells, **more)

    gather = job("gather", layout, {"shards": shards}, context=taken)
    sources: Inputs = {"prepared": data.prepare, "attributes": data.binarize, "split": split}
    describe = job("describe", _description(study, experiment), sources | {"scores": gather})
    summarise = job("summarise", {}, {"scores": gather, "study": describe})
    test = job("test", {}, {"scores": gather, "study": describe})
    results: Inputs = {"scores": gather, "study": describe, "summary": summarise, "tests": test}
    published = [gather, describe, summarise, test]
    published += [job(rule, {}, results) for rule in ("claims", "tables", "plot")]
    if settings.predictions:
        after: Inputs = {"shards": shards, "scores": gather}
        published.append(job("predictions", layout, after, context=taken))
    return StudyJobs(users, list(distinct.values()), shards, published)


def _description(study: ResolvedStudy, experiment: Experiment) -> dict[str, Any]:
    settings = study.settings
    dataset = experiment.config.datasets[settings.dataset]
    return {
        "name": study.name,
        "protocol": settings.protocol,
        "dataset": settings.dataset,
        "seed": experiment.config.seed,
        "settings": settings.model_dump(exclude={"shards"}),
        "variants": [
            (label, variant.model_dump(exclude={"shards"}))
            for label, variant in study.variants.items()
        ],
        "sizes": settings.sizes,
        "methods": [
            _method_facts(name, method, settings.protocol, experiment.own)
            for name, method in study.methods.items()
        ],
        "baselines": study.baselines,
        "dataset_settings": experiment.portable(dataset),
    }


def _method_facts(
    name: str, method: Recipe | Expression, protocol: str, own: dict[str, Recipe]
) -> dict[str, Any]:
    if isinstance(method, Recipe):
        others = protocol == "given_n" or method.needs == "prior"
        return {"name": name, "role": method.role, "uses_other_users": others, "expression": None}
    added = other_expanders(method)
    role = "user" if added & own.keys() else "ours" if added else "paper"
    return {"name": name, "role": role, "uses_other_users": True, "expression": as_lists(method)}
