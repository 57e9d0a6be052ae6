"""How numbers and names read. A method's name stands between backticks."""

from collections.abc import Callable, Sequence
from typing import Any

from firstrate.analysis.statistics import Estimate

MISSING = "–"
WITHHELD = "(not shown, since it could identify a user)"


def signed(value: float, spec: str = ".4f") -> str:
    return f"{value:+z{spec}}".replace("-", "−")


def number(value: float, spec: str = ".4f") -> str:
    return f"{value:z{spec}}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def time_span(days: float) -> str:
    """
    >>> time_span(0.25), time_span(41.2), time_span(1100)
    ('6 hours', '41 days', '3 years')
    """
    if days >= 730:
        return counted(round(days / 365.25), "year")
    return counted(round(days), "day") if days >= 2 else counted(max(round(24 * days), 1), "hour")


def places_for(value: float, interval: Sequence[float] | None = None) -> str:
    """Three decimals, or four where three would hide most of a small value."""
    return ".4f" if 0 < max(map(abs, interval or [value])) < 0.005 else ".3f"


def with_interval(estimate: Estimate) -> str:
    """
    >>> with_interval(Estimate(0.02, (-0.001, 0.041)))
    '0.020 (95% interval −0.001 to 0.041)'
    """
    spec = places_for(*estimate)
    ends = " to ".join(number(end, spec) for end in estimate.interval or ())
    return number(estimate.mean, spec) + (f" (95% interval {ends})" if ends else "")


def with_share(margin: Estimate, base: float) -> str:
    """A margin, and how much it is of the score that it was gained over.

    >>> with_share(Estimate(0.02, None), 0.08)
    '0.020, or 25%'
    """
    return with_interval(margin) + (f", or {percent(margin.mean / abs(base))}" if base else "")


def percent(share: float) -> str:
    """
    >>> percent(0.254), percent(-0.0123), percent(12.5)
    ('25%', '−1.2%', '1,250%')
    """
    return number(share, ".1%" if abs(share) < 0.095 else ",.0%")


def listed(words: Sequence[str], most: int = 4) -> str:
    """
    >>> listed(["a", "b", "c", "d"], 2), listed(["a", "b", "c"], 2)
    ('a, b and 2 more', 'a, b and c')
    """
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def names(methods: Sequence[str], most: int = 3) -> str:
    return listed([f"`{method}`" for method in methods], most)


_FORMATS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "prose": str,
    "method": str,
    "names": lambda methods: names(methods, 4),
    "count": "{:,}".format,
    "score": number,
    "ranked": lambda pair: f"{number(pair[0])} ({pair[1]})",
    "brief": lambda value: number(value, ",.2f"),
    "signed": signed,
    "share": lambda value: ">99.9%" if 0.999 < value < 1 else f"{value:.1%}",
    "gain": lambda value: signed(value, ".1%"),
    "p": lambda value: "<0.001" if value < 0.001 else f"{value:.3f}",
    "time": "{:,.3f}".format,
    "interval": lambda pair: f"[{number(pair[0])}, {number(pair[1])}]",
    "gains": lambda pair: f"[{signed(pair[0], '.1%')}, {signed(pair[1], '.1%')}]",
}


def is_missing(value: Any) -> bool:
    if isinstance(value, tuple):
        return is_missing(value[0])
    return value is None or value != value or (isinstance(value, list) and not value)


def show(value: Any, kind: str) -> str:
    return MISSING if is_missing(value) else _FORMATS[kind](value)
