"""The ratings file of an interview. Each answer is on disk before the next question."""

import csv
import io
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from firstrate.collaborative.profile import Profile
from firstrate.datasets.own_ratings import read_own_ratings
from firstrate.errors import InputError
from firstrate.files import write_text
from firstrate.safe_csv import cell
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.matching import ID_PREFIX, Matcher
from firstrate.serving.text import printable

HEADER = ["item", "rating", "title"]


class Answers:
    """Rows of `item, rating, title`. An empty rating means "haven't seen it"."""

    def __init__(self, path: Path, catalogue: Catalogue, note: Callable[[str], None]) -> None:
        self.path, self._catalogue = path, catalogue
        self._matcher = Matcher(
            catalogue.items, catalogue.titles, catalogue.prior.counts, catalogue.scale
        )
        self.ratings: dict[int, float] = {}
        self.unseen: set[int] = set()
        text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
        header, _, body = text.partition("\n")
        if not text.strip():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(",".join(HEADER) + "\n", "utf-8")
        # Rows in UTF-8 must not be added to a file that Excel has saved in another encoding.
        elif header == ",".join(HEADER) and "\ufffd" not in text:
            self._resume(body, note)
        else:
            self._read_ratings(note)
            self._convert(note)

    @property
    def profile(self) -> Profile:
        rows = sorted(self.ratings)
        return Profile(np.array(rows, np.int64), np.array([self.ratings[row] for row in rows]))

    def add(self, row: int, rating: float | None) -> None:
        self._append(self._line(row, rating))
        if rating is None:
            self.unseen.add(row)
        else:
            self.ratings[row] = rating

    def _resume(self, body: str, note: Callable[[str], None]) -> None:
        rows = [cells for cells in csv.reader(body.splitlines()) if cells]
        blank = [cells[0] for cells in rows if len(cells) > 1 and not cells[1].strip()]
        found = (self._matcher.readings(item)[0] for item in blank)
        self.unseen = {row for row in found if row is not None}
        if len(blank) < len(rows):
            self._read_ratings(note)
        # Also finds out, before any question, whether the file can be written.
        self._append("\n" if body and not body.endswith("\n") else "")

    def _read_ratings(self, note: Callable[[str], None]) -> None:
        profile = self._matcher.match(read_own_ratings(self.path), note)
        self.ratings = dict(zip(profile.items.tolist(), profile.ratings.tolist(), strict=True))

    def _convert(self, note: Callable[[str], None]) -> None:
        """Rewrite a file of another layout so that rows can be added, and keep the original."""
        if self.path.suffix.lower() not in ("", ".csv", ".txt"):
            raise InputError(f"Answers can be added only to CSV. Save {self.path} as a .csv file.")
        names = (f"{self.path.stem}.original{n or ''}{self.path.suffix}" for n in count())
        copy = next(file for file in map(self.path.with_name, names) if not file.exists())
        shutil.copy2(self.path, copy)
        lines = (self._line(row, rating) for row, rating in self.ratings.items())
        write_text(self.path, ",".join(HEADER) + "\n" + "".join(lines))
        shutil.copymode(copy, self.path)
        note(f"{self.path} is now laid out as item, rating, title. The original is {copy}.")

    def _line(self, row: int, rating: float | None) -> str:
        item = self._catalogue.items[row]
        if cell(item) != item or item.startswith("#") or self._matcher.readings(item)[1].rows:
            item = ID_PREFIX + item
        title, line = cell(printable(self._catalogue.titles[row])), io.StringIO()
        csv.writer(line, lineterminator="\n").writerow([item, cell(rating), title])
        return line.getvalue()

    def _append(self, text: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)
