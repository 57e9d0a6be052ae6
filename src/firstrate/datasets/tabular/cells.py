"""Cells of text in bulk. Each distinct text is looked at once, however many rows hold it."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firstrate.arrays import Mask
from firstrate.errors import InputError

Codes = NDArray[np.int32]
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "?"})
UNSET = frozenset({"<na>", "undefined", "(not set)", "(none)", "(null)"})
PLACEHOLDERS = MISSING | UNSET | {"anonymous"}
"""What logs hold in place of a user or an item."""
YES = frozenset({"yes", "true", "✓", "wahr", "vrai", "ja", "oui"})
NO = frozenset({"no", "false", "falsch", "faux", "nein", "non"})
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_PENDING_TEXTS = 1 << 22


def number(text: str) -> float | None:
    """The number in a cell, which may have a decimal comma.

    >>> number("3,5"), number("1_0"), number("inf")
    (3.5, None, None)
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return value if math.isfinite(value) else None


def amount(text: str, point: str) -> float | None:
    """A number with this decimal mark, and perhaps grouped digits and a currency or per cent sign.

    >>> amount("$1,200.50", "."), amount("1.200,5", ","), amount("0,25", ".")
    (1200.5, 1200.5, None)
    """
    group = "," if point == "." else "."
    marks = f"[{group} '\u00a0\u202f]"
    bare = re.sub(r"^([-−]?)[$€£¥] ?", r"\1", text).strip("$€£¥% \u00a0")
    bare = re.sub(r"^\((.*)\)$", lambda found: "-" + found[1].strip("$€£¥ "), bare)
    if re.fullmatch(rf"[-−+]?[1-9]\d{{0,2}}({marks}\d{{3}})+([{point}]\d+)?", bare):
        bare = re.sub(marks, "", bare)
    return None if group in bare else number(bare)


def means_unrated(text: str, markers: Sequence[str]) -> bool:
    """Whether a cell holds one of the config's `unrated` values, which are in lower case."""
    value = number(text)
    return text.lower() in markers or (value is not None and value in map(number, markers))


def quoted(text: str) -> str:
    """A user's text as a message shows it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


class Cells(NamedTuple):
    """Row `i` holds `texts[codes[i]]`. The texts have no padding and no nulls, but may repeat."""

    texts: pa.Array
    codes: Codes

    @classmethod
    def of(cls, values: pa.Array | Sequence[str]) -> "Cells":
        array = values if isinstance(values, pa.Array) else pa.array(values, pa.string())
        if not pa.types.is_dictionary(array.type):
            array = array.dictionary_encode(null_encoding="encode")
        texts = pc.utf8_trim_whitespace(_spelled(array.dictionary))
        return cls(texts.fill_null("") if texts.null_count else texts, array.indices.to_numpy())

    def cells(self) -> pa.Array:
        return self.texts.take(self.codes)

    def text(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])].as_py())

    def where(self, by_text: pa.Array) -> Mask:
        """The rows whose text passes a test."""
        return np.asarray(by_text)[self.codes] if by_text.true_count else self.codes < 0

    def empty(self) -> Mask:
        return self.where(pc.equal(self.texts, ""))

    def take(self, rows: Mask | NDArray[np.intp]) -> "Cells":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return Cells(self.texts.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[codes])

    def blanked(self, rows: Mask) -> "Cells":
        """The same cells, with these rows emptied."""
        if not rows.any():
            return self
        texts = pa.concat_arrays([self.texts, pa.array([""])])
        return Cells(texts, np.where(rows, np.int32(len(self.texts)), self.codes)).take(
            np.arange(len(rows))
        )

    def rows_in(self, known: pa.Array) -> Codes:
        """Each cell's position among `known`, or -1."""
        return np.asarray(pc.index_in(self.texts, known).fill_null(-1)).take(self.codes)


