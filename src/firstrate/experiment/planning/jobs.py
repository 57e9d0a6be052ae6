"""One run of one rule, with all that it depends on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from firstrate.experiment import bundle
from firstrate.experiment.planning.fingerprints import (
    canonical,
    code_fingerprint,
    content_digest,
    fingerprint,
    recipe_fingerprint,
)
from firstrate.experiment.planning.paths import FURTHER_OUTPUTS, OUTPUT, SECOND_OUTPUT
from firstrate.methods.method import Recipe


def script_fingerprint(script: str, modules: Iterable[str], recipes: Mapping[str, Recipe]) -> str:
    methods = {name: recipe_fingerprint(recipe) for name, recipe in recipes.items()}
    return fingerprint(code_fingerprint([script, *modules], bundle.SCRIPTS), methods)


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    names: dict[str, str]
    """The output's wildcards, other than the key."""
    settings: dict[str, Any] = field(default_factory=dict)
    """What the script is told. It sees no other part of the config."""
    after: "dict[str, Job | list[Job]]" = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    """The files that it reads and that no rule makes."""
    recipes: dict[str, Recipe] = field(default_factory=dict)
    modules: tuple[str, ...] = ()
    """Modules that the script loads by name, which its imports do not show."""
    flavour: str = ""
    """Which script, for a rule that has several."""
    context: dict[str, Any] = field(default_factory=dict)
    """Told to the script too, but with no effect on the result."""
    cells: int = 0
    seconds: float = 0

    @property
    def script(self) -> str:
        return f"{self.rule}_{self.flavour}" if self.flavour else self.rule

    @cached_property
    def code(self) -> str:
        return script_fingerprint(self.script, self.modules, self.recipes)

    @cached_property
    def digests(self) -> dict[str, str]:
        return {str(file): content_digest(file) for file in self.files}

    @cached_property
    def key(self) -> str:
        # Sets, because shards share their family's key and their number must not matter.
        upstream = {name: sorted({j.key for j in _listed(it)}) for name, it in self.after.items()}
        contents = [(Path(file).name, digest) for file, digest in self.digests.items()]
        return fingerprint(self.settings, upstream, contents, self.code)

    @cached_property
    def output(self) -> str:
        return OUTPUT[self.rule].format(key=self.key, **self.names)

    @property
    def outputs(self) -> list[str]:
        """Every file or folder that the job may write, the main one first."""
        second = [SECOND_OUTPUT[self.rule]] if self.rule in SECOND_OUTPUT else []
        others = [*second, *FURTHER_OUTPUTS.get(self.rule, ())]
        return [self.output, *(path.format(key=self.key, **self.names) for path in others)]

    @property
    def is_published(self) -> bool:
        return "{key}" not in OUTPUT[self.rule]

    @property
    def runs_users_code(self) -> bool:
        return any(
            method.folder is not None and method.module.partition(".")[0] != "firstrate"
            for method in self.recipes.values()
        )

    @property
    def parents(self) -> "list[Job]":
        return [job for jobs in self.after.values() for job in _listed(jobs)]

    @property
    def inputs(self) -> dict[str, str | list[str]]:
        return {
            name: it.output if isinstance(it, Job) else list(dict.fromkeys(j.output for j in it))
            for name, it in self.after.items()
        }

    def spec(self, **paths: list[Path]) -> str:
        """All that the script needs besides Snakemake's inputs and outputs."""
        fields = ("settings", "context", "recipes", "script", "modules", "code", "digests", "key")
        facts = ("is_published", "runs_users_code")
        return canonical({it: getattr(self, it) for it in (*fields, *facts)} | paths)


def _listed(jobs: Job | list[Job]) -> list[Job]:
    return [jobs] if isinstance(jobs, Job) else jobs
