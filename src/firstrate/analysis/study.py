"""What `study.json` says about a study: its protocol, metrics, methods and variants."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from firstrate.errors import InputError
from firstrate.files import read_json
from firstrate.safe_csv import read_csv

# The metric that every study of lists ends with: whether a user's list was empty.
EMPTY = "empty"
SIDE_TABLES = ("tuning.csv", "periods.csv", "questions.csv", "samples.csv")


class MetricFacts(NamedTuple):
    name: str
    title: str
    direction: int
    """1 where a higher value is better, -1 where a lower one is."""
    low: float
    high: float
    summary: str

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "MetricFacts":
        unbounded = {"low": -math.inf, "high": math.inf}
        return cls._make(
            unbounded[key] if stored[key] is None else stored[key] for key in cls._fields
        )

    @property
    def better(self) -> str:
        return "higher is better" if self.direction > 0 else "lower is better"


def read_description(path: Path) -> dict[str, Any]:
    facts = read_json(path)
    if facts["format_version"] > 2:
        raise InputError(f"{path} was written by a newer firstrate. Upgrade to read it.")
    if facts["format_version"] == 1:
        from firstrate.analysis.migration import from_version_1  # It loads all the protocols.

        return from_version_1(facts)
    return facts


def spelling(expression: Sequence[Any]) -> str:
    """One spelling for all the ways to write an expansion.

    >>> spelling([">", [["|", [["mr", 2], ["lc", 2]]], ["ig", 2]]])
    '(lc2|mr2)>ig2'
    """
    head, rest = expression
    if isinstance(rest, int):
        return f"{head}{rest}"
    parts = [spelling(p) if isinstance(p[1], int) else f"({spelling(p)})" for p in rest]
    return joined(head, *parts)


def joined(operator: str, *steps: str) -> str:
    """The `spelling` of steps such as `mr2` joined by one operator."""
    return operator.join(steps if operator == ">" else sorted(steps))


def spans(sizes: Sequence[int]) -> str:
    """Ascending sizes, in short.

    >>> spans([1, 2, 3, 4, 5, 10, 20])
    '1–5, 10, 20'
    """
    runs: list[list[int]] = []
    for size in sizes:
        if runs and size == runs[-1][-1] + 1:
            runs[-1].append(size)
        else:
            runs.append([size])
    if len(runs) > 8:
        return f"{len(sizes)} sizes from {sizes[0]} to {sizes[-1]}"
    return ", ".join(f"{r[0]}–{r[-1]}" if len(r) > 2 else ", ".join(map(str, r)) for r in runs)


class Study:
    def __init__(self, results: Path) -> None:
        self.results = results
        self.facts = read_description(results / "study.json")
        self.name: str = self.facts["name"]
        self.about: dict[str, Any] = self.facts["about"]
        self.paper: str | None = self.about["claims"]
        self.size_symbol: str = self.about["size_symbol"]
        self.metrics = {stored["name"]: MetricFacts.of(stored) for stored in self.facts["metrics"]}
        self.main_metric = next(iter(self.metrics.values()))
        self.metric = self.main_metric.name
        self.variants: dict[str, dict[str, Any]] = self.facts["variants"]
        self.roles: dict[str, str] = {m["name"]: m["role"] for m in self.facts["methods"]}
        self.methods = list(self.roles)
        self.makes_lists = EMPTY in self.metrics
        present = [name for name in SIDE_TABLES if name in self.facts["files"]]
        self.side_tables = {name: read_csv(results / name) for name in present}

    @property
    def baselines(self) -> list[str]:
        return self.facts["baselines"]

    @property
    def fits_vary_by(self) -> Literal["fold", "repeat"] | None:
        """What tells the fits apart, if there are several that each serve many users.

        A method that predicts ratings is fitted to each user alone, so users share no fit.
        """
        if self.makes_lists and self.setting("folds") > 1:
            return "fold"
        return "repeat" if self.makes_lists and (self.setting("repeats") or 1) > 1 else None

    @property
    def attribute_kind(self) -> str:
        return (self.facts["attributes"] or {}).get("kind", "none")

    def with_role(self, *roles: str) -> list[str]:
        return [method for method, role in self.roles.items() if role in roles]

    @cached_property
    def private(self) -> list[str]:
        """The methods that see no other user's ratings."""
        return [m["name"] for m in self.facts["methods"] if not m["uses_other_users"]]

    @cached_property
    def sharing(self) -> set[str]:
        """The methods that do see them, where that sets some apart."""
        return set(self.methods) - set(self.private) if self.private else set()

    @cached_property
    def personal(self) -> list[str]:
        """The methods whose answer depends on the user."""
        return [m["name"] for m in self.facts["methods"] if m["personal"]]

    @cached_property
    def plain(self) -> list[str]:
        """The lists that are the same for everyone. Random items are a floor, and no such list."""
        others = [name for name in self.methods if name not in self.personal]
        return [name for name in others if self.makes_lists and self.built_in[name] != "random"]

    @cached_property
    def built_in(self) -> dict[str, str | None]:
        """The built-in method behind each name. Older results have only the names."""
        return {
            m["name"]: m.get("built_in", None if m["role"] == "user" else m["name"])
            for m in self.facts["methods"]
        }

    @cached_property
    def expansions(self) -> set[str]:
        return {m["name"] for m in self.facts["methods"] if m["expression"]}

    @property
    def incumbent(self) -> str | None:
        return self.facts["settings"].get("incumbent")

    @cached_property
    def named(self) -> dict[str, str]:
        """The config's name for each method, by its standard spelling."""
        return {
            spelling(m["expression"]) if m["expression"] else m["name"]: m["name"]
            for m in self.facts["methods"]
        }

    @cached_property
    def swept(self) -> list[str]:
        return list(self.facts["settings"].get("sweep") or {})

    def setting(self, key: str, variant: str | None = None) -> Any:
        """A setting such as `knn.scoring`, in one variant or before the sweep."""
        value = self.facts["settings"] if variant is None else self.variants[variant]
        for part in key.split("."):
            value = (value or {}).get(part)
        return value

    @cached_property
    def main_variant(self) -> str:
        """The variant nearest to the settings before the sweep. Scores play no part."""
        return min(
            self.variants,
            key=lambda v: sum(self.setting(key, v) != self.setting(key) for key in self.swept),
        )

    @property
    def main_first(self) -> list[str]:
        return sorted(self.variants, key=lambda variant: variant != self.main_variant)

    def data(self, variant: str) -> dict[str, Any]:
        """A variant's data set, its card and its counts."""
        return self.facts["by_variant"][variant]

    def same_users(self, variant: str) -> list[str]:
        """The variants on this one's data set. Only their scores pair up."""
        dataset = self.data(variant)["dataset"]
        return [other for other in self.main_first if self.data(other)["dataset"] == dataset]

    def differing_in(self, key: str, variant: str) -> list[str]:
        """A variant and those that differ from it in one setting alone."""
        rest = [other for other in self.swept if other != key]
        return [
            other
            for other in self.main_first
            if all(self.setting(name, other) == self.setting(name, variant) for name in rest)
        ]

    def rows(self, file: str, variant: str) -> list[dict[str, str]]:
        """A variant's rows of one of `SIDE_TABLES`."""
        ours = {"variant": variant, "dataset": self.data(variant)["dataset"]}
        return [
            row
            for row in self.side_tables.get(file, [])
            if all(row.get(key, value) == value for key, value in ours.items())
        ]

    def shows(self, section: str) -> bool:
        return section in self.about["sections"]
