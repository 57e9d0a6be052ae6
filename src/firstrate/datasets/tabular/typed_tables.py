"""Parquet files and data frames, whose columns have types."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.datasets.tabular.archives import Stream
from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.datasets.tabular.raw_table import Layout, RawTable, Row, cell_text
from firstrate.errors import InputError

_BATCH_CELLS = 1 << 22

Parts = Callable[[list[str], int], Iterable[pa.RecordBatch]]
"""Gives the named columns, so many rows at a time."""


class TypedTable(RawTable):
    """The column names count as row 0."""

    may_lack_header = False

    def __init__(self, label: str, names: list[str], parts: Parts) -> None:
        self.label, self._names, self._parts = label, names, parts

    def rows(self) -> Iterator[Row]:
        yield 0, [re.sub(r"^__index_level_\d+__$", "", name) for name in self._names]
        for batch in self._batches(range(len(self._names)), None, 1000):
            cells = zip(*(column.cells().to_pylist() for column in batch.columns), strict=True)
            yield from zip(batch.lines, map(list, cells), strict=True)

    def batches(
        self, layout: Layout, columns: Sequence[int], time: int | None = None
    ) -> Iterator[Batch]:
        return self._batches(columns, time, _BATCH_CELLS // len(columns) + 1)

    def _batches(self, columns: Sequence[int], time: int | None, size: int) -> Iterator[Batch]:
        names, line = [self._names[index] for index in [*columns, time] if index is not None], 1
        with _reporting(self.label):
            for part in self._parts(list(dict.fromkeys(names)), size):
                arrays = [_flat(part[name]) for name in names]
                times = None if time is None else arrays.pop()
                lines = range(line, line := line + len(part))
                yield Batch(f"{self.label}, row", lines, list(map(Cells.of, arrays)), times)


@contextmanager
def _reporting(label: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        raise InputError(
            f"{label} cannot be read ({error}). Write it again, with columns of text, numbers, "
            "times or lists of these, each under a name of its own."
        ) from error


def _flat(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):  # It may hold values that no row has.
        values = values.dictionary_decode()
    kind = values.type
    if pa.types.is_string_view(kind) or pa.types.is_null(kind):
        return values.cast(pa.string())
    if pa.types.is_primitive(kind) or kind in (pa.string(), pa.large_string()):
        return values
    if pa.types.is_decimal(kind) and kind.scale:
        return pc.cast(values, pa.float64())
    return pa.array(map(cell_text, values.to_pylist()), pa.string())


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

    return TypedTable(label, [*(counted.keys() - names), *names], parts)


def frame_table(frame: Any, label: str) -> TypedTable:
    """`frame` is pandas', or offers Arrow's stream interface, as those of Arrow and polars do."""
    with _reporting(label):
        table = _from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)
    return TypedTable(
        label, table.column_names, lambda names, size: table.select(names).to_batches(size)
    )


def _from_pandas(frame: Any) -> pa.Table:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = list((frame.reset_index(named) if named else frame).items())
    arrays = []
    for _, column in columns:
        try:
            arrays.append(pa.array(column, from_pandas=True))
        except (pa.ArrowException, OverflowError):  # Numbers among text, as a workbook gives them.
            arrays.append(pa.array(column.map(cell_text, na_action="ignore"), from_pandas=True))
    return pa.table(arrays, [str(name) for name, _ in columns])
