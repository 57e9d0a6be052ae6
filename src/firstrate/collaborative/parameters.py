"""Checks of the values that a user gives to a built-in method."""

from math import inf
from numbers import Integral, Real

from firstrate.errors import InputError


def checked_count(name: str, value: int, most: float = inf) -> int:
    if not isinstance(value, Integral) or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1{_up_to(most)}, not {value!r}.")
    return int(value)


def checked_number(name: str, value: float, least: float = 0, most: float = inf) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most or value == inf:
        raise InputError(f"{name} must be a number from {least:g}{_up_to(most)}, not {value!r}.")
    return float(value)


def checked_days(name: str, days: float) -> float:
    if not (isinstance(days, Real) and float(days) > 0):
        raise InputError(f"{name} is a number of days above 0, not {days!r}.")
    return float(days)


def _up_to(most: float) -> str:
    return "" if most == inf else f" to {most:,}"
