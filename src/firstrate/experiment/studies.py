"""A study with everything spelled out: its methods, baselines and variants."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from firstrate.collaborative.expressions import Expression, paper_grid
from firstrate.config.studies import AnyStudy, Study
from firstrate.config.validation import validate
from firstrate.errors import InputError, suggest
from firstrate.methods.method import Recipe
from firstrate.methods.registry import resolve

MAX_VARIANTS = 200
# These decide who is evaluated, on what and against what, which all variants must share.
_FIXED = {*Study.model_fields, "protocol", "users", "folds", "items_per_user", "sizes", "given"}


@dataclass(frozen=True)
class ResolvedStudy:
    name: str
    settings: AnyStudy
    methods: dict[str, Recipe | Expression]
    baselines: list[str]
    variants: dict[str, AnyStudy]


def resolve_study(name: str, study: AnyStudy, own: dict[str, Recipe]) -> ResolvedStudy:
    grid = paper_grid() if study.protocol == "given_n" else ["all_expansions"]
    names = [m for entry in study.methods for m in (grid if entry == "all_expansions" else [entry])]
    methods = {method: resolve(method, study, own) for method in names}
    yardsticks = [
        m for m, it in methods.items() if isinstance(it, Recipe) and it.role == "yardstick"
    ]
    baselines = list(dict.fromkeys(study.baselines or [names[0], *yardsticks]))
    for baseline in baselines:
        if baseline not in methods:
            raise InputError(
                f"the baseline '{baseline}' is not among its methods. {suggest(baseline, methods)}"
            )
    return ResolvedStudy(name, study, methods, baselines, _variants(study))


def _variants(study: AnyStudy) -> dict[str, AnyStudy]:
    if prod(map(len, study.sweep.values())) > MAX_VARIANTS:
        raise InputError(f"a sweep may have at most {MAX_VARIANTS} combinations.")
    base = study.model_dump()
    sweepable = [
        f"{key}.{inner}" if inner else key
        for key, value in base.items()
        if key not in _FIXED
        for inner in (value if isinstance(value, dict) else [""])
    ]
    for key in study.sweep:
        if key in _FIXED:
            raise InputError(
                f"'{key}' cannot be swept, since all variants share it. Write a study a value."
            )
        if key not in sweepable:
            raise InputError(f"sweep has the unknown setting '{key}'. {suggest(key, sweepable)}")
    variants = {}
    for values in product(*study.sweep.values()):
        settings = deepcopy(base)
        for key, value in zip(study.sweep, values, strict=True):
            section, _, leaf = key.rpartition(".")
            (settings[section] if section else settings)[leaf] = value
        label = ", ".join(f"{k}={_spelled(v)}" for k, v in zip(study.sweep, values, strict=True))
        variants[label] = validate(type(study), settings)
    return variants


def _spelled(value: Any) -> str:
    return "null" if value is None else str(value).lower()
