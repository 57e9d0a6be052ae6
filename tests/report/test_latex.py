import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="pdflatex or pdftotext is not installed",
)


def typeset(folder, tables, preamble=""):
    body = "\n\\par\\bigskip\n".join(table.read_text(encoding="utf-8") for table in tables)
    (folder / "all.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}"
        f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    assert b"Output written" in log, log[-2000:]
    assert not re.findall(rb"Overfull .*", log)
    text = subprocess.check_output(["pdftotext", "-layout", "all.pdf", "-"], cwd=folder)
    return text.decode()


@pytest.mark.parametrize("preamble", ["", "\\usepackage[table]{xcolor}"])
def test_every_table_fits_an_articles_page_and_keeps_its_names(reports, tmp_path, preamble):
    text = typeset(tmp_path, sorted((reports / "pages").rglob("*.tex")), preamble)
    for name in ("mr2>ig2", "mr5&ig100", "a|b", "<script>x</script>", "=1+1", "50%", "[U+6771]"):
        assert name in text
    assert re.search(r"bayes.prior ?†", text)
