"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.datasets.tabular.decoding import Block, TextFile
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row, cell_text
from firstrate.errors import InputError

_LINES_FOR_KEYS = 1000
_KINDS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def record_in(line: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"{place}: {quoted(line)} is not one JSON object. Write one object a line (JSON "
            "Lines). If the file is cut short, fetch it again."
        )
    return record


class JsonLines(RawTable):
    """The keys count as line 0."""

    unit = "line"
    text: TextFile
    may_lack_header = False

    def __init__(self, text: TextFile) -> None:
        self.text, self.label = text, text.label
        self._kinds: dict[str, pa.DataType | None] = {}
        for _, record in islice(self._records(text.peek()), _LINES_FOR_KEYS):
            for key, value in record.items():
                self._kinds[key] = self._kinds.get(key) or _KINDS.get(type(value))

    def _records(self, blocks: Iterator[Block]) -> Iterator[tuple[int, dict[str, Any]]]:
        lines = (line for block in blocks for line in block.lines())
        return ((number, record_in(line, self.place(number))) for number, line in lines)

    def rows(self) -> Iterator[Row]:
        yield 0, list(self._kinds)
        for number, record in self._records(self.text.peek()):
            yield number, [cell_text(record.get(key)) for key in self._kinds]

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        keys = [list(self._kinds)[index] for index in [*columns, time] if index is not None]
        for block in self.text.blocks():
            lines = np.arange(block.first_line, block.first_line + block.line_count)
            if not (arrays := self._regular(block, keys)):
                records = dict(self._records(iter([block])))
                lines = np.array(list(records), np.int64)
                texts = ([cell_text(one.get(key)) for one in records.values()] for key in keys)
                arrays = [pa.array(one, pa.string()) for one in texts]
            times = None if time is None else arrays.pop()
            yield Batch(f"{self.label}, line", lines, list(map(Cells.of, arrays)), times)

    def _regular(self, block: Block, keys: list[str]) -> list[pa.Array] | None:
        """The block's values, if each is of the plain kind that its key had at the top."""
        schema = pa.schema({key: self._kinds[key] or pa.null() for key in keys})
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(block.data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
                pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)
        except pa.ArrowInvalid:
            return None
        whole = table.num_rows == block.line_count
        return [table[key].combine_chunks() for key in keys] if whole else None
