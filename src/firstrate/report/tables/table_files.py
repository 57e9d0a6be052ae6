"""A table's CSV and LaTeX files, and the entry from which pages show it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from firstrate.report.tables.latex import to_latex
from firstrate.report.tables.table import Table
from firstrate.safe_csv import mark_encoding, write_csv

# In pixels: half of the narrowest page that has two columns, a character, and a cell's padding.
HALF_PAGE, CHARACTER, PADDING = 430, 8.5, 26


def save_table(
    table: Table, folder: Path, suffix: str = "", sharing: Collection[str] = (), direction: int = 1
) -> dict[str, Any]:
    """`sharing` are the methods that get a † for using other users' data.

    `direction` is that of the study's main metric.
    """
    name, header, cells = table.name + suffix, table.header(sharing), table.cells(sharing)
    if any("sharing" in cell.marks for row in [header, *cells] for cell in row):
        table = replace(table, caption=f"{table.caption} † Uses other users' data.")
    write_csv(folder / f"{name}.csv", list(table.csv_header()), table.csv_rows())
    mark_encoding(folder / f"{name}.csv")
    (folder / f"{name}.tex").write_text(to_latex(table, header, cells), encoding="utf-8")
    widths = [max(len(cell.text) for cell in column) for column in zip(header, *cells, strict=True)]
    return {
        "name": name,
        "section": table.section,
        "title": table.title,
        "caption": table.caption,
        "folded": table.folded,
        "narrow": CHARACTER * sum(widths) + PADDING * len(widths) <= HALF_PAGE,
        "kinds": [[column.kind, column.is_text, column.is_method] for column in table.columns],
        "orders": [column.best_first(table.direction or direction) for column in table.columns],
        "header": header,
        "rows": cells,
        "total_rows": len(table.rows),
    }
