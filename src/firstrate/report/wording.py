"""How numbers and names read in a sentence. A method's name stands between backticks."""

from collections.abc import Sequence

from firstrate.analysis.statistics import Estimate

WITHHELD = "(user ids are not shown)"


def signed(value: float, spec: str = ".4f") -> str:
    return f"{value:+z{spec}}".replace("-", "−")


def number(value: float, spec: str = ".4f") -> str:
    return f"{value:z{spec}}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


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
