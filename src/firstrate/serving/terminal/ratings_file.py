"""People's ratings files, and the one that `ask` adds each answer to before the next question."""

import csv
import io
import math
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from firstrate.datasets.own_ratings import read_own_ratings
from firstrate.errors import InputError
from firstrate.files import write_text
from firstrate.safe_csv import cell
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.matching import ID_PREFIX, Matcher, People
from firstrate.serving.text import printable

HEADER = "item,rating,title"


class RatingsFile:
    """`scale` is that of the file's ratings, if it is not the catalogue's."""

    def __init__(
        self,
        path: Path,
        catalogue: Catalogue,
        note: Callable[[str], None],
        scale: tuple[float, float] | None = None,
    ) -> None:
        self.path, self._catalogue, self._note, self._scale = path, catalogue, note, scale
        self.matcher = Matcher(
            catalogue.items,
            catalogue.titles,
            catalogue.counts,
            catalogue.scale,
            catalogue.is_events,
        )
        self.answers: dict[int, float] = {}
        """After `resume`: each item's rating in the order given, or NaN if it is not known."""

    def read(self) -> People:
        """Only in the layout of `ask` does an empty rating mean "I don't know it"."""
        own = read_own_ratings(self.path)
        people = self.matcher.match(own, self._note, self._scale)
        with self.path.open("rb") as file:
            if HEADER.encode() not in file.readline(100) or people.users is not None:
                return people
        answers = dict(zip(people.items.tolist(), people.ratings.tolist(), strict=True))
        for item in own.rows["item"][own.rows["rating"] == ""]:
            if (row := self.matcher.readings(item)[0]) is not None:
                answers.setdefault(row, math.nan)
        return _person(answers)

    @property
    def person(self) -> People:
        return _person(self.answers)

    def resume(self) -> None:
        """Take up the answers so far, and find out whether more can be written."""
        text = self.path.read_text("utf-8-sig", "replace") if self.path.exists() else ""
        if not text.strip():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text(HEADER + "\n", "utf-8")
            return
        # Rows in UTF-8 must not be added to a file that Excel has saved in another encoding.
        is_ours = text.partition("\n")[0] == HEADER and "\ufffd" not in text
        self._scale = None if is_ours else self._scale
        people = self.read()
        if len(people.starts) > 2:
            raise InputError(f"{self.path} holds several users. Give --ratings one person's file.")
        self.answers = dict(zip(people.items.tolist(), people.ratings.tolist(), strict=True))
        if is_ours:
            self._append("" if text.endswith("\n") else "\n")
        else:
            self._convert()

    def add(self, row: int, rating: float) -> None:
        self._append(self._line(row, rating))
        self.answers[row] = rating

    def _convert(self) -> None:
        """Rewrite a file of another layout so that rows can be added, and keep the original."""
        if self.path.suffix.lower() not in ("", ".csv", ".txt"):
            raise InputError(f"Answers can be added only to CSV. Save {self.path} as a .csv file.")
        names = (f"{self.path.stem}.original{n or ''}{self.path.suffix}" for n in count())
        copy = next(file for file in map(self.path.with_name, names) if not file.exists())
        shutil.copy2(self.path, copy)
        lines = (self._line(row, rating) for row, rating in self.answers.items())
        write_text(self.path, HEADER + "\n" + "".join(lines))
        shutil.copymode(copy, self.path)
        self._note(f"{self.path} is now laid out as item, rating, title. The original is {copy}.")

    def _line(self, row: int, rating: float) -> str:
        item = self._catalogue.items[row]
        if cell(item) != item or item.startswith("#") or self.matcher.readings(item)[1].rows:
            item = ID_PREFIX + item
        title, line = cell(printable(self._catalogue.titles[row])), io.StringIO()
        csv.writer(line, lineterminator="\n").writerow([item, cell(rating), title])
        return line.getvalue()

    def _append(self, text: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)


def _person(answers: dict[int, float]) -> People:
    items, ratings = np.array([*answers], np.int64), np.array([*answers.values()], np.float64)
    return People(None, np.array([0, len(items)]), items, ratings)
