"""Quotes that belong to a cell's text, as in `Long Cut 7"`, and would swallow the rows below."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_TAB_CELL = re.compile(rb"[^\t\n]*")


def holds_rows(lines: list[bytes], separator: bytes) -> bool:
    r"""Whether the lines over which a quoted cell runs are rows, like the first, and not prose.

    >>> holds_rows([b'1,a,"Open', b'2,b,Cut 7"'], b",")
    True
    >>> holds_rows([b'1,a,"Fine.', b'2 cups, sifted, or so"'], b",")
    False
    """
    first, others = lines[0], [line for line in lines[1:] if line.strip()]
    count, spaced = first.count(separator), separator + b" "
    alike = [line for line in others if line.count(separator) == count]
    if separator != b"\t" and spaced not in first.rpartition(b'"')[0]:
        alike = [line for line in alike if spaced not in line]

    def shape_of_first_cell(line: bytes) -> list[bool]:
        cell = line.partition(separator)[0].strip()
        return [bool(re.search(kind, cell)) for kind in (rb"\w", rb"\d", b" ")]

    is_mostly_alike = count > 0 and len(alike) > len(others) / 2
    return is_mostly_alike and shape_of_first_cell(first) in map(shape_of_first_cell, alike)


def with_strays_quoted(data: bytes, quote: str, opened: str, is_end: bool) -> bytes:
    """Tab-separated lines, in which each cell that merely starts with a quote is quoted properly.

    Many programs write such files without any quoting. `opened` is the pattern of a quoted cell
    up to its closing quote. Unless `is_end`, a cell may be closed in the lines that follow.
    """
    mark = quote.encode()
    if mark not in data or not _has_doubtful_cell(data, quote):
        return data
    cell = re.compile(rf"{opened}(?P<closed>{quote} *[\t\n])?".encode())
    parts, done, position = [], 0, 0
    while (start := data.find(mark, position)) >= 0:
        position = start + 1
        if start and data[start - 1] not in b"\t\n":
            continue
        found, as_text = cell.match(data, start), _TAB_CELL.match(data, start)
        assert found and as_text
        lines = data[data.rfind(b"\n", 0, start) + 1 : data.find(b"\n", found.end() - 1)]
        may_close = found["closed"] or (found.end() == len(data) and not is_end)
        # `1 "a` above `b" 2` has lines that are alike, but is one row.
        if may_close and not (b"\t" in found[0][:-1] and holds_rows(lines.split(b"\n"), b"\t")):
            position = found.end()
            continue
        parts += [data[done:start], mark, as_text[0].replace(mark, 2 * mark), mark]
        done = position = as_text.end()
    return b"".join([*parts, data[done:]])


def _has_doubtful_cell(data: bytes, quote: str) -> bool:
    """Arrow's search is many times faster than a look at each cell of a fully quoted file."""
    inside = rf"([^{quote}\t\n]|{quote}{quote})*"
    pattern = rf"(^|[\t\n]){quote}{inside}([\t\n]|{quote}[^{quote}\t\n])"
    return bool(pc.match_substring_regex(pa.array([data]), pattern).true_count)
