"""From a person's typed ratings to rows of the catalogue."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from firstrate.collaborative.profile import Profile
from firstrate.datasets.formats.films import year_in
from firstrate.datasets.own_ratings import OwnRating
from firstrate.datasets.tabular.cells import number, quoted
from firstrate.errors import InputError
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.text import printable
from firstrate.serving.titles import Match, TitleIndex, words

ID_PREFIX = "id:"
SUGGESTIONS = 5
MAX_PROBLEMS = 10
FAMILIAR = 1000


class Matcher:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._ids = {item: row for row, item in enumerate(catalogue.items)}
        order = catalogue.most_rated().tolist()
        self._titles, self._obscure = TitleIndex(catalogue.titles, order), set(order[FAMILIAR:])

    def readings(self, text: str) -> tuple[int | None, Match]:
        """The item that has this id, and the other items that have this title."""
        row = self._ids.get(text)
        if row is None and text.lower().startswith(ID_PREFIX):
            return self._ids.get(text[len(ID_PREFIX) :].strip()), Match([])
        # CSV output guards an id such as -x1 with an apostrophe, and pandas turns 7 into 7.0.
        if row is None and (plain := text.removeprefix("'").removesuffix(".0")) in self._ids:
            return self.readings(plain)
        match = self._titles.find(text)
        if row is not None and (match.partial or row in match.rows):
            return row, Match([])
        return row, match

    def profile(
        self, path: Path, typed: Sequence[OwnRating], note: Callable[[str], None]
    ) -> Profile:
        """The rated rows in order. One error lists the lines that cannot be read."""
        readings = [self.readings(entry.item) for entry in typed]
        ids = sum(row is not None and not match.rows for row, match in readings)
        titles = sum(row is None and bool(match.rows) for row, match in readings)
        ratings: dict[int, list[float]] = defaultdict(list)
        problems: list[str] = []
        for entry, (row, match) in zip(typed, readings, strict=True):
            place = f"{path}, line {entry.line}"
            rows = ([] if row is None else [row]) + match.rows
            if row is not None and match.rows and bool(ids) != bool(titles):
                # Such as 300: it is what all the other lines are.
                rows = [row] if ids else match.rows
            if problem := self._problem(entry, rows, row):
                problems.append(f"{place}: {problem}")
                if len(problems) == MAX_PROBLEMS:
                    problems.append("The lines after that one were not checked.")
                    break
                continue
            [chosen] = rows
            ratings[chosen].append(entry.rating)
            # A lone number among titles may be a title that the catalogue lacks, such as 1917.
            lone_number = row is not None and number(entry.item) is not None and titles >= ids
            # So may the title of an obscure film, such as Parasite (1982), without its year.
            undated = year_in(self._title(chosen)) not in entry.item
            namesake = row is None and chosen in self._obscure and undated
            if match.partial or lone_number or namesake or (row is not None and match.rows):
                kind = "the id of " if chosen == row else ""
                note(f"{place}: read {quoted(entry.item)} as {kind}{self._title(chosen)}.")
        if problems:
            raise InputError("\n".join(problems))
        for row, values in ratings.items():
            if len(set(values)) > 1:
                note(f"{path}: {self._title(row)} has several ratings, so it gets their mean.")
        rows = sorted(ratings)
        return Profile(np.array(rows, np.int64), np.array([fmean(ratings[row]) for row in rows]))

    def _problem(self, entry: OwnRating, rows: list[int], id_row: int | None) -> str:
        scale, text = self._catalogue.scale, quoted(entry.item)
        if not scale.min <= entry.rating <= scale.max:
            return (
                f"the rating {entry.rating:g} of {text} is off the scale. "
                f"Rate from {scale.min:g} to {scale.max:g}."
            )
        if len(rows) == 1:
            return ""
        if rows:
            kind = "is both an id and a title" if id_row in rows else f"fits {len(rows)} items"
            return f"{text} {kind}. Write the full title, or the id as shown:{self._menu(rows)}"
        # Spreadsheets drop an id's leading zeros, and group its thousands.
        bare = "".join(words(entry.item)).lstrip("0")
        near = [row for item, row in self._ids.items() if item.lstrip("0") == bare]
        near += self._titles.near(entry.item, SUGGESTIONS)
        advice = f"Near matches:{self._menu(near)}" if near else "Correct or remove the line."
        return f"{text} is not in the catalogue. {advice}"

    def _menu(self, rows: list[int]) -> str:
        items = self._catalogue.items
        return "".join(
            f"\n    {self._title(row)}   {ID_PREFIX}{printable(items[row])}"
            for row in rows[: 2 * SUGGESTIONS]
        )

    def _title(self, row: int) -> str:
        return printable(self._catalogue.titles[row])
