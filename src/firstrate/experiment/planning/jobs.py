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
    method_fingerprint,
)
from firstrate.experiment.planning.paths import FURTHER_OUTPUTS, OUTPUT, SECOND_OUTPUT, STORAGE
from firstrate.methods.method import Method


def script_fingerprint(script: str, modules: Iterable[str], methods: Mapping[str, Method]) -> str:
    own = {name: method_fingerprint(method) for name, method in methods.items()}
    return fingerprint(code_fingerprint([script, *modules], bundle.SCRIPTS), own)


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
    methods: dict[str, Method] = field(default_factory=dict)
    modules: tuple[str, ...] = ()
    """Modules that the script loads by name, which its imports do not show."""
    context: dict[str, Any] = field(default_factory=dict)
    """Told to the script too, but with no effect on the result."""
    cells: int = 0
    seconds: float = 0

    @property
    def script(self) -> str:
        return "step" if self.rule in STORAGE else self.rule

    @cached_property
    def code(self) -> str:
        return script_fingerprint(self.script, self.modules, self.methods)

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
        return any(it.folder is not None and not it.is_ours for it in self.methods.values())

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
        fields = ("settings", "context", "methods", "script", "modules", "code", "digests", "key")
        facts = ("is_published", "runs_users_code")
        return canonical({it: getattr(self, it) for it in (*fields, *facts)} | paths)


def _listed(jobs: Job | list[Job]) -> list[Job]:
    return [jobs] if isinstance(jobs, Job) else jobs