def _spelled(values: pa.Array) -> pa.Array:
    texts = values.cast(pa.string())
    if not pa.types.is_floating(values.type):
        return texts
    # A gap turns pandas' integer ids into floats, which Arrow would spell as 1e+12.
    whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(pc.abs(values), 2.0**53))
    integers = values.cast(pa.int64(), safe=False).cast(pa.string())
    return pc.if_else(pc.is_nan(values), "", pc.if_else(whole, integers, texts))


def is_nobody(ids: Cells) -> Mask:
    """The rows of a log that name no user or item."""
    return ids.where(pc.is_in(pc.utf8_lower(ids.texts), pa.array(sorted(PLACEHOLDERS))))


class Batch(NamedTuple):
    """Some rows of a file."""

    where: str
    """A place without its number, such as "ratings.csv, line"."""
    lines: range | NDArray[np.int64]
    columns: list[Cells]
    times: pa.Array | None = None
    """As the file has them. Times seldom repeat, so looking for repeats would only cost time."""

    def place(self, row: int) -> str:
        return f"{self.where} {self.lines[row]}"

    def blank(self) -> Mask:
        """The rows that have no user, item or time, as a file's empty lines do."""
        is_blank = self.columns[0].empty() & self.columns[1].empty()
        if self.times is not None and is_blank.any():
            is_blank[is_blank] = Cells.of(self.times.filter(is_blank)).empty()
        return is_blank

    def take(self, rows: Mask) -> "Batch":
        if rows.all():
            return self
        lines = self.lines
        numbers = np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines
        times = None if self.times is None else self.times.filter(rows)
        return Batch(self.where, numbers[rows], [one.take(rows) for one in self.columns], times)

    def read(self, index: int, noun: str, parse: Callable[[str], Any], kind: type) -> NDArray[Any]:
        """A column's values. `parse` refuses a text with a `ValueError` that ends the sentence."""
        texts, codes = self.columns[index]
        values: NDArray[Any] = np.empty(len(texts), kind)
        for code, text in enumerate(texts.to_pylist()):
            try:
                values[code] = parse(text)
            except ValueError as problem:
                place = self.place(int(np.argmax(codes == code)))
                raise InputError(f"{place}: the {noun} {quoted(text)} {problem}") from None
        return values[codes]

    def weights(self, index: int) -> NDArray[np.float32]:
        return self.read(index, "weight", optional_number, np.float32)


def optional_number(text: str) -> float:
    """NaN for an empty cell."""
    if (value := number(text)) is None and text.lower() not in MISSING:
        raise ValueError("is not a number. Correct it.")
    return math.nan if value is None else value


class Vocabulary:
    """Joins many runs of cells into one column, whose texts are distinct and sorted."""

    def __init__(self) -> None:
        self._known = pa.array([], pa.string())
        self._pending: list[Cells] = []
        self._pending_texts = 0
        self._codes = bytearray()  # It grows in place, where joining parts would double the memory.

    def add(self, cells: Cells) -> None:
        self._pending.append(cells)
        self._pending_texts += len(cells.texts)
        if self._pending_texts > max(_PENDING_TEXTS, 2 * len(self._known)):
            self._absorb()

    def finish(self) -> Cells:
        self._absorb()
        order = pc.sort_indices(self._known).to_numpy()
        rank = np.argsort(order).astype(np.int32)
        codes, self._codes = rank[np.frombuffer(self._codes, np.int32)], bytearray()
        return Cells(self._known.take(order), codes)

    def _absorb(self) -> None:
        # Numbers follow first appearance, so the known texts keep theirs.
        texts = [self._known, *(cells.texts for cells in self._pending)]
        encoded = pa.concat_arrays(texts).dictionary_encode()
        numbers = encoded.indices.to_numpy()[len(self._known) :]
        for cells in self._pending:
            self._codes += numbers[cells.codes].data
            numbers = numbers[len(cells.texts) :]
        self._known, self._pending, self._pending_texts = encoded.dictionary, [], 0
