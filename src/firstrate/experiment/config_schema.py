"""The top level of a config."""

import re
from functools import reduce
from operator import or_
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from firstrate.config.datasets import Dataset
from firstrate.config.sections import Name, Section
from firstrate.protocols.by_name import PROTOCOLS
from firstrate.protocols.own import OwnProtocolSettings


def _as_meant(value: Any) -> Any:
    """YAML takes `1e-3` for text, and jobs receive JSON, whose keys can only be text."""
    if isinstance(value, dict):
        if odd := [key for key in value if not isinstance(key, str)]:
            raise ValueError(f"keys must be text, not {odd[0]!r}. Use a list of pairs instead.")
        return {key: _as_meant(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(_as_meant, value)]
    is_number = isinstance(value, str) and re.fullmatch(r"[-+]?\d+\.?\d*[eE][-+]?\d+", value)
    return float(value) if is_number else value


Number = Annotated[int | float, BeforeValidator(_as_meant)]
OWN_PROTOCOL = "module.function"


def _protocol_of(study: Any) -> str | None:
    name = study.get("protocol") if isinstance(study, dict) else getattr(study, "protocol", None)
    return OWN_PROTOCOL if isinstance(name, str) and "." in name else name


_STUDY_KINDS: dict[str, Any] = {name: protocol.settings for name, protocol in PROTOCOLS.items()}
_STUDY_KINDS[OWN_PROTOCOL] = OwnProtocolSettings
AnyStudy: Any = reduce(or_, (Annotated[kind, Tag(name)] for name, kind in _STUDY_KINDS.items()))


class Range(Section):
    min: Number
    """The lowest value to try. If both ends are whole numbers, so are the values."""
    max: Number
    """The highest value to try."""
    log: bool = False
    """Spread the trials evenly over the logarithm."""

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not self.min < self.max or (self.log and self.min <= 0):
            raise ValueError("min must be below max, and above 0 with `log`.")
        return self


class MethodSettings(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    target: Annotated[str, Field(alias="class", pattern=r"^\w+(([./]\w+)*(\.|(\.py)?:)\w+)?$")]
    """A built-in method's name, or `module.Class`: installed, or in a file beside the config."""
    params: Annotated[dict[str, Any], AfterValidator(_as_meant)] = {}
    """The constructor's keyword arguments. These are never tuned."""
    tune: dict[
        str, Annotated[list[Any], Field(min_length=1), AfterValidator(_as_meant)] | Range
    ] = {}
    """Arguments to tune: for each a list of choices, or `min`, `max` and perhaps `log`."""


class Config(Section):
    seed: Annotated[int, Field(ge=0)] = 0
    """All randomness derives from this number."""
    datasets: dict[Name, Dataset]
    """The data sets, by name."""
    methods: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], MethodSettings] = {}
    """Your own methods, by name."""
    studies: dict[Name, Annotated[AnyStudy, Discriminator(_protocol_of)]] = {}
    """The studies, by name."""
