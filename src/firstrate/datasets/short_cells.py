"""The fastest path for large files of ratings, whose ids and values fit in eight bytes.

A cell is handled as one 64-bit word, which spares Arrow's copying and hashing of text.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from firstrate.datasets.cells import Codes, Column
from firstrate.jit import kernel

Words = NDArray[np.uint64]
_trailing_zeros: Any = numbers.trailing_zeros
_ONES = np.uint64(0x0101010101010101)
_HIGHS = np.uint64(0x8080808080808080)
_LINE_FEEDS = np.uint64(0x0A0A0A0A0A0A0A0A)
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


@kernel(nogil=True)
def _cut(words: Words, delimiter: int, outputs: Codes, cells: Words) -> bool:
    """Fill `cells[outputs[column], row]`. False if a row is ragged or a wanted cell too long.

    `words[i]` is the eight bytes from position `i`. The text ends with a line feed.
    """
    delimiters = _ONES * np.uint64(delimiter)
    at = np.uint64(0)
    for row in range(cells.shape[1]):
        for column in range(len(outputs)):
            start = at
            while True:
                word = words[at]
                cuts, ends = word ^ delimiters, word ^ _LINE_FEEDS
                # The lowest high bit that survives marks the first byte that became zero.
                found = (((cuts - _ONES) & ~cuts) | ((ends - _ONES) & ~ends)) & _HIGHS
                if found:
                    break
                at += np.uint64(8)
            bits = _trailing_zeros(found) & np.uint64(56)
            at += (bits >> np.uint64(3)) + np.uint64(1)
            if (((ends >> bits) & np.uint64(255)) == 0) != (column == len(outputs) - 1):
                return False
            if outputs[column] >= 0:
                cell = word & ((np.uint64(1) << bits) - np.uint64(1))
                if at - start > 8:
                    if at - start > 9:
                        return False
                    cell = words[start]
                cells[np.uint32(outputs[column]), row] = cell
    return True


@kernel(nogil=True)
def _number(cells: Words, codes: Codes, slots: Codes, known: Words, count: int) -> tuple[int, int]:
    """Give the cells their places in `known`, until that is full. Returns rows done and `count`.

    `slots` is a hash table of those places, with -1 for a free slot.
    """
    mask = np.uint64(len(slots) - 1)
    shift = np.uint64(64) - _trailing_zeros(np.uint64(len(slots)))
    for row in range(len(cells)):
        cell = cells[row]
        slot = ((cell ^ (cell >> np.uint64(29))) * _SCATTER) >> shift
        while slots[slot] >= 0 and known[np.uint32(slots[slot])] != cell:
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] < 0:
            if count == len(known):
                return row, count
            slots[slot], known[count] = count, cell
            count += 1
        codes[row] = slots[slot]
    return len(cells), count


class _Numbering:
    def __init__(self, rows: int) -> None:
        self.codes = np.empty(rows, np.int32)
        self._known, self._count = np.empty(0, np.uint64), 0
        self._grow()

    def _grow(self) -> None:
        known = self._known
        self._known = np.empty(max(1024, 2 * len(known)), np.uint64)
        self._slots = np.full(4 * len(self._known), -1, np.int32)
        _number(known, np.empty(len(known), np.int32), self._slots, self._known, 0)

    def add(self, cells: Words, row: int) -> None:
        while True:
            codes = self.codes[row:]
            done, self._count = _number(cells, codes, self._slots, self._known, self._count)
            if done == len(cells):
                return
            cells, row = cells[done:], row + done
            self._grow()

    def column(self, rows: int) -> Column:
        texts = pa.array(self._known[: self._count].astype("<u8").view("S8"))
        return Column.of(pa.DictionaryArray.from_arrays(self.codes[:rows], texts, safe=False))


class Run:
    """Consecutive lines that have no quotes, gathered into one set of columns."""

    def __init__(self, delimiter: str, width: int, columns: Sequence[int], capacity: int) -> None:
        self.rows, self.capacity = 0, capacity
        self._delimiter = ord(delimiter)
        self._wanted = list(columns)
        self._numberings = {column: _Numbering(capacity) for column in columns}
        self._outputs = np.full(width, -1, np.int32)
        self._outputs[list(self._numberings)] = range(len(self._numberings))

    def add(self, data: bytes, line_count: int) -> bool:
        """Take in the lines, unless one is ragged or has a long cell in a wanted column."""
        words = np.ndarray(len(data), "<u8", data + bytes(8), strides=1)
        cells = np.empty((len(self._numberings), line_count), np.uint64)
        if not _cut(words, self._delimiter, self._outputs, cells):
            return False
        for numbering, column in zip(self._numberings.values(), cells, strict=True):
            numbering.add(column, self.rows)
        self.rows += line_count
        return True

    def columns(self) -> list[Column]:
        return [self._numberings[column].column(self.rows) for column in self._wanted]
