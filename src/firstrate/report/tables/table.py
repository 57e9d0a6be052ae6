"""A table of plain values, and how each kind of value reads."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from firstrate.analysis.study import Study
from firstrate.report.wording import show

# Pages and LaTeX stop here. The CSV holds every row.
MAX_SHOWN_ROWS = 1_000


class Column(NamedTuple):
    title: str
    kind: str = "score"
    is_method: bool = False
    """Whether the title is a method's name."""

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "method", "names")

    @property
    def is_pair(self) -> bool:
        return self.kind in ("interval", "gains")


class Cell(NamedTuple):
    text: str
    marks: list[str]


INTERVAL = Column("95% interval", "interval")
METHOD = Column("Method", "method")
RATINGS = Column("Ratings", "count")
RANK = Column("Rank", "count")
VARIANT = Column("Variant", "text")
DIFFERENCE = [Column("Difference", "signed"), INTERVAL]
P_VALUES = [Column("p", "p"), Column("p (Holm)", "p")]


def method_columns(methods: list[str], kind: str = "score") -> list[Column]:
    return [Column(method, kind, is_method=True) for method in methods]


def size_column(study: Study) -> Column:
    return Column(study.about["size_noun"].capitalize(), "count")


@dataclass
class Table:
    name: str
    section: str
    title: str
    caption: str
    columns: list[Column]
    rows: list[list[Any]]
    marks: dict[str, set[tuple[int, int]]] = field(default_factory=dict)
    """The (row, column) places with each mark: `best` is bold; `shaded`, `better` and `worse` are
    tinted; `up` and `down` get a triangle."""
    keys: int = 1
    """How many leading columns say what a row is about."""
    folded: bool = False
    """Whether a page shows the table only on demand."""

    def header(self, sharing: Collection[str] = ()) -> list[Cell]:
        return [
            Cell(title, ["sharing"] if is_method and title in sharing else [])
            for title, _, is_method in self.columns
        ]

    def cells(self, sharing: Collection[str] = ()) -> list[list[Cell]]:
        def cell(place: tuple[int, int], value: Any, kind: str) -> Cell:
            marks = [mark for mark, at in self.marks.items() if place in at]
            if kind == "method" and value in sharing:
                marks.append("sharing")
            return Cell(show(value, kind), marks)

        return [
            [
                cell((r, c), value, column.kind)
                for c, (value, column) in enumerate(zip(row, self.columns, strict=True))
            ]
            for r, row in enumerate(self.rows[:MAX_SHOWN_ROWS])
        ]

    def csv_header(self) -> Iterator[str]:
        for column in self.columns:
            ends = (" low", " high") if column.is_pair else ("",)
            yield from (column.title + end for end in ends)

    def csv_row(self, row: list[Any]) -> Iterator[Any]:
        for value, column in zip(row, self.columns, strict=True):
            if column.is_pair:
                yield from value or (None, None)
            else:
                yield ", ".join(value) if column.kind == "names" else value
