"""The values that a parameter may take, laid along a line from 0 to 1."""

from collections.abc import Mapping
from math import exp, log
from numbers import Integral, Real
from typing import Any

# A value in this share of either end of its range lies at the edge.
EDGE = 0.05


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


class Axis:
    """From a list, or from `choices` or `min`, `max` and `log`.

    `natural` names an end, `min` or `max`, beyond which there is nothing to try. So is a 0.

    >>> axis = Axis({"min": 1, "max": 100, "log": True})
    >>> axis.value(0.5), axis.place(100), axis.is_at_edge(100)
    (10, 1.0, True)
    """

    def __init__(self, options: list[Any] | Mapping[str, Any]) -> None:
        told = options if isinstance(options, Mapping) else {"choices": options}
        self.choices = list(told.get("choices", ()))
        self.is_ordered = all(map(_is_number, self.choices))
        if self.is_ordered:
            self.choices = sorted(set(self.choices))
        self._ends = self.choices or [told["min"], told["max"]]
        self._log, self._natural = bool(told.get("log")), told.get("natural")

    def value(self, place: float) -> Any:
        if self.choices:
            return self.choices[min(int(place * len(self.choices)), len(self.choices) - 1)]
        low, high = map(log if self._log else float, self._ends)
        value = (exp if self._log else float)(low + place * (high - low))
        if all(isinstance(it, Integral) for it in self._ends):
            return round(value)
        # Few digits are easier to read and to type, unless the range is narrow.
        is_wide = self._ends[1] - self._ends[0] >= abs(value) / 2
        value = float(f"{value:.3g}") if is_wide else value
        return min(max(value, float(self._ends[0])), float(self._ends[1]))

    def place(self, value: Any) -> float:
        if self.choices:
            return (self.choices.index(value) + 0.5) / len(self.choices)
        low, high, here = map(log if self._log else float, (*self._ends, value))
        return (here - low) / (high - low)

    def holds(self, value: Any) -> bool:
        if self.choices:
            return isinstance(value, Real | str | tuple | None) and value in self.choices
        return _is_number(value) and self._ends[0] <= value <= self._ends[1]

    def features(self, value: Any) -> list[float]:
        """Coordinates in which like values lie near each other."""
        if self.is_ordered:
            return [self.place(value)]
        return [0.35 * (it == value) for it in self.choices]

    def is_at_edge(self, value: Any) -> bool:
        if not self.is_ordered or len(self._ends) < 2:
            return False
        near = 1 / len(self.choices) if self.choices else EDGE
        ends = {"min": (self._ends[0], 0), "max": (self._ends[-1], 1)}
        return any(
            abs(self.place(value) - place) <= near and end != 0 and name != self._natural
            for name, (end, place) in ends.items()
        )
