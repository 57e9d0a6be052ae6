"""A study with everything spelled out: its methods, metrics, baselines and variants."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from firstrate.config.study_keys import StudySettings
from firstrate.config.validation import validate
from firstrate.errors import InputError, suggest
from firstrate.methods.interfaces import named, with_params
from firstrate.methods.method import PROTOCOL_SPLIT, STRATEGY, Method
from firstrate.methods.naming import check_on_events, resolve, spelled_out, strategy_named
from firstrate.methods.own_metrics import load_metrics, metric_key
from firstrate.methods.registry import METHODS, built_in_name
from firstrate.metrics import Metric, stem_of
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.protocols.own import OwnProtocolSettings, own_protocol
from firstrate.protocols.protocol import Draw, Protocol, Step, Variant
from firstrate.seeds import derive_seed

MAX_VARIANTS = 200
# These decide who is evaluated and against what, which all variants must share.
_FIXED = {*StudySettings.model_fields, "users", "folds"} - {"dataset", "trials"}
_COLUMNS = {"user", "variant", "fold", "size", "method", "repeat", "seconds", "item"}
_COLUMNS |= {"case", "shown", "never_updated"}


@dataclass(frozen=True)
class ResolvedStudy:
    name: str
    protocol: Protocol
    settings: Any
    """Before the sweep."""
    metrics: list[Metric]
    baselines: list[str]
    variants: dict[str, Variant]
    swept_params: dict[str, dict[str, dict[str, Any]]]
    """For each variant, the values that the sweep gives to methods' parameters."""

    @property
    def methods(self) -> dict[str, Method]:
        return next(iter(self.variants.values())).methods

    @property
    def precedence(self) -> int:
        """Of the studies on one data set, the lowest gives the answer. Real newcomers are first."""
        return [*PROTOCOLS, self.protocol.name].index(self.protocol.name)

    def steps(self, label: str, seed: int) -> Iterator[Step]:
        """One variant's `evaluate` steps, of every repeat."""
        for repeat in range(self.settings.repeats):
            draw = Draw(seed, derive_seed(seed, "repeat", repeat) if repeat else seed, repeat)
            yield from self.protocol.steps(self.variants[label], draw)

    def layout(self, families: Mapping[str, list[str]]) -> dict[str, Any]:
        """How shards become tables. `families` has the keys of each variant's `evaluate` steps."""
        return {
            "variants": [(label, sorted(set(keys))) for label, keys in families.items()],
            "methods": list(self.methods),
            "sizes": self.settings.study_sizes,
            "metrics": [metric.name for metric in self.metrics],
        }

    def facts(self, seed: int, is_events: bool) -> dict[str, Any]:
        """What `study.json` says before any data is read."""

        def dumped(settings: Any, label: str) -> dict[str, Any]:
            return settings.model_dump(exclude={"shards"}) | self.swept_params[label]

        first, main = next(iter(self.variants.items()))
        before_sweep = self.settings.model_copy(update={"dataset": main.settings.dataset})
        return {
            "name": self.name,
            "protocol": self.protocol.name,
            "about": self.protocol.facts(is_events) | {"precedence": self.precedence},
            "seed": seed,
            "settings": dumped(before_sweep.for_data(is_events), first),
            "variants": [
                (label, dumped(variant.settings, label)) for label, variant in self.variants.items()
            ],
            "sizes": self.settings.study_sizes,
            "metrics": [metric.facts() for metric in self.metrics],
            "methods": [
                {"name": name, "built_in": built_in_name(method)}
                | {"tunes_itself": "rehearsals" in method.needs}
                | method.facts()
                for name, method in self.methods.items()
            ],
            "baselines": self.baselines,
        }


