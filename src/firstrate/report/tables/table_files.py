"""A table's CSV and LaTeX files, and the entry from which pages show it."""

from pathlib import Path
from typing import Any

from firstrate.report.tables.latex import to_latex
from firstrate.report.tables.table import Table
from firstrate.safe_csv import write_csv


def save_table(table: Table, folder: Path, suffix: str = "") -> dict[str, Any]:
    name, cells = table.name + suffix, table.cells()
    write_csv(folder / f"{name}.csv", list(table.csv_header()), map(table.csv_row, table.rows))
    (folder / f"{name}.tex").write_text(to_latex(table, cells), encoding="utf-8")
    return {
        "name": name,
        "section": table.section,
        "title": table.title,
        "caption": table.caption,
        "folded": table.folded,
        "narrow": len(table.columns) <= 4,
        "columns": [[*column, column.is_text] for column in table.columns],
        "rows": [[[cell.text, " ".join(cell.marks)] for cell in row] for row in cells],
        "total_rows": len(table.rows),
    }
