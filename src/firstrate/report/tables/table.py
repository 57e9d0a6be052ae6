"""A table of plain values, and how each kind of value reads."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from firstrate.analysis.study import Study
from firstrate.report.wording import show

# Pages and LaTeX stop here. The CSV holds every row.
MAX_SHOWN_ROWS = 1_000
# The kinds of value that take two columns in a CSV.
_PARTS = {"interval": [" low", " high"], "gains": [" low", " high"], "ranked": ["", " rank"]}
_MARK_WORDS = {"best": "best", "shaded": "tied", "up": "better", "down": "worse"}


class Column(NamedTuple):
    title: str
    kind: str = "score"
    is_method: bool = False
    """Whether the title is a method's name."""
    direction: int | None = None
    """1 if its highest value is the best, and -1 if its lowest is. By default its kind decides."""

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "prose", "method", "names")

    def best_first(self, of_scores: int) -> str:
        """The order of a first click. `of_scores` is the direction of the table's metric."""
        direction = -1 if self.is_text or self.kind in ("p", "time") else 1
        if self.kind in ("score", "ranked", "signed", "interval"):
            direction = of_scores
        return "descending" if (self.direction or direction) > 0 else "ascending"


class Cell(NamedTuple):
    text: str
    marks: list[str]


INTERVAL = Column("95% interval", "interval")
METHOD = Column("Method", "method")
RATINGS = Column("Ratings", "count")
RANK = Column("Rank", "count", direction=-1)
VARIANT = Column("Variant", "text")
DIFFERENCE = [Column("Difference", "signed"), INTERVAL]
P_VALUES = [Column("p", "p"), Column("p (Holm)", "p")]


def method_columns(methods: list[str], kind: str = "score") -> list[Column]:
    return [Column(method, kind, is_method=True) for method in methods]


def size_column(study: Study) -> Column:
    return Column(study.about["size_noun"].capitalize(), "count", direction=-1)


@dataclass
class Table:
    name: str
    section: str
    title: str
    caption: str
    columns: list[Column]
    rows: list[list[Any]]
    marks: dict[str, set[tuple[int, int]]] = field(default_factory=dict)
    """The (row, column) places with each mark: `best` is bold; `shaded` (a tie), `better` and
    `worse` are tinted; `up` and `down` get a triangle."""
    keys: int = 1
    """How many leading columns say what a row is about."""
    folded: bool = False
    """Whether a page shows the table only on demand."""
    direction: int | None = None
    """That of its scores, if they are not the study's main metric's."""
    spells_marks: bool = False
    """Whether the CSV says in words what the marks show."""

    def header(self, sharing: Collection[str] = ()) -> list[Cell]:
        return [
            Cell(column.title, ["sharing"] if column.is_method and column.title in sharing else [])
            for column in self.columns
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
            yield from (column.title + end for end in _PARTS.get(column.kind, [""]))
        if self.spells_marks:
            yield from (f"{column.title} marks" for column in self.columns[self.keys :])

    def csv_rows(self) -> Iterator[list[Any]]:
        for place, row in enumerate(self.rows):
            cells: list[Any] = []
            for value, column in zip(row, self.columns, strict=True):
                if column.kind in _PARTS:
                    cells += value or (None, None)
                else:
                    cells.append(", ".join(value) if column.kind == "names" else value)
            if self.spells_marks:
                cells += [self._marks_at(place, c) for c in range(self.keys, len(self.columns))]
            yield cells

    def _marks_at(self, row: int, column: int) -> str:
        marks = [mark for mark in _MARK_WORDS if (row, column) in self.marks.get(mark, ())]
        return ", ".join(_MARK_WORDS[mark] for mark in marks)
