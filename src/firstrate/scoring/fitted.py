"""What tuning and fitting a method gives."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from firstrate.methods.method import Method


class Choice(NamedTuple):
    parameter: str
    value: Any
    at_edge: bool
    """The value lies at an end of its range, so a better one may lie beyond."""


class Fitted(NamedTuple):
    model: Any
    choices: list[Choice]

    def method(self, untuned: Method) -> Method:
        return untuned._replace(params=untuned.params | {k: value for k, value, _ in self.choices})


def tuning_note(fitted: Mapping[str, Fitted]) -> str:
    """The chosen values as text, which travels with the cells to `tuning.csv`."""
    rows = [[name, *choice] for name, result in fitted.items() for choice in result.choices]
    return json.dumps(rows, default=str)
