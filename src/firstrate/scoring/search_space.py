"""The values that a parameter may take, laid along a line whose usual part runs from 0 to 1."""

from collections.abc import Mapping
from math import exp, floor, log
from numbers import Integral, Real
from typing import Any

# A value within this share of the usual range from a limit lies at the edge.
EDGE = 0.05


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


class Axis:
    """One parameter's values: a list, or a mapping with `choices` or with `min`, `max` and `log`.

    `min` and `max` bound the usual values. Wider `limits`, or `choices` beyond them, are tried
    only by a search whose best value lies that way, so they cost no time on other data.
    Above `max`, a `costly` parameter gets only the search's last few trials.
    `natural` names the limit, `min`, `max` or `both`, beyond which there is nothing to try. A
    limit of 0 is natural too.

    >>> axis = Axis({"min": 1, "max": 100, "log": True, "limits": [1, 500]})
    >>> axis.value(0.5), axis.place(100), axis.value(2), axis.edge(500)
    (10, 1.0, 500, 'max')
    """

    def __init__(self, options: list[Any] | Mapping[str, Any]) -> None:
        given: Mapping[str, Any] = options if isinstance(options, Mapping) else {"choices": options}
        self.choices = list(given.get("choices", ()))
        self.is_ordered = all(map(_is_number, self.choices))
        if self.is_ordered:
            self.choices = sorted(set(self.choices))
        self._usual: list[Any]
        self._limits: list[Any]
        if self.choices:
            self._limits = [self.choices[0], self.choices[-1]]
            self._usual = [given.get("min", self.choices[0]), given.get("max", self.choices[-1])]
            self._first_usual = self.choices.index(self._usual[0])
            self._usual_count = self.choices.index(self._usual[1]) - self._first_usual + 1
        else:
            self._usual = [given["min"], given["max"]]
            self._limits = given.get("limits", self._usual)
        self.is_costly = bool(given.get("costly"))
        self._log, self._natural = bool(given.get("log")), given.get("natural")

    def value(self, place: float) -> Any:
        if self.choices:
            index = self._first_usual + floor(place * self._usual_count)
            return self.choices[min(max(index, 0), len(self.choices) - 1)]
        low, high = map(log if self._log else float, self._usual)
        value = (exp if self._log else float)(low + place * (high - low))
        least, most = self._limits
        if all(isinstance(end, Integral) for end in self._usual):
            return min(max(round(value), least), most)
        # Few digits are easier to read and to type, unless the range is narrow.
        if self._usual[1] - self._usual[0] >= abs(value) / 2:
            value = float(f"{value:.3g}")
        return min(max(value, float(least)), float(most))

    def place(self, value: Any) -> float:
        if self.choices:
            return (self.choices.index(value) - self._first_usual + 0.5) / self._usual_count
        low, high, here = map(log if self._log else float, (*self._usual, value))
        return (here - low) / (high - low)

    def holds(self, value: Any) -> bool:
        if self.choices:
            return isinstance(value, Real | str | tuple | None) and value in self.choices
        return _is_number(value) and self._usual[0] <= value <= self._usual[1]

    def features(self, value: Any) -> list[float]:
        """Coordinates in which like values lie near each other."""
        if self.is_ordered:
            return [self.place(value)]
        return [0.35 * (choice == value) for choice in self.choices]

    def edge(self, value: Any) -> str:
        """`min` or `max` if a better value may lie beyond that limit, or else nothing."""
        if not self.is_ordered or self._limits[0] == self._limits[1]:
            return ""
        near = 0 if self.choices else EDGE
        for end, limit in zip(("min", "max"), self._limits, strict=True):
            is_open = limit != 0 and self._natural not in (end, "both")
            if is_open and abs(self.place(value) - self.place(limit)) <= near:
                return end
        return ""

    def __str__(self) -> str:
        """All that a search may try."""
        if not self.is_ordered:
            return ", ".join(map(str, self.choices))
        return " to ".join(f"{float(f'{limit:.3g}'):,.12g}" for limit in self._limits)
