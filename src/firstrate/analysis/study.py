"""What `study.json` says about a study, and what its metrics mean."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from firstrate.files import read_json

METRIC_TITLES = {
    "mae": "MAE",
    "p@5": "P@5",
    "ap": "MAP",
    "ndcg@10": "nDCG@10",
    "recall@20": "Recall@20",
    "empty": "Share of empty lists",
}


def metric_title(metric: str) -> str:
    return METRIC_TITLES.get(metric, metric)


def direction(metric: str) -> int:
    """1 where a higher value is better, -1 where a lower one is."""
    return -1 if metric in ("mae", "empty") else 1


def which_is_better(metric: str) -> str:
    return "higher is better" if direction(metric) > 0 else "lower is better"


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
        self.facts: dict[str, Any] = read_json(results / "study.json")
        self.name: str = self.facts["name"]
        self.is_content = self.facts["protocol"] == "content"
        self.metric = "mae" if self.is_content else "p@5"
        self.size_symbol = "ℓ" if self.is_content else "N"
        self.variants: dict[str, dict[str, Any]] = self.facts["variants"]
        self.roles: dict[str, str] = {m["name"]: m["role"] for m in self.facts["methods"]}
        self.methods = list(self.roles)

    @property
    def baselines(self) -> list[str]:
        return self.facts["baselines"]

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
            value = value[part]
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

    def largest_score(self, metric: str) -> float:
        scale = self.facts["card"]["scale"]
        return scale["max"] - scale["min"] if metric == "mae" else 1.0
