"""A table of plain values, and how each kind of value reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MISSING = "–"
# Pages and LaTeX stop here. The CSV holds every row.
MAX_SHOWN_ROWS = 1_000


def signed(value: float, spec: str = ".4f") -> str:
    return f"{value:+z{spec}}".replace("-", "−")


def number(value: float, spec: str = ".4f") -> str:
    return f"{value:z{spec}}".replace("-", "−")


def some_names(names: Sequence[str], most: int = 4) -> str:
    """
    >>> some_names(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most} more"


_FORMATS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "method": str,
    "names": some_names,
    "count": "{:,}".format,
    "score": number,
    "brief": lambda value: number(value, ",.2f"),
    "signed": signed,
    "share": lambda value: ">99.9%" if 0.999 < value < 1 else f"{value:.1%}",
    "gain": lambda value: signed(value, ".1%"),
    "p": lambda value: "<0.001" if value < 0.001 else f"{value:.3f}",
    "time": "{:,.3f}".format,
    "interval": lambda pair: f"[{number(pair[0])}, {number(pair[1])}]",
}


def is_missing(value: Any) -> bool:
    if isinstance(value, tuple):
        return is_missing(value[0])
    return value is None or value != value or (isinstance(value, list) and not value)


def show(value: Any, kind: str) -> str:
    return MISSING if is_missing(value) else _FORMATS[kind](value)


class Column(NamedTuple):
    title: str
    kind: str = "score"

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "method", "names")


class Cell(NamedTuple):
    text: str
    marks: list[str]


INTERVAL = Column("95% interval", "interval")
METHOD = Column("Method", "method")
RATINGS = Column("Ratings", "count")
VARIANT = Column("Variant", "text")
DIFFERENCE = [Column("Difference", "signed"), INTERVAL]
P_VALUES = [Column("p", "p"), Column("p (Holm)", "p")]


@dataclass
class Table:
    name: str
    section: str
    title: str
    caption: str
    columns: list[Column]
    rows: list[list[Any]]
    marks: dict[str, set[tuple[int, int]]] = field(default_factory=dict)
    """The (row, column) places that are `best`, `shaded` or `starred`."""
    keys: int = 1
    """How many leading columns say what a row is about."""
    folded: bool = False
    """Whether a page shows the table only on demand."""

    def cells(self) -> list[list[Cell]]:
        return [
            [
                Cell(show(value, column.kind), [m for m, at in self.marks.items() if (r, c) in at])
                for c, (value, column) in enumerate(zip(row, self.columns, strict=True))
            ]
            for r, row in enumerate(self.rows[:MAX_SHOWN_ROWS])
        ]

    def csv_header(self) -> Iterator[str]:
        for title, kind in self.columns:
            yield from (f"{title} low", f"{title} high") if kind == "interval" else (title,)

    def csv_row(self, row: list[Any]) -> Iterator[Any]:
        for value, column in zip(row, self.columns, strict=True):
            if column.kind == "interval":
                yield from value or (None, None)
            else:
                yield ", ".join(value) if column.kind == "names" else value
