"""JSON Lines: one object a line, whose keys, and those of its records, are the columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.json

from firstrate.arrays import offsets_of
from firstrate.datasets.tabular.cells import Batch, quoted
from firstrate.datasets.tabular.decoding import Block, TextFile
from firstrate.datasets.tabular.nesting import Steps, batch_of, dotted, reach
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row, cell_text
from firstrate.datasets.tabular.threads import map_ahead
from firstrate.errors import InputError

_LINES_FOR_KEYS = 1000
_KINDS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_MAX_DEPTH = 20


class _Field(NamedTuple):
    steps: Steps
    kind: pa.DataType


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
    settings = ("encoding",)

    def __init__(self, text: TextFile) -> None:
        self.text, self.label = text, text.label
        fields: dict[str, _Field] = {}
        for _, record in islice(self._records(text.peek()), _LINES_FOR_KEYS):
            for field in _fields_in(record, ()):
                name = dotted(field.steps)
                if name not in fields or fields[name].kind == pa.null():
                    fields[name] = field
        # A record that is null in some lines is no column beside its fields.
        records = {
            dotted(steps[:end])
            for steps, _ in fields.values()
            for end in range(len(steps))
            if steps[end]
        }
        self._fields = {
            name: field
            for name, field in fields.items()
            if name not in records or field.kind != pa.null()
        }
        self.nested = {name for name, field in self._fields.items() if any(field.steps[1:])}
        self.lists = {name for name, field in self._fields.items() if None in field.steps}

    def _records(self, blocks: Iterator[Block]) -> Iterator[tuple[int, dict[str, Any]]]:
        lines = (line for block in blocks for line in block.lines())
        return ((number, record_in(line, self.place(number))) for number, line in lines)

    def rows(self) -> Iterator[Row]:
        yield 0, list(self._fields)
        for number, record in self._records(self.text.peek()):
            yield number, [cell_text(_texts(record, steps)) for steps, _ in self._fields.values()]

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        every = list(self._fields.values())
        fields = [every[index] for index in [*columns, time] if index is not None]

        def batch(block: Block) -> Batch:
            lines = np.arange(block.first_line, block.first_line + block.line_count)
            if not (arrays := _regular(block, fields)):
                records = dict(self._records(iter([block])))
                lines = np.array(list(records), np.int64)
                arrays = [
                    _array([_texts(record, steps) for record in records.values()])
                    for steps, _ in fields
                ]
            return batch_of(f"{self.label}, line", lines, arrays, layout, columns, time)

        return map_ahead(batch, self.text.blocks())


def _fields_in(value: Any, steps: Steps) -> Iterator[_Field]:
    if len(steps) > _MAX_DEPTH:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields_in(inner, (*steps, key))
    elif isinstance(value, list):
        for inner in value or [None]:
            yield from _fields_in(inner, (*steps, None))
    else:
        yield _Field(steps, _KINDS.get(type(value), pa.null()))


def _regular(block: Block, fields: list[_Field]) -> list[pa.Array] | None:
    """The block's values, if each is of the kind that its field had at the top.

    Arrow refuses a key whose kind changes, as that of ids such as "007" and 8 does.
    """
    try:
        record = _kind_of(fields)
        table = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            pyarrow.json.ParseOptions(pa.schema(record), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowInvalid:
        return None
    if table.num_rows != block.line_count:
        return None
    records = table.to_struct_array().combine_chunks()
    return [reach(records, steps, pa.field("", record)) for steps, _ in fields]


def _kind_of(fields: list[_Field]) -> pa.DataType:
    """The type of a value that holds these fields and no others."""
    by_step: dict[str | None, list[_Field]] = {}
    for steps, kind in fields:
        if steps:
            by_step.setdefault(steps[0], []).append(_Field(steps[1:], kind))
    if not by_step:
        return fields[0].kind
    if None not in by_step:
        return pa.struct({key: _kind_of(inner) for key, inner in by_step.items()})
    if len(by_step) > 1:
        raise pa.ArrowInvalid("a list in some lines, and a record in others")
    return pa.list_(_kind_of(by_step[None]))


def _texts(value: Any, steps: Steps) -> Any:
    """The text at the end of the steps' keys, in any lists that this value has on the way."""
    for at, step in enumerate(steps):
        if isinstance(value, list):
            return [_texts(inner, steps[at:]) for inner in value]
        if step is not None:
            value = value.get(step) if isinstance(value, dict) else None
    return [_texts(inner, ()) for inner in value] if isinstance(value, list) else cell_text(value)


def _array(values: list[Any]) -> pa.Array:
    """Among lists, a text counts as a list of one."""
    if not any(isinstance(value, list) for value in values):
        return pa.array(values, pa.string())
    lists = [value if isinstance(value, list) else [value] if value else [] for value in values]
    offsets = offsets_of(np.array([len(one) for one in lists]))
    return pa.LargeListArray.from_arrays(offsets, _array(list(chain.from_iterable(lists))))
