"""One run of one rule: all that it depends on, its entry in the store, and what it publishes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from firstrate.experiment import bundle
from firstrate.experiment.fingerprints import (
    canonical,
    code_fingerprint,
    content_digest,
    fingerprint,
    method_fingerprint,
)
from firstrate.methods.method import Method

STORE = ".store"
DATA_RULES = ("fetch", "prepare", "binarize", "prior")
"""Their entries are large and quick to make again, so they lie apart from the results."""
STEP_RULES = ("prior", "split", "order", "index", "train", "evaluate")
PUBLISHED = {
    "gather": (
        "results/{}/scores.parquet",
        "results/{}/fits.parquet",
        "results/{}/tuning.csv",
        "results/{}/samples.csv",
    ),
    "predictions": ("results/{}/predictions.parquet",),
    "describe": (
        "results/{}/study.json",
        "results/{}/users.parquet",
        "results/{}/periods.csv",
        "results/{}/questions.csv",
    ),
    "summarise": ("results/{}/summary.csv",),
    "test": ("results/{}/tests.csv",),
    "claims": ("results/{}/claims.json",),
    "catalogue": ("results/catalogues/{}.model",),
    "tables": ("reports/studies/{}/tables/",),
    "plot": ("reports/studies/{}/figures/",),
    "card": ("reports/data/{}/",),
    "report": ("reports/index.html", "reports/answer.txt", "reports/pages/"),
}
"""Where each rule's files are published, for its study or data set. A folder ends with a slash."""


def entry_pattern(rule: str) -> str:
    return f"{'data' if rule in DATA_RULES else 'results'}/{STORE}/{rule}/{{owner}}/{{entry}}"


def script_fingerprint(script: str, modules: Iterable[str], methods: Mapping[str, Method]) -> str:
    own = {name: method_fingerprint(method) for name, method in methods.items()}
    return fingerprint(code_fingerprint([script, *modules], bundle.SCRIPTS), own)


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    owner: str
    """The name of its study or data set."""
    settings: dict[str, Any] = field(default_factory=dict)
    """What the script is told. It sees no other part of the config."""
    after: "dict[str, Job | list[Job]]" = field(default_factory=dict)
    label: str = ""
    """For people, who meet it in the names of logs."""
    part: str = ""
    """Which shard of a family it is. A family's shards share one key."""
    files: tuple[Path, ...] = ()
    """The files that it reads and that no rule makes."""
    methods: dict[str, Method] = field(default_factory=dict)
    modules: tuple[str, ...] = ()
    """Modules that it runs and that the script's imports do not show."""
    context: dict[str, Any] = field(default_factory=dict)
    """Told to the script too, but with no effect on the result."""
    cells: int = 0
    seconds: float = 0

    @property
    def script(self) -> str:
        return "step" if self.rule in STEP_RULES else self.rule

    @cached_property
    def code(self) -> str:
        return script_fingerprint(self.script, self.modules, self.methods)

    @cached_property
    def digests(self) -> dict[str, str]:
        return {str(file): content_digest(file) for file in self.files}

    @cached_property
    def key(self) -> str:
        """The fingerprint of everything that decides its result."""
        # Sets, because the number of a family's shards must not matter.
        upstream = {
            name: sorted({job.key for job in _listed(jobs)}) for name, jobs in self.after.items()
        }
        contents = [(Path(file).name, digest) for file, digest in self.digests.items()]
        return fingerprint(self.settings, upstream, contents, self.code)

    @cached_property
    def entry(self) -> str:
        """The folder in the store that holds all that it writes."""
        label = re.sub(r"[^\w+-]+", "_", self.label)[:60]
        name = "-".join(filter(None, [label, self.key, self.part]))
        return entry_pattern(self.rule).format(owner=self.owner, entry=name)

    @property
    def name(self) -> str:
        """What a published job is known by, whatever its key."""
        return f"{self.rule}/{self.owner}"

    @property
    def owner_kind(self) -> Literal["study", "dataset"] | None:
        if self.rule == "report":
            return None
        return "dataset" if self.rule in (*DATA_RULES, "catalogue", "card") else "study"

    @property
    def published(self) -> list[str]:
        return [path.format(self.owner) for path in PUBLISHED.get(self.rule, ())]

    @property
    def runs_users_code(self) -> bool:
        return any(
            method.folder is not None and not method.is_ours for method in self.methods.values()
        )

    @property
    def parents(self) -> "list[Job]":
        return [job for jobs in self.after.values() for job in _listed(jobs)]

    @cached_property
    def published_sources(self) -> "list[Job]":
        """The published jobs from which this one is made, at any remove."""
        direct = [parent for parent in self.parents if parent.published]
        return list(
            dict.fromkeys(job for parent in direct for job in (*parent.published_sources, parent))
        )

    @property
    def inputs(self) -> dict[str, str | list[str]]:
        return {
            name: jobs.entry
            if isinstance(jobs, Job)
            else list(dict.fromkeys(job.entry for job in jobs))
            for name, jobs in self.after.items()
        }

    def spec(self) -> str:
        """All that the script needs besides Snakemake's inputs and output."""
        names = ("owner", "context", "methods", "script", "modules", "code", "digests", "key")
        spec = {
            name: getattr(self, name)
            for name in (*names, "owner_kind", "published", "runs_users_code")
        }
        # As text, since finding its functions again means importing them.
        return canonical(spec | {"settings": canonical(self.settings)})


def _listed(jobs: Job | list[Job]) -> list[Job]:
    return [jobs] if isinstance(jobs, Job) else jobs
