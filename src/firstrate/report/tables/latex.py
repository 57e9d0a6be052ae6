"""Tables as booktabs LaTeX, in which any text stays text."""

import math
import re
import unicodedata
from collections.abc import Iterator

from firstrate.report.tables.table import Cell, Column, Table

# What fits a page of the plain `article` class: rows, characters a line, and characters between
# two columns. A table takes the first size that it fits, and else is split at the last.
SIZES = {
    "": (40, 64, 2),
    r"\footnotesize\setlength{\tabcolsep}{4pt}": (50, 76, 2),
    r"\scriptsize\setlength{\tabcolsep}{3pt}": (60, 84, 1.5),
}
WRAP_AT, STACK_FROM = 23, 9
# The rules and gaps of one more tabular are as high as this many rows.
RULES = 4
_TINTS = {"shaded": "0.88,0.88,0.88", "better": "0.8,0.89,0.97", "worse": "0.99,0.87,0.78"}
_SIGNS = {
    "up": r"\rlap{$^{\bigtriangleup}$}",
    "down": r"\rlap{$^{\bigtriangledown}$}",
    "sharing": r"$^\dagger$",
}
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%#_{}"},
    # Braces stop ligatures, and keep a row's first character from being an argument of \\.
    **{character: f"{{{character}}}" for character in "[]*`'-"},
    "\\": r"\textbackslash{}",
    "$": r"{\char36}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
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


def _length(cell: Cell) -> int:
    """About how many characters pdfLaTeX prints, code points included."""
    code_points = 0 if cell.text.isascii() else escape(cell.text).count("[U+")
    return len(cell.text) + 9 * code_points + ("sharing" in cell.marks)


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    if _length(cell) > WRAP_AT:
        # A long word may break after any of its pieces.
        words = (
            re.findall(r".{1,12}", word) if word[18:] else [word] for word in cell.text.split()
        )
        text = " ".join(r"\allowbreak{}".join(map(escape, pieces)) for pieces in words)
    if "best" in cell.marks:
        text = f"\\textbf{{{text}}}"
    if "shaded" in cell.marks:  # A tie must show without colour too.
        text = f"\\underline{{{text}}}"
    text += "".join(_SIGNS.get(mark, "") for mark in cell.marks)
    if _length(cell) > WRAP_AT:
        text = f"\\parbox[t]{{{WRAP_AT / 2}em}}{{\\raggedright {text}\\strut}}"
    return "".join(f"\\cellcolor[rgb]{{{_TINTS[m]}}}" for m in cell.marks if m in _TINTS) + text


def _plain(text: str) -> str:
    """Drop the backticks around methods' names."""
    return re.sub(r"`([^`]+)`", r"\1", text)


def _groups(extents: dict[int, float], room: float) -> Iterator[list[int]]:
    """Consecutive columns, in groups that fit."""
    group: list[int] = []
    for place, extent in extents.items():
        if group and sum(extents[member] for member in group) + extent > room:
            yield group
            group = []
        group.append(place)
    yield group


def _heading(column: Column, cell: Cell) -> tuple[str, int]:
    """A column's title and its width. A long one over numbers takes two lines."""
    lines = [column.title]
    if not column.is_text and len(column.title) > STACK_FROM:
        lines = column.title.split(" ", 1)
    cells = [*(Cell(line, []) for line in lines[:-1]), Cell(lines[-1], cell.marks)]
    text = r"\\".join(map(_cell, cells))
    return f"\\shortstack[r]{{{text}}}" if len(lines) > 1 else text, max(map(_length, cells))


def _tabulars(table: Table, titles: list[Cell], cells: list[list[Cell]]) -> str:
    header, header_lengths = zip(*map(_heading, table.columns, titles), strict=True)
    lengths = [header_lengths, *([_length(cell) for cell in row] for row in cells)]
    widths: list[float] = [min(max(column), WRAP_AT) for column in zip(*lengths, strict=True)]
    # Ragged lines hold about a fifth fewer characters.
    heights = [1 if max(row) <= WRAP_AT else math.ceil(1.2 * max(row) / WRAP_AT) for row in lengths]
    fitting = (
        size
        for size, (rows, characters, gap) in SIZES.items()
        if sum(heights[1:]) <= rows and sum(widths) + gap * len(widths) <= characters
    )
    size = next(fitting, list(SIZES)[-1])
    height, width, gap = SIZES[size]
    widths = [characters + gap for characters in widths]
    typeset = [header, *([_cell(cell) for cell in row] for row in cells)]
    keys = table.keys
    groups = list(_groups(dict(list(enumerate(widths))[keys:]), width - sum(widths[:keys])))
    is_long = len(groups) * (sum(heights[1:]) + RULES) - RULES > height
    kind, blocks = "longtable" if is_long else "tabular", []
    for group in groups:
        columns = [*range(keys), *group]
        aligns = "".join("l" if table.columns[c].is_text else "r" for c in columns)
        titles_line, *lines = (" & ".join(row[c] for c in columns) + r" \\" for row in typeset)
        head = [f"\\begin{{{kind}}}{{{aligns}}}", r"\toprule", titles_line, r"\midrule"]
        if is_long:
            head.append(r"\endhead")
        blocks.append("\n".join([*head, *lines, r"\bottomrule", f"\\end{{{kind}}}"]))
    if is_long:
        note = r"% Too long for a float: input it outside one, with \usepackage{longtable}."
        return f"{note}\n{{{size}\n" + "\n".join(blocks) + "}\n"
    return f"{{{size}\\noindent\n" + "\n\\par\\medskip\\noindent\n".join(blocks) + "}\n"


def to_latex(table: Table, header: list[Cell], cells: list[list[Cell]]) -> str:
    """A bare tabular, to `\\input` in a table of one's own, or a longtable if it is too long."""
    cells = [
        [
            cell._replace(text=_plain(cell.text)) if column.kind in ("names", "prose") else cell
            for cell, column in zip(row, table.columns, strict=True)
        ]
        for row in cells
    ]
    preamble = [
        f"% \\caption{{{escape(_plain(f'{table.title}. {table.caption}'))}}}",
        r"% Needs \usepackage{booktabs}, and \usepackage[table]{xcolor} to show shading.",
        r"\providecommand{\cellcolor}[2][]{}%",
    ]
    if len(cells) < len(table.rows):
        preamble.insert(1, f"% The first {len(cells)} of {len(table.rows)} rows. The CSV has all.")
    return "\n".join([*preamble, _tabulars(table, header, cells)])
