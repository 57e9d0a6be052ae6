"""What tuning and fitting a method gives."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from firstrate.methods.method import Method


class Choice(NamedTuple):
    parameter: str
    value: Any
    edge: str
    """`min` or `max` if the value lies at that end of its range. A better one may lie beyond."""
    range: str

    @property
    def at_edge(self) -> bool:
        return bool(self.edge)


class Fitted(NamedTuple):
    model: Any
    choices: list[Choice]

    def method(self, untuned: Method) -> Method:
        chosen = {choice.parameter: choice.value for choice in self.choices}
        return untuned._replace(params=untuned.params | chosen)


def tuning_rows(fitted: Mapping[str, Fitted]) -> list[dict[str, Any]]:
    """The chosen values as plain data, which travels in the cells' `attrs` to `tuning.csv`."""
    rows = [
        {"method": name, "parameter": choice.parameter, "value": choice.value}
        | {"at_edge": choice.at_edge, "edge": choice.edge, "range": choice.range}
        for name, result in fitted.items()
        for choice in result.choices
    ]
    return list(json.loads(json.dumps(rows, default=str)))