def resolve_study(
    name: str, study: Any, own: Mapping[str, Method], events: Mapping[str, bool], folder: Path
) -> ResolvedStudy:
    """`events` tells of each data set whether it is a log. Own metrics are sought in `folder`."""
    helpers = {key: method for key, method in own.items() if method.kind in ("metric", "protocol")}
    if isinstance(study, OwnProtocolSettings):
        title = study.protocol.rpartition(".")[2]
        helpers.setdefault(PROTOCOL_SPLIT, named(title, study.protocol, "protocol", folder))
        protocol = own_protocol(helpers[PROTOCOL_SPLIT])
    else:
        protocol = PROTOCOLS[study.protocol]
    names = spelled_out(study.methods, protocol.judges)
    metric_names = list(dict.fromkeys(study.metrics or protocol.metrics))
    if protocol.judges == "lists" and "empty" not in metric_names:
        metric_names.append("empty")
    for metric in metric_names:
        if metric in _COLUMNS:
            raise InputError(f"a metric cannot be called '{metric}', as a column is. Rename it.")
        if "." in stem_of(metric) and metric_key(metric) not in helpers:
            target = stem_of(metric)
            helpers[metric_key(metric)] = named(target.split(".")[-1], target, "metric", folder)
    metrics = load_metrics(metric_names, protocol.judges, helpers)
    variants, swept_params = {}, {}
    for label, swept, params in _sweep(study, protocol, {*names, *own} & {*METHODS, *own}):
        if swept.dataset not in events:
            problem = f"'{swept.dataset}' is not under `datasets`"
            problem = problem if swept.dataset else "needs the key 'dataset'"
            raise InputError(f"{problem}. {suggest(swept.dataset or '', events)}")
        is_events, known = events[swept.dataset], METHODS | dict(own)
        known |= {key: with_params(known[key], given) for key, given in params.items()}
        settings = swept.for_data(is_events)
        methods, parts = resolve(names, known, settings.offers(), protocol.judges)
        if settings.strategy:
            parts[STRATEGY] = strategy_named(settings.strategy, own)
        if is_events:
            check_on_events(methods | parts)
        variants[label] = Variant(settings, methods, parts | helpers, metric_names)
        swept_params[label] = params
    baselines = _baselines(study, next(iter(variants.values())).methods)
    return ResolvedStudy(name, protocol, study, metrics, baselines, variants, swept_params)


def _baselines(study: StudySettings, methods: dict[str, Method]) -> list[str]:
    yardsticks = [name for name, method in methods.items() if method.role == "yardstick"]
    first = study.incumbent or next(iter(methods))
    baselines = list(dict.fromkeys(study.baselines or [first, *yardsticks]))
    for role, name in [("incumbent", first), *(("baseline", name) for name in baselines)]:
        if name not in methods:
            raise InputError(
                f"the {role} '{name}' is not among its methods. {suggest(name, methods)}"
            )
    return baselines


def _sweep(
    study: StudySettings, protocol: Protocol, methods: set[str]
) -> Iterator[tuple[str, Any, dict[str, dict[str, Any]]]]:
    """Each variant's label, its settings, and the parameters that it gives to methods."""
    if prod(map(len, study.sweep.values())) > MAX_VARIANTS:
        raise InputError(f"a sweep may have at most {MAX_VARIANTS} combinations.")
    base, fixed = study.model_dump(), _FIXED | {*protocol.fixed}
    sweepable = [
        f"{key}.{inner}" if inner else key
        for key, value in base.items()
        if key not in fixed
        for inner in (value if isinstance(value, dict) else [""])
    ]
    for key in study.sweep:
        owner, _, parameter = key.partition(".")
        if key in fixed:
            raise InputError(
                f"'{key}' cannot be swept, since all variants share it. Write a study a value."
            )
        if key not in sweepable and not (parameter and owner in methods and owner not in base):
            raise InputError(f"sweep has the unknown setting '{key}'. {suggest(key, sweepable)}")
    for values in product(*study.sweep.values()):
        settings, params = deepcopy(base), dict[str, dict[str, Any]]()
        for key, value in zip(study.sweep, values, strict=True):
            section, _, leaf = key.rpartition(".")
            if key in sweepable:
                (settings[section] if section else settings)[leaf] = value
            else:
                params.setdefault(section, {})[leaf] = value
        label = ", ".join(f"{k}={_spelled(v)}" for k, v in zip(study.sweep, values, strict=True))
        yield label, validate(type(study), settings), params


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else "null" if value is None else str(value).lower()
