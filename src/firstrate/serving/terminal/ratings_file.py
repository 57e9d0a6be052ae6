"""People's ratings files, and the one that `ask` adds each answer to before the next question."""

import csv
import io
import math
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from firstrate.core.profiles import Profiles
from firstrate.datasets.own_ratings import read_own_ratings
from firstrate.datasets.reading import PLAIN_READING, Reading
from firstrate.errors import InputError
from firstrate.files import write_text
from firstrate.safe_csv import cell
from firstrate.serving.matching import ID_PREFIX, Matcher
from firstrate.serving.model import Model
from firstrate.serving.text import printable

HEADER = "item,rating,title"


class RatingsFile:
    """`scale` is that of the file's ratings, if it is not the catalogue's."""

    def __init__(
        self,
        path: Path,
        model: Model,
        note: Callable[[str], None],
        scale: tuple[float, float] | None = None,
    ) -> None:
        self.path, self._catalogue, self._note, self._scale = path, model.catalogue, note, scale
        self._reading, self.matcher = Reading(**model.reading), Matcher(model.catalogue)
        self.answers: dict[int, float] = {}
        """After `resume`: each item's rating in the order given, or NaN if it is not known."""

    def read(self) -> tuple[list[str] | None, Profiles]:
        """The users' ids, if the file has any, and their profiles.

        Only in the layout of `ask` does an empty rating mean "I don't know it".
        """
        with self.path.open("rb") as file:
            is_from_ask = HEADER.encode() in file.readline(100)
        own = read_own_ratings(self.path, PLAIN_READING if is_from_ask else self._reading)
        users, people = self.matcher.match(own, self._note, self._scale)
        if not is_from_ask or users is not None:
            return users, people
        answers = _answers(people)
        for item in own.rows["item"][own.rows["rating"] == ""]:
            if (row := self.matcher.readings(item)[0]) is not None:
                answers.setdefault(row, math.nan)
        return None, _person(answers)

    @property
    def person(self) -> Profiles:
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
        _, people = self.read()
        if len(people) > 1:
            raise InputError(f"{self.path} holds several users. Give --ratings one person's file.")
        self.answers = _answers(people)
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


def _person(answers: dict[int, float]) -> Profiles:
    items, ratings = np.array([*answers], np.int64), np.array([*answers.values()], np.float64)
    return Profiles.of_answers(np.zeros(len(items), np.int64), items, ratings, 1)


def _answers(person: Profiles) -> dict[int, float]:
    rated = dict(zip(person.rated.items.tolist(), person.ratings.tolist(), strict=True))
    return rated | dict.fromkeys(person.unknown.items.tolist(), math.nan)
