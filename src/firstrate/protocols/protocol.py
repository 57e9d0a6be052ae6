"""What a protocol is: its keys, its facts for the report, and the steps that it asks for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from firstrate.config.study_keys import StudySettings
from firstrate.core.data import Data
from firstrate.methods.method import Method


@dataclass(frozen=True, eq=False)
class Step:
    """One call of a function. The workflow runs it as a job, and `evaluate` in memory.

    `work` gets the results of `after` and the `settings` by name, and `methods` if there are any.
    With a `fold` among the settings, it sees only that fold of the split. A setting is plain data,
    or a `functools.partial` of a module's function over plain data.
    """

    rule: Literal["data", "prior", "split", "order", "index", "train", "evaluate"]
    work: Callable[..., Any]
    settings: dict[str, Any] = field(default_factory=dict)
    after: "dict[str, Step]" = field(default_factory=dict)
    label: str = ""
    """Tells it from the study's other steps of its rule, in the names of files."""
    methods: dict[str, Method] = field(default_factory=dict)
    cells: int = 0
    """How many rows an `evaluate` step gives for one user at one size."""
    seconds: float = 0
    """Its rough time: for `evaluate`, that for one user at one size."""


DATA = Step("data", Data)
"""Stands for the study's data set, which the runner supplies."""


def described_steps(evaluations: Iterable[Step]) -> list[Step]:
    """The first repeat's split, then the steps that reorder it. The report tells of these."""
    used = [step.after["split"] for step in evaluations if not step.settings["repeat"]]
    return list(dict.fromkeys([used[0].after.get("split", used[0]), *used]))


@dataclass(frozen=True)
class Variant:
    """A study at one point of its sweep."""

    settings: Any
    methods: dict[str, Method]
    """Those that are compared."""
    helpers: dict[str, Method]
    """What those need: the parts of expansions, an asking strategy, the user's own metrics."""
    metrics: list[str]

    @property
    def metric_helpers(self) -> dict[str, Method]:
        return {key: helper for key, helper in self.helpers.items() if helper.kind == "metric"}


@dataclass(frozen=True)
class Draw:
    """The seeds of one repeat. Those of the first are both the config's."""

    users_seed: int
    seed: int
    repeat: int = 0


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    summary: str
    settings: type[StudySettings]
    steps: Callable[[Variant, Draw], Iterator[Step]]
    """The `evaluate` steps, which lead to all the others."""
    metrics: tuple[str, ...] = ("p@5", "ndcg@10", "recall@20")
    judges: Literal["lists", "predictions"] = "lists"
    fixed: tuple[str, ...] = ()
    """Its keys that decide who is evaluated, which no sweep may change."""
    final_steps: Callable[[Variant, str, int], Step] | None = None
    """The step that fits one method on all of the data, for serving."""
    size_symbol: str = "N"
    size_noun: str | None = None
    """What a size counts, if not the data's ratings or events."""
    real_newcomers: bool = False
    claims: Literal["hypercube", "hope"] | None = None
    paper_test: Literal["two-sided", "one-sided"] = "one-sided"
    sections: tuple[str, ...] = ()

    def facts(self, is_events: bool) -> dict[str, Any]:
        """What `study.json` records."""
        return {
            "title": self.title,
            "summary": self.summary,
            "size_symbol": self.size_symbol,
            "size_noun": self.size_noun or ("events" if is_events else "ratings"),
            "real_newcomers": self.real_newcomers,
            "claims": self.claims,
            "paper_test": self.paper_test,
            "sections": self.sections,
        }
