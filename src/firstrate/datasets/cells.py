"""Cells of text in bulk. Each distinct text is looked at once, however many rows hold it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int32]
Value = TypeVar("Value", bound=np.number)
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "?"})
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_PENDING_TEXTS = 1 << 22
_CACHED_ROWS = 1 << 17


def number(text: str) -> float | None:
    """The number in a cell, which may have a decimal comma.

    >>> number("3,5"), number("1_0"), number("inf")
    (3.5, None, None)
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return value if math.isfinite(value) else None


def quoted(text: str) -> str:
    """A user's text as a message shows it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def look_up(values: NDArray[Value], codes: NDArray[np.signedinteger]) -> NDArray[Value]:
    """`values[codes]`, read-only. NumPy would first widen the codes, which doubles the time."""
    return cast(NDArray[Value], pc.take(values, codes, boundscheck=False).to_numpy())


class Column(NamedTuple):
    """Row `i` holds `texts[codes[i]]`. The texts have no padding and no nulls, but may repeat."""

    texts: pa.Array
    codes: Codes

    @classmethod
    def of(cls, values: pa.Array | Sequence[str]) -> "Column":
        array = values if isinstance(values, pa.Array) else pa.array(values, pa.string())
        if not pa.types.is_dictionary(array.type):
            array = array.dictionary_encode(null_encoding="encode")
        texts = pc.utf8_trim_whitespace(array.dictionary.cast(pa.string()))
        return cls(texts.fill_null("") if texts.null_count else texts, array.indices.to_numpy())

    def cells(self) -> pa.Array:
        return self.texts.take(self.codes)

    def text(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])].as_py())

    def empty(self) -> NDArray[np.bool_]:
        is_empty = pc.binary_length(self.texts).to_numpy() == 0
        return is_empty[self.codes] if is_empty.any() else np.zeros(len(self.codes), bool)

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Column":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Column(self.texts.take(used), codes.astype(np.int32))

    def rows_in(self, known: pa.Array) -> Codes:
        """Each cell's position among `known`, or -1."""
        return np.asarray(pc.index_in(self.texts, known).fill_null(-1)).take(self.codes)


class Batch(NamedTuple):
    """Some rows of a file."""

    where: str
    """A place without its number, such as "ratings.csv, line"."""
    lines: range | NDArray[np.int64]
    columns: list[Column]

    def place(self, row: int) -> str:
        return f"{self.where} {self.lines[row]}"

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Batch":
        lines = self.lines
        numbers = np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines
        return Batch(self.where, numbers[rows], [column.take(rows) for column in self.columns])


class Numbered(NamedTuple):
    """A column whose distinct texts have become numbers: row `i` holds `numbers[codes[i]]`."""

    numbers: Codes
    codes: Codes

    def merge_into(self, keys: NDArray[np.int64], shift: int = 0) -> None:
        """Set each row's number into its key, `shift` bits up."""
        shifted = self.numbers.astype(np.int64) << shift
        for start in range(0, len(keys), _CACHED_ROWS):
            piece = slice(start, start + _CACHED_ROWS)
            keys[piece] |= look_up(shifted, self.codes[piece])


class Vocabulary:
    """Gives the texts of many columns one numbering."""

    def __init__(self) -> None:
        self._known = pa.array([], pa.string())
        self._pending: list[Column] = []
        self._pending_texts = 0
        self._parts: list[Numbered] = []

    def add(self, column: Column) -> None:
        self._pending.append(column)
        self._pending_texts += len(column.texts)
        if self._pending_texts > max(_PENDING_TEXTS, len(self._known)):
            self._absorb()

    def finish(self) -> tuple[pa.Array, list[Numbered]]:
        """The distinct texts in sorted order, and each added column as positions among them."""
        self._absorb()
        order = pc.sort_indices(self._known).to_numpy()
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        parts, self._parts = self._parts, []
        for part in parts:
            part.numbers[:] = rank.take(part.numbers)
        return self._known.take(order), parts

    def _absorb(self) -> None:
        # Numbers follow first appearance, so the known texts keep theirs.
        texts = [self._known, *(column.texts for column in self._pending)]
        encoded = pa.concat_arrays(texts).dictionary_encode()
        numbers = encoded.indices.to_numpy()[len(self._known) :]
        for column in self._pending:
            self._parts.append(Numbered(numbers[: len(column.texts)].copy(), column.codes))
            numbers = numbers[len(column.texts) :]
        self._known, self._pending, self._pending_texts = encoded.dictionary, [], 0
