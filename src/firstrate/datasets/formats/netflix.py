"""The Netflix Prize data, in its original layout and in Kaggle's."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firstrate.config.datasets import Dataset
from firstrate.datasets.formats import films
from firstrate.datasets.releases import CONTENTS
from firstrate.datasets.source import Listing, Source
from firstrate.datasets.tabular.archives import Stream, members
from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.datasets.tabular.decoding import Block, TextFile
from firstrate.errors import InputError
from firstrate.scale import Scale

_CONTENTS = CONTENTS["netflix"]
_NAMES = ["user", "rating", "date"]
# Titles hold commas, and have quotes only if a spreadsheet has saved the file again.
_TITLE = re.compile(r'[ "]*([0-9]+)[ "]*[,;\t][ "]*([0-9]{4}|NULL|)[ "]*[,;\t] *(.*)')
_QUOTED = re.compile(r'"([^"]|"")*"')


def read(dataset: Dataset, files: list[Path]) -> Source:
    listed: dict[str, tuple[str, str]] = {}

    def ratings() -> Iterator[Batch]:
        seen = set()
        for name, stream in members(files, _CONTENTS.pattern):
            if name in seen:
                raise InputError(f"{files[0]} holds {name} twice. Unpack it and give one folder.")
            seen.add(name)
            if re.fullmatch(_CONTENTS.descriptions, name):
                listed.update(_titles(stream, name))
            else:
                yield from rating_batches(stream, name)
        if all(re.fullmatch(_CONTENTS.descriptions, name) for name in seen):
            raise InputError(f"{files[0]} holds no {_CONTENTS.expected}. Correct `source`.")

    def listing() -> Listing:
        titles = {item: films.dated(title, year) for item, (year, title) in listed.items()}
        years = films.facts("year", list(listed), [year for year, _ in listed.values()])
        return Listing("movies", titles, [years], "The Netflix titles")

    return Source(
        label=str(files[0]),
        scale=Scale(1.0, 5.0, 1.0),
        ratings=ratings(),
        listing=listing,
        credit="The Netflix Prize data, by Netflix. J. Bennett and S. Lanning, The Netflix Prize, "
        "KDD Cup and Workshop, 2007.",
        terms="For research, with acknowledgement. It may not be redistributed. The README in "
        "the archive has the full terms.",
    )


def _titles(stream: Stream, label: str) -> Iterator[tuple[str, tuple[str, str]]]:
    for number, line in TextFile(stream, label, is_western=True).lines():
        # A spreadsheet pads the other rows to match those whose title holds a comma.
        if not (line := line.rstrip(",; \t")):
            continue
        found = _TITLE.fullmatch(line)
        if not found:
            raise InputError(
                f"{label}, line {number}: {quoted(line)} is not `film,year,title`. Correct the "
                "line, or fetch the file again."
            )
        title = found[3][1:-1].replace('""', '"') if _QUOTED.fullmatch(found[3]) else found[3]
        yield found[1], (found[2].replace("NULL", ""), " ".join(title.split()))


def rating_batches(stream: Stream, label: str) -> Iterator[Batch]:
    """Each `FILM:` line heads that film's `user,rating,date` lines."""
    film = ""
    for block in TextFile(stream, label).blocks():
        users, ratings, dates = _parse(block, label)
        users = pc.utf8_trim_whitespace(users)
        heads = pc.ends_with(users, ":").to_numpy(zero_copy_only=False)
        is_rating = ratings.is_valid().to_numpy(zero_copy_only=False)
        nameless = np.flatnonzero(pc.binary_length(users).to_numpy() == 0)
        blank = [row for row in nameless if not (ratings[row].as_py() or "").strip()]
        is_rating[blank] = False
        if len(bad := np.setdiff1d(np.flatnonzero(heads == is_rating), blank)):
            raise _bad_line(block, label, int(bad[0]))
        ids = [film, *(head[:-1].strip() for head in users.filter(heads).to_pylist())]
        rows = np.flatnonzero(is_rating)
        places = np.cumsum(heads, dtype=np.int32)[rows]
        film = ids[-1]
        if len(rows):
            if not ids[places[0]]:
                raise _bad_line(block, label, int(rows[0]))
            has_ratings = np.bincount(places, minlength=len(ids)) > 0
            codes = (np.cumsum(has_ratings, dtype=np.int32) - 1).take(places)
            columns = [
                # Within a film no user repeats, so looking for repeats would only cost time.
                Cells(users.take(rows), np.arange(len(rows), dtype="i4")),
                Cells(pa.array(ids, pa.string()).filter(has_ratings), codes),
                Cells.of(ratings.take(rows)),
            ]
            yield Batch(f"{label}, line", rows + block.first_line, columns, dates.take(rows))


def _parse(block: Block, label: str) -> list[pa.Array]:
    """One row a line. A line without a comma has a null rating, unless it is empty."""
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.data),
            pyarrow.csv.ReadOptions(
                column_names=_NAMES, use_threads=False, block_size=len(block.data) + 1
            ),
            pyarrow.csv.ParseOptions(
                quote_char=False, ignore_empty_lines=False, pad_short_rows=True
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(_NAMES, pa.string()),
            ),
        )
    except pa.ArrowInvalid:
        rows = (row for row, line in enumerate(block.data.split(b"\n")) if line.count(b",") > 2)
        raise _bad_line(block, label, next(rows, 0)) from None
    return [column.combine_chunks() for column in table.columns]


def _bad_line(block: Block, label: str, row: int) -> InputError:
    line = block.data.split(b"\n")[row].decode()
    return InputError(
        f"{label}, line {block.first_line + row}: {quoted(line)} is neither `FILM:` nor "
        "`user,rating,date` below one. Correct the line, or fetch the file again."
    )
