"""Opening a user's table, whichever kind of file holds it."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from firstrate.datasets import archives
from firstrate.datasets.cells import Batch, Column
from firstrate.datasets.delimited import Delimited
from firstrate.datasets.tables import Layout, Row, Table
from firstrate.errors import InputError, suggest

_OLD_WORKBOOK_MAGIC = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_PARQUET_BATCH_CELLS = 1 << 22


def open_table(
    path: Path,
    suits: Callable[[Table], bool],
    *,
    sheet: str | None = None,
    sheet_key: str = "sheet",
    separator: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The content decides, not the name. `suits` picks among a workbook's sheets."""
    with archives.reporting_damage(path):
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return Parquet(path)
        if magic == _OLD_WORKBOOK_MAGIC or (magic == archives.ZIP_MAGIC and _is_workbook(path)):
            return _sheet(path, suits, sheet, sheet_key)
    opener = partial(archives.open_member, [path], _only_member(path))
    return Delimited(str(path), opener, separator, encoding)


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        archives.check_unpacked_size(path, sum(entry.file_size for entry in archive.infolist()))
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _only_member(path: Path) -> str:
    names = [name for name, _ in islice(archives.members([path]), 2)]
    if len(names) != 1:
        held = f"several files, such as {' and '.join(names)}" if names else "no file"
        raise InputError(f"{path} holds {held}. Give the path of one table, unpacked if need be.")
    return names[0]


class Sheet(Table):
    def __init__(self, label: str, cells: list[list[Any]]) -> None:
        self.label, self._cells = label, cells

    def rows(self) -> Iterator[Row]:
        for line, cells in enumerate(self._cells, 1):
            yield line, [_cell_text(cell) for cell in cells]


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    # An error's value is its text, such as #DIV/0!.
    return cell.isoformat() if isinstance(cell, date) else str(getattr(cell, "value", cell))


def _sheet(path: Path, suits: Callable[[Table], bool], name: str | None, key: str) -> Table:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if name is not None and name not in book.sheet_names:
                advice = suggest(name, book.sheet_names)
                raise InputError(f"{key}: {path} has no sheet '{name}'. {advice}")
            visible = SheetVisibleEnum.Visible
            names = (
                [name] if name else [s.name for s in book.sheets_metadata if s.visible == visible]
            )
            sheets = {
                one: Sheet(
                    f"{path}, sheet '{one}'",
                    book.get_sheet_by_name(one, load_merged_cells=False).to_python(
                        skip_empty_area=False
                    ),
                )
                for one in names
            }
    except CalamineError as error:
        raise InputError(f"{path} cannot be read ({error}). Save it as xlsx or CSV.") from error
    filled = [one for one in names if sheets[one].head] or names[:1]
    fitting = filled if len(filled) == 1 else [one for one in filled if suits(sheets[one])]
    if len(fitting) != 1:
        raise InputError(
            f"{path} has the sheets {', '.join(map(repr, fitting or filled))}. Say which to "
            f"read with `{key}`, or save that one as a file of its own."
        )
    return sheets[fitting[0]]


class Parquet(Table):
    """The column names count as row 0."""

    may_lack_header = False

    def __init__(self, path: Path) -> None:
        self.label = str(path)
        with self._reporting():
            self._file = pq.ParquetFile(path)
        self._names: list[str] = self._file.schema_arrow.names
        self.head = [(0, [re.sub(r"^__index_level_\d+__$", "", n).strip() for n in self._names])]

    def place(self, line: int) -> str:
        return super().place(line) if line else self.label

    def rows(self) -> Iterator[Row]:
        yield self.head[0]
        for batch in self._batches(range(len(self._names))):
            cells = zip(*(column.cells().to_pylist() for column in batch.columns), strict=True)
            yield from zip(batch.lines, map(list, cells), strict=True)

    def batches(self, layout: Layout, columns: Sequence[int]) -> Iterator[Batch]:
        return self._batches(columns)

    def _batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        names, line = [self._names[index] for index in columns], 1
        size = _PARQUET_BATCH_CELLS // len(names) + 1
        with self._reporting():
            for part in self._file.iter_batches(size, columns=list(dict.fromkeys(names))):
                texts = [_column(part[name]) for name in names]
                yield Batch(f"{self.label}, row", range(line, line + len(part)), texts)
                line += len(part)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError) as error:
            raise InputError(
                f"{self.label} cannot be read ({error}). Write it again, with columns of text, "
                "numbers, times or lists of these, each under a name of its own."
            ) from error


def _column(values: pa.Array) -> Column:
    if pa.types.is_dictionary(values.type):  # It may hold values that no row has.
        values = values.dictionary_decode()
    if hasattr(values.type, "value_type"):
        values = pc.binary_join(values.cast(pa.list_(pa.string())), "|")
    if not pa.types.is_floating(values.type):
        return Column.of(values)
    # A gap turns pandas' integer ids into floats, which Arrow would spell as 1e+12.
    encoded = values.dictionary_encode(null_encoding="encode")
    numbers = encoded.dictionary
    whole = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 1e18))
    integers = numbers.cast(pa.int64(), safe=False).cast(pa.string())
    texts = pc.if_else(whole, integers, numbers.cast(pa.string()))
    texts = pc.if_else(pc.is_nan(numbers), "", texts).fill_null("")
    return Column(texts, encoded.indices.to_numpy())
