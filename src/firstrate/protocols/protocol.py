"""What a protocol is: its keys, its facts for the report, and the steps that it asks for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from firstrate.config.study_keys import StudySettings
from firstrate.methods.method import Method


@dataclass(frozen=True, eq=False)
class Step:
    """One call of a function. The workflow runs it as a job, and `evaluate` in memory.

    The function gets the results of `after` and the `settings` by name, and `methods` if there
    are any. With a `fold` among the settings, it sees only that fold of the split.
    """

    rule: Literal["data", "prior", "split", "order", "index", "train", "evaluate"]
    work: str = ""
    """`module:function`."""
    settings: dict[str, Any] = field(default_factory=dict)
    after: "dict[str, Step]" = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """For its output's path."""
    methods: dict[str, Method] = field(default_factory=dict)
    modules: tuple[str, ...] = ()
    """What the function loads by name."""
    cells: int = 0
    seconds: float = 0
    """For `evaluate`, these two are for one user at one size."""


DATA = Step("data")
# The package of the steps that fit and score.
SCORING = "firstrate.protocols.scoring"
# Where the helpers hold the asking strategy. No method's name has a colon.
STRATEGY = "strategy:"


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
        return {key: it for key, it in self.helpers.items() if it.kind == "metric"}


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
        told = "title summary size_symbol real_newcomers claims paper_test sections"
        noun = self.size_noun or ("events" if is_events else "ratings")
        return {key: getattr(self, key) for key in told.split()} | {"size_noun": noun}
