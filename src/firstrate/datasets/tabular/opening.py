"""Opening a user's tables, whichever kind of file holds them."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from firstrate.config.datasets import Dataset
from firstrate.datasets.releases import PART_NAME, folder_values
from firstrate.datasets.tabular import archives
from firstrate.datasets.tabular.decoding import TextFile
from firstrate.datasets.tabular.delimited import Delimited
from firstrate.datasets.tabular.json_lines import JsonLines
from firstrate.datasets.tabular.partitions import Partition
from firstrate.datasets.tabular.raw_table import RawTable, Row, cell_text
from firstrate.datasets.tabular.roles import PERSONAL, find_header
from firstrate.datasets.tabular.typed_tables import frame_table, parquet_table
from firstrate.errors import InputError, suggest

_OLD_WORKBOOK_MAGIC = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OTHER_FILES = {
    rb"SQLite format 3\0": "a SQLite database",
    rb"(?s).{8}DUCK..\0\0": "a DuckDB database",
    rb"ARROW1\0": "an Arrow (Feather) file",
    rb"Obj\x01": "an Avro file",
}


class Sheet(RawTable):
    settings = ("sheet",)

    def __init__(self, label: str, cells: list[list[Any]]) -> None:
        self.label, self._cells = label, cells

    def rows(self) -> Iterator[Row]:
        for line, cells in enumerate(self._cells, 1):
            yield line, [cell_text(cell) for cell in cells]


@dataclass(frozen=True)
class Opener:
    """A file's content decides how it is read, not its name."""

    suits: Callable[[RawTable], bool]
    """Picks among a workbook's sheets."""
    key: str = "ratings"
    dataset: Dataset = Dataset(format="demo")  # noqa: RUF009
    """Its sheets, separator and encodings count. By default there are none."""
    used: set[str] = field(default_factory=set)
    """Which of `sheet`, `separator` and `encoding` have applied to a table so far."""

    def tables(self, given: list[Path] | Any) -> Iterator[RawTable]:
        """The tables in files, or a data frame. Each is valid until the next is asked for."""
        if not isinstance(given, list):
            # One frame has one label, which tells that it holds both ratings and items.
            keys = (key for key in ("ratings", "events") if getattr(self.dataset, key) is given)
            yield frame_table(given, f"The data frame of {next(keys, self.key)}")
            return
        named = getattr(self.dataset, self.key, None)
        # As in pandas, the folders above a file that is named alone say nothing.
        is_found = isinstance(named, Path | list) and named not in (given[:1], *given[:1])
        for path in given:
            values = folder_values(path) if is_found else {}
            with archives.reporting_damage(path), path.open("rb") as file:
                is_whole = file.peek(4).startswith(b"PAR1") or _is_workbook(path)
                if is_whole:
                    yield self._part(file, str(path), values)
            for inner, stream in () if is_whole else archives.entries([path], PART_NAME, True):
                label = str(path) if inner.name == path.name else f"{inner.name} in {path}"
                yield self._part(stream, label, values | folder_values(inner))

    def _part(self, stream: Any, label: str, folders: dict[str, str]) -> RawTable:
        table = self._table(stream, label)
        self.used.update(table.settings)
        if not (folders and table.head):
            return table
        chosen = self.dataset.columns.model_dump(exclude_none=True)
        header = find_header(table, PERSONAL, chosen) if table.may_lack_header else table.head[0]
        return Partition(table, header, folders) if header else table

    def _table(self, stream: Any, label: str) -> RawTable:
        for start, kind in _OTHER_FILES.items():
            if re.match(start, stream.peek(16)):
                raise InputError(
                    f"{label} is {kind}. Export the table as Parquet or CSV, or in Python read it "
                    "into a data frame and give that to `firstrate.load`."
                )
        magic = stream.peek(4)[:4]
        if magic in (b"PAR1", _OLD_WORKBOOK_MAGIC, archives.ZIP_MAGIC):
            stream = stream if stream.seekable() else io.BytesIO(stream.read())
            return (parquet_table if magic == b"PAR1" else self._sheet)(stream, label)
        text = TextFile(stream, label, self.dataset.encoding_of(self.key))
        lines = (line for block in text.peek() for _, line in block.lines())
        top = next((line for line in lines if not line.startswith(("# ", "//", "```"))), "")
        if re.match(r'\s*(\[\s*$|\[?\s*\{\s*($|"[^"]*"\s*:))', top):
            return JsonLines(text)
        return Delimited(text, self.dataset.separator)

    def _sheet(self, stream: archives.Stream, label: str) -> RawTable:
        key = "items_sheet" if self.key == "items" else "sheet"
        name = None if self.key == "users" else getattr(self.dataset, key)
        try:
            with CalamineWorkbook.from_filelike(stream) as book:
                if name is not None and name not in book.sheet_names:
                    advice = suggest(name, book.sheet_names)
                    raise InputError(f"{key}: {label} has no sheet '{name}'. {advice}")
                shown = [
                    s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible
                ]
                sheets = {}
                for one in [name] if name else shown:
                    sheet = book.get_sheet_by_name(one, load_merged_cells=False)
                    cells = sheet.to_python(skip_empty_area=False)
                    sheets[one] = Sheet(f"{label}, sheet '{one}'", cells)
        except CalamineError as error:
            raise InputError(
                f"{label} cannot be read ({error}). Save it as xlsx or CSV."
            ) from error
        filled = [one for one in sheets if sheets[one].head] or list(sheets)[:1]
        fitting = filled if len(filled) == 1 else [one for one in filled if self.suits(sheets[one])]
        if len(fitting) != 1:
            raise InputError(
                f"{label} has the sheets {', '.join(map(repr, fitting or filled))}. Say which to "
                f"read with `{key}`, or save that one as a file of its own."
            )
        return sheets[fitting[0]]


def _is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) != archives.ZIP_MAGIC:
            return False
    with zipfile.ZipFile(path) as archive:
        archives.check_unpacked_size(path, sum(entry.file_size for entry in archive.infolist()))
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
