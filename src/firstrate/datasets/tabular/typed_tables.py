"""Parquet files and data frames, whose columns have types."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.datasets.tabular.archives import Stream
from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.datasets.tabular.nesting import Steps, as_cells, batch_of, dotted, fields_in, reach
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row, cell_text
from firstrate.datasets.tabular.threads import map_ahead
from firstrate.errors import InputError

_BATCH_CELLS = 1 << 22
_ROWS_AT_ONCE = 1000

Parts = Callable[[list[str], int], Iterable[pa.RecordBatch]]
"""Gives the named columns, so many rows at a time."""


class TypedTable(RawTable):
    """The column names count as row 0."""

    may_lack_header = False

    def __init__(self, label: str, schema: pa.Schema, parts: Parts) -> None:
        self.label, self._parts = label, parts
        nested = [field.name for field in schema if pa.types.is_nested(field.type)]
        self._fields: list[Steps] = []
        with _reporting(label):
            top = next(iter(parts(nested, _ROWS_AT_ONCE)), None) if nested else None
            for field in schema:
                values = (
                    top[field.name] if top and field.name in nested else pa.nulls(0, field.type)
                )
                self._fields += fields_in(values, (field.name,))
        self.nested = {dotted(steps) for steps in self._fields if any(steps[1:])}
        self.lists = {dotted(steps) for steps in self._fields if None in steps}

    def rows(self) -> Iterator[Row]:
        yield 0, [re.sub(r"^__index_level_\d+__$", "", dotted(steps)) for steps in self._fields]
        with _reporting(self.label):
            for lines, part in self._numbered_parts(self._fields, _ROWS_AT_ONCE):
                columns = (Cells.of(as_cells(values)) for values in _reached(part, self._fields))
                cells = zip(*(column.cells().to_pylist() for column in columns), strict=True)
                yield from zip(lines, map(list, cells), strict=True)

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        fields = [self._fields[index] for index in [*columns, time] if index is not None]

        def batch(numbered: tuple[range, pa.RecordBatch]) -> Batch:
            lines, part = numbered
            arrays = _reached(part, fields)
            return batch_of(f"{self.label}, row", lines, arrays, layout, columns, time)

        size = _BATCH_CELLS // len(columns) + 1
        with _reporting(self.label):
            yield from map_ahead(batch, self._numbered_parts(fields, size))

    def _numbered_parts(
        self, fields: list[Steps], size: int
    ) -> Iterator[tuple[range, pa.RecordBatch]]:
        line = 1
        for part in self._parts(list(dict.fromkeys(str(steps[0]) for steps in fields)), size):
            yield range(line, line + len(part)), part
            line += len(part)


def _reached(part: pa.RecordBatch, fields: list[Steps]) -> list[pa.Array]:
    return [reach(part[steps[0]], steps[1:], part.field(steps[0])) for steps in fields]


@contextmanager
def _reporting(label: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        raise InputError(
            f"{label} cannot be read ({error}). Write it again, with columns of text, numbers, "
            "times or lists of these, each under a name of its own."
        ) from error


def parquet_table(stream: Stream, label: str) -> TypedTable:
    with _reporting(label):
        file = pq.ParquetFile(stream)
    schema = file.schema_arrow
    names: list[str] = schema.names
    # pandas stores an index of consecutive numbers as a note, not as a column.
    noted = (schema.pandas_metadata or {}).get("index_columns", [])
    counted = {index["name"]: index for index in noted if isinstance(index, dict) and index["name"]}

    def parts(wanted: list[str], size: int) -> Iterator[pa.RecordBatch]:
        done = 0
        for part in file.iter_batches(
            size, columns=[name for name in wanted if name in names] or None
        ):
            for name in counted.keys() - names:
                start, step = counted[name]["start"], counted[name]["step"]
                numbers = pa.arange(start + done * step, start + (done + len(part)) * step, step)
                part = part.append_column(name, numbers)  # noqa: PLW2901
            done += len(part)
            yield part

    indexes = [pa.field(name, pa.int64()) for name in counted.keys() - names]
    return TypedTable(label, pa.schema([*indexes, *schema]), parts)


def arrow_table(frame: Any, label: str) -> pa.Table:
    """`frame` is pandas', or offers Arrow's stream interface, as Polars' and DuckDB's do."""
    with _reporting(label):
        return _from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)


def frame_table(frame: Any, label: str) -> TypedTable:
    table = arrow_table(frame, label)
    return TypedTable(label, table.schema, lambda names, size: table.select(names).to_batches(size))


def _from_pandas(frame: Any) -> pa.Table:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = list((frame.reset_index(named) if named else frame).items())
    return pa.table([_array(column) for _, column in columns], [str(name) for name, _ in columns])


def _array(column: Any) -> pa.Array:
    """Arrow refuses numbers among text, as a workbook gives them, and then lists among text."""
    with suppress(pa.ArrowException, OverflowError):
        return pa.array(column, from_pandas=True)
    with suppress(pa.ArrowException):
        return pa.array(column.map(_with_texts, na_action="ignore"), from_pandas=True)
    return pa.array(column.map(cell_text, na_action="ignore"), from_pandas=True)


def _with_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _with_texts(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_texts, value))
    return None if value is None else cell_text(value)
