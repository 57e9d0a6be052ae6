"""A table's CSV and LaTeX files, and the entry from which pages show it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from firstrate.report.tables.latex import to_latex
from firstrate.report.tables.table import Table
from firstrate.safe_csv import write_csv

# What fits half a page's width.
NARROW_COLUMNS, NARROW_CHARACTERS = 5, 72


def save_table(
    table: Table, folder: Path, suffix: str = "", sharing: Collection[str] = ()
) -> dict[str, Any]:
    """`sharing` are the methods that get a † for using other users' data."""
    name, header, cells = table.name + suffix, table.header(sharing), table.cells(sharing)
    if any("sharing" in cell.marks for row in [header, *cells] for cell in row):
        table = replace(table, caption=f"{table.caption} † Uses other users' data.")
    write_csv(folder / f"{name}.csv", list(table.csv_header()), map(table.csv_row, table.rows))
    (folder / f"{name}.tex").write_text(to_latex(table, header, cells), encoding="utf-8")
    widths = [max(len(cell.text) for cell in column) for column in zip(header, *cells, strict=True)]
    return {
        "name": name,
        "section": table.section,
        "title": table.title,
        "caption": table.caption,
        "folded": table.folded,
        "narrow": len(widths) <= NARROW_COLUMNS and sum(widths) <= NARROW_CHARACTERS,
        "kinds": [[column.kind, column.is_text, column.is_method] for column in table.columns],
        "header": header,
        "rows": cells,
        "total_rows": len(table.rows),
    }
