import re
import shutil
import subprocess

import pytest

from firstrate.report.tables.table import METHOD, Column, Table
from firstrate.report.tables.table_files import save_table

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="pdflatex or pdftotext is not installed",
)


def typeset(folder, tables, preamble=""):
    body = "\n\\par\\bigskip\n".join(table.read_text(encoding="utf-8") for table in tables)
    (folder / "all.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs,longtable}"
        f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    assert b"Output written" in log, log[-2000:]
    assert not re.findall(rb"Overfull .*|Float too large.*", log)
    text = subprocess.check_output(["pdftotext", "-layout", "all.pdf", "-"], cwd=folder)
    return text.decode()


@pytest.mark.parametrize("preamble", ["", "\\usepackage[table]{xcolor}"])
def test_every_table_fits_an_articles_page_and_keeps_its_names(reports, tmp_path, preamble):
    text = typeset(tmp_path, sorted((reports / "pages").rglob("*.tex")), preamble)
    for name in ("mr2>ig2", "mr5&ig100", "a|b", "<script>x</script>", "=1+1", "50%", "[U+6771]"):
        assert name in text
    assert re.search(r"bayes.prior ?†", text)


def test_a_table_fits_a_float_or_is_a_longtable_that_keeps_every_row(reports, tmp_path):
    floats = []
    for place, table in enumerate(sorted((reports / "studies").rglob("*.tex"))):
        if "longtable" not in (source := table.read_text(encoding="utf-8")):
            floats.append(tmp_path / f"{place}.tex")
            wrapped = f"\\begin{{table}}\n{source}\\caption{{A}}\\end{{table}}\\clearpage"
            floats[-1].write_text(wrapped, encoding="utf-8")
    typeset(tmp_path, floats)

    rows = [[f"method{n}end", 0.5] for n in range(136)]
    save_table(Table("long", "", "", "", [METHOD, Column("Score")], rows), tmp_path)
    text = typeset(tmp_path, [tmp_path / "long.tex"])
    assert all(name in text for name, _ in rows) and text.count("Score") > 1
