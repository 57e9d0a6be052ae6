"""Tables as booktabs LaTeX, in which any text stays text."""

import re
import unicodedata
from collections.abc import Iterator

from firstrate.report.table import Cell, Table

ROWS_A_BLOCK = 40
CHARACTERS_A_LINE = 74
WRAP_AT = 28
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # Braces stop ligatures, and keep a row's first character from being an argument of \\.
    **{character: f"{{{character}}}" for character in "[]*`'-"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "--",
    "ℓ": r"$\ell$",
    "“": "``",
    "”": "''",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "æ": r"\ae{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def _character(match: re.Match[str]) -> str:
    character = match[0]
    if character in _ESCAPES:
        return _ESCAPES[character]
    if not character.isprintable():
        return " "
    if character.isascii():
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # XeLaTeX and LuaLaTeX set the character. pdfLaTeX would stop at it, so it gets the code point.
    return f"\\ifdefined\\Umathcode {character}\\else{{[U+{ord(character):04X}]}}\\fi{{}}"


def escape(text: str) -> str:
    r"""
    >>> print(escape("mr5&ig100, 50% é"))
    mr5\&ig100, 50\% \'{e}
    """
    return re.sub(r"[^A-Za-z0-9 .,]", _character, text)


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    if "best" in cell.marks:
        text = f"\\textbf{{{text}}}"
    if "starred" in cell.marks:
        text += r"\rlap{$^*$}"
    return r"\cellcolor[gray]{0.88}" + text if "shaded" in cell.marks else text


def _column_groups(widths: list[int], keys: int) -> Iterator[list[int]]:
    """The columns in groups that fit a page, each led by the key columns."""
    group = list(range(keys))
    for column in range(keys, len(widths)):
        if len(group) > keys and sum(widths[c] + 2 for c in [*group, column]) > CHARACTERS_A_LINE:
            yield group
            group = list(range(keys))
        group.append(column)
    yield group


def to_latex(table: Table, cells: list[list[Cell]]) -> str:
    """Bare tabulars, to `\\input` in a table of one's own. A large table is cut into blocks."""
    rows = [[Cell(column.title, []) for column in table.columns], *cells]
    longest = [max(len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    aligns = [
        f"p{{{WRAP_AT / 2:g}em}}" if width > WRAP_AT else "l" if column.is_text else "r"
        for column, width in zip(table.columns, longest, strict=True)
    ]
    widths = [min(width, WRAP_AT) for width in longest]
    lines_a_row = -(-max(longest) // WRAP_AT)
    step = max(ROWS_A_BLOCK // lines_a_row, 1)
    header, *body = [[_cell(cell) for cell in row] for row in rows]
    blocks = []
    for group in _column_groups(widths, table.keys):
        top, *lines = (" & ".join(row[c] for c in group) + r" \\" for row in [header, *body])
        begin = f"\\begin{{tabular}}{{{''.join(aligns[c] for c in group)}}}"
        for start in range(0, max(len(lines), 1), step):
            block = [begin, r"\toprule", top, r"\midrule", *lines[start : start + step]]
            blocks.append("\n".join([*block, r"\bottomrule", r"\end{tabular}"]))
    preamble = [
        f"% \\caption{{{escape(f'{table.title}. {table.caption}')}}}",
        r"% Needs \usepackage{booktabs}, and \usepackage[table]{xcolor} to show shading.",
        r"\providecommand{\cellcolor}[2][]{}%",
    ]
    if len(cells) < len(table.rows):
        preamble.insert(1, f"% The first {len(cells)} of {len(table.rows)} rows. The CSV has all.")
    return "\n".join(preamble) + "\n\\noindent" + "\n\\par\\medskip\\noindent\n".join(blocks) + "\n"
