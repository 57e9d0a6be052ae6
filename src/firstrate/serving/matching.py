"""From people's own ratings, by id or by title, to rows of the data's items."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.core.log import Log
from firstrate.core.profiles import Profiles
from firstrate.datasets.cleaning.sorting import AVERAGED, count_repeated_ratings
from firstrate.datasets.formats.films import year_in
from firstrate.datasets.own_ratings import OwnRatings
from firstrate.datasets.tabular.cells import number, quoted
from firstrate.errors import InputError
from firstrate.serving.arrival import context_in_rows
from firstrate.serving.rescaling import advice, on_scale, written_rating
from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.text import printable
from firstrate.serving.titles import Match, TitleIndex, alike, words

ID_PREFIX = "id:"
SUGGESTIONS = 5
MAX_NOTES = 10
FAMILIAR = 1000

Note = Callable[[str], None]


class Matcher:
    """Finds items by id or by title. Better known items are suggested first."""

    def __init__(self, catalogue: ServedCatalogue) -> None:
        self._items, self._titles = catalogue.items, catalogue.titles
        self._scale, self._is_events = catalogue.scale, catalogue.is_events
        self._ids, self._order = catalogue.rows, catalogue.most_rated

    @cached_property
    def _index(self) -> TitleIndex:
        return TitleIndex(list(self._titles), self._order.tolist())

    def find(self, text: str) -> list[int]:
        """The items that an id or a title may mean, the one with that id first."""
        row, match = self.readings(text)
        return ([] if row is None else [row]) + match.rows

    def rating(self, text: str) -> float:
        """One typed rating, or NaN for none. A `ValueError` says what is wrong with it."""
        value = written_rating(text, self._scale, self._is_events)
        if value < self._scale.min or value > self._scale.max:
            raise ValueError(f"is off the scale. {advice(self._scale, self._is_events)}")
        return value

    def readings(self, text: str) -> tuple[int | None, Match]:
        """The item that has this id, and the other items that have this title."""
        row = self._row(text)
        if text not in self._ids and text.lower().startswith(ID_PREFIX):
            return row, Match([])
        match = self._index.find(text if row is None else self._items[row])
        return row, Match([]) if row is not None and (match.partial or row in match.rows) else match

    def _row(self, text: str) -> int | None:
        named = text[len(ID_PREFIX) :].strip() if text.lower().startswith(ID_PREFIX) else text
        # CSV output guards an id such as -x1 with an apostrophe, and pandas turns 7 into 7.0.
        spellings = (text, named, text.removeprefix("'").removesuffix(".0"), f"{text}.0")
        return next((self._ids[spelling] for spelling in spellings if spelling in self._ids), None)

    def match(
        self, own: OwnRatings, note: Note, scale: tuple[float, float] | None = None
    ) -> tuple[list[str] | None, Profiles]:
        """The users' ids, if the file has any, and their profiles as far as items can be matched.

        `scale` is the file's, if it differs. `note` is told of what was skipped.
        """
        values = on_scale(own, self._scale, self._is_events, scale, note)
        user, users = _users(own)
        rated = np.flatnonzero(~np.isnan(values))
        typed = own.rows[["item", "title"]].iloc[rated].set_axis(rated)
        distinct = typed.drop_duplicates()
        codes = typed.groupby(["item", "title"], sort=False).ngroup().to_numpy()
        item = np.array(self._items_of(own, distinct, note), np.int32)[codes]
        rows = rated[item >= 0]
        times = None if own.times is None else own.times[rows]
        count = 1 if users is None else len(users)
        log, positions = Log.of_rows(user[rows], item[item >= 0], values[rows], times, count)
        if not self._is_events and count_repeated_ratings(log)[AVERAGED]:
            note(
                f"{own.label}: an item that has several ratings and no clear times gets their mean."
            )
        people = Profiles.of_log(log, positions, self._is_events)
        return users, replace(people, context=context_in_rows(own, user, count))

    def _items_of(self, own: OwnRatings, distinct: pd.DataFrame, note: Note) -> list[int]:
        """The row of each distinct id and title, or -1."""
        ids, titles = distinct["item"].tolist(), distinct["title"].tolist()
        if (nameless := (distinct["item"] == "") & (distinct["title"] == "")).any():
            place = own.place(int(nameless.idxmax()))
            raise InputError(f"{place}: the rating has no item. Add an id or a title.")
        rows = list(map(self._row, ids))
        texts, foreign = self._trusted(own, ids, titles, rows)
        if not foreign and None not in rows and (own.roles & {"user", "title"}):
            return [row or 0 for row in rows]
        readings = [
            (None, self._index.find(text)) if text == title != item else self.readings(text)
            for text, item, title in zip(texts, ids, titles, strict=True)
        ]
        by_id = sum(row is not None and not match.rows for row, match in readings)
        by_title = sum(row is None and bool(match.rows) for row, match in readings)
        familiar = set(self._order[:FAMILIAR].tolist())
        problems: list[str] = []
        chosen, remarks = [], []
        for at, text, (row, match) in zip(distinct.index, texts, readings, strict=True):
            options = ([] if row is None else [row]) + match.rows
            if row is not None and match.rows and bool(by_id) != bool(by_title):
                # Such as 300: it is what all the other lines are.
                options = [row] if by_id else match.rows
            chosen.append(options[0] if len(options) == 1 else -1)
            if len(options) != 1:
                if len(problems) < MAX_NOTES:
                    problems.append(f"{own.place(at)}: {self._problem(text, options, row)}")
                continue
            # A lone number among titles may be a title that the catalogue lacks, such as 1917.
            lone_number = row is not None and number(text) is not None and by_title >= by_id
            # So may the title of an obscure film, such as Parasite (1982), without its year.
            title = self._title(options[0])
            namesake = row is None and options[0] not in familiar and year_in(title) not in text
            if match.partial or lone_number or namesake or (row is not None and match.rows):
                kind = "the id of " if options[0] == row else ""
                remarks.append(f"{own.place(at)}: read {quoted(text)} as {kind}{title}.")
        if len(remarks) > MAX_NOTES:
            remarks[MAX_NOTES:] = [f"{len(remarks) - MAX_NOTES:,} more were read in such a way."]
        skipped = chosen.count(-1)
        if skipped and own.encoding not in (None, "utf-8", "UTF-8-SIG", "UTF-16"):
            problems.append(
                f"Its encoding was taken as {own.encoding}. If wrongly, save it as UTF-8."
            )
        if skipped and skipped == len(chosen):
            raise InputError("\n".join([*foreign, *problems]))
        summary = (
            f"{own.label}: skipped {skipped:,} of {len(chosen):,} items, which are not in the "
            "catalogue or fit several of its items."
        )
        for line in [*foreign, *remarks, *([summary] if skipped else []), *problems]:
            note(line)
        return chosen

    def _trusted(
        self, own: OwnRatings, ids: list[str], titles: list[str], rows: list[int | None]
    ) -> tuple[list[str], list[str]]:
        """What to look up: the ids, or the titles if these show that the ids are another site's."""
        agree = [
            alike(title, self._titles[row]) or self._titles[row] == self._items[row]
            for title, row in zip(titles, rows, strict=True)
            if title and row is not None
        ]
        if not any(titles) or (agree and sum(agree) > len(agree) / 2):
            return [item or title for item, title in zip(ids, titles, strict=True)], []
        remark = f"{own.label}: its ids and its titles disagree, so only the titles were used."
        return [title or item for item, title in zip(ids, titles, strict=True)], [remark]

    def _problem(self, text: str, rows: list[int], id_row: int | None) -> str:
        if rows:
            kind = "is both an id and a title" if id_row in rows else f"fits {len(rows)} items"
            menu = self._menu(rows)
            return f"{quoted(text)} {kind}. Write the full title, or the id as shown:{menu}"
        # Spreadsheets drop an id's leading zeros, and group its thousands.
        bare = "".join(words(text)).lstrip("0")
        near = [row for item, row in self._ids.items() if item.lstrip("0") == bare]
        # Whoever gives the year has the title from a list, and has not misspelled it.
        near += self._index.near(text, SUGGESTIONS, misspelled=not year_in(text))
        fix = f"Near matches:{self._menu(near)}" if near else "Correct or remove the line."
        return f"{quoted(text)} is not in the catalogue. {fix}"

    def _menu(self, rows: list[int]) -> str:
        return "".join(
            f"\n    {self._title(row)}   {ID_PREFIX}{printable(self._items[row])}"
            for row in rows[: 2 * SUGGESTIONS]
        )

    def _title(self, row: int) -> str:
        return printable(self._titles[row])


def _users(own: OwnRatings) -> tuple[NDArray[np.int32], list[str] | None]:
    names = own.rows["user"]
    codes, users = names.where(names != "").factorize()
    nameless = (codes < 0) & (own.rows["item"] != "").to_numpy()
    if len(users) > 1 and nameless.any():
        place = own.place(int(np.argmax(nameless)))
        raise InputError(f"{place}: the row has no user. Fill it in, or remove the row.")
    has_users = "user" in own.roles and (len(users) or not nameless.any())
    return np.maximum(codes, 0).astype(np.int32), users.tolist() if has_users else None
