"""The top level of a config."""

import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
)

from firstrate.config.datasets import Dataset
from firstrate.config.sections import Name, Section
from firstrate.config.studies import AnyStudy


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


class UserMethod(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    target: Annotated[str, Field(alias="class", pattern=r"^\w+([./]\w+)*(\.|(\.py)?:)\w+$")]
    """`module.Class`: an installed module, or a Python file beside the config."""
    params: Annotated[dict[str, Any], AfterValidator(_as_meant)] = {}
    """The constructor's keyword arguments."""


class Config(Section):
    seed: Annotated[int, Field(ge=0)] = 0
    """All randomness derives from this number."""
    datasets: dict[Name, Dataset]
    """The data sets, by name."""
    methods: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], UserMethod] = {}
    """Your own methods, by name."""
    studies: dict[Name, Annotated[AnyStudy, Field(discriminator="protocol")]] = {}
    """The studies, by name."""
