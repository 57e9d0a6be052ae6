"""From what a Python caller knows of people, in their own ids, to their profiles."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.arrays import Floats, Integers, Times
from firstrate.core.log import Log
from firstrate.core.profiles import Profiles
from firstrate.datasets.own_ratings import OwnRatings, read_own_ratings
from firstrate.datasets.reading import Reading
from firstrate.datasets.tabular.raw_table import cell_text
from firstrate.datasets.tabular.roles import RATINGS, matching
from firstrate.errors import InputError
from firstrate.serving.arrival import context_in_rows
from firstrate.serving.rescaling import advice, refuse_unnamed_ratings, written_rating
from firstrate.serving.served_catalogue import ServedCatalogue


class Request(NamedTuple):
    people: Profiles
    users: Any
    """Their ids as the caller gave them."""
    item_ids: NDArray[Any]
    """The catalogue's ids, as integers if the caller's are."""


def profiles_of(
    catalogue: ServedCatalogue,
    owners: NDArray[Any],
    items: NDArray[Any],
    ratings: Floats,
    times: Times | None,
    users: int,
) -> Profiles:
    """Build profiles from rows in any order. Item -1 is skipped, and NaN is "I don't know it"."""
    kept = (items >= 0).nonzero()[0]
    if users == 1 and times is None and len(set(items[kept].tolist())) == len(kept):
        return Profiles.of_answers(owners[kept], items[kept], ratings[kept], 1)  # In order already.
    if (is_blank := np.isnan(ratings[kept])).any():
        # "I don't know it" gives way to a rating of the same item.
        pairs = owners[kept].astype(np.int64) * len(catalogue.items) + items[kept]
        kept = kept[~is_blank | ~np.isin(pairs, pairs[~is_blank])]
    times = None if times is None else times[kept]
    log, positions = Log.of_rows(owners[kept], items[kept], ratings[kept], times, users)
    return Profiles.of_log(log, positions, catalogue.is_events)


def one_person(catalogue: ServedCatalogue, reading: dict[str, Any], answers: Any) -> Request:
    """Read a mapping of ids to ratings, a list of liked ids, a data frame, or None."""
    if isinstance(answers, pd.Series):
        is_list = _is_named(answers, "item") or (
            isinstance(answers.index, pd.RangeIndex) and not _is_named(answers, "rating")
        )
        answers = answers.tolist() if is_list else list(answers.items())
    if hasattr(answers, "columns"):
        request = many_people(catalogue, reading, answers, is_one=True)
        if len(request.people) > 1:
            raise InputError("The data frame holds several users. Give it to recommend_many.")
        return request
    if isinstance(answers, str) or not isinstance(answers, Iterable):
        answers = [] if answers is None else [answers]
    pairs = [
        answer if isinstance(answer, tuple | list) and len(answer) == 2 else (answer, True)
        for answer in (answers.items() if isinstance(answers, Mapping) else answers)
    ]
    ids = [item for item, _ in pairs]
    items = catalogue.rows_of([cell_text(item).strip() for item in ids])
    ratings = np.array(
        [
            catalogue.scale.max if value is True else _rating(catalogue, cell_text(value))
            for _, value in pairs
        ],
        float,
    )
    people = profiles_of(catalogue, np.zeros(len(ids), int), items, ratings, None, 1)
    is_numbered = all(isinstance(item, Real) for item in ids) if ids else catalogue.is_numbered
    return Request(people, [None], catalogue.numbers if is_numbered else catalogue.items)


def many_people(
    catalogue: ServedCatalogue, reading: dict[str, Any], frame: Any, is_one: bool = False
) -> Request:
    """Read rows of user, item, and perhaps a rating and a time, or rows of the data set."""
    if not hasattr(frame, "columns"):
        raise InputError("recommend_many needs a data frame of user, item and perhaps rating.")
    if not isinstance(frame, pd.DataFrame):  # A gap must not turn long ids into floats.
        frame = pa.table(frame).to_pandas(integer_object_nulls=True)
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    rows = read_own_ratings(frame, Reading(**reading))
    if rows.times_problem:
        problem = rows.times_problem.partition(" Correct")[0]
        raise InputError(f"{problem} Convert it with pandas.to_datetime.")
    owners, users = _owners(rows, frame, is_one)
    ids, id_codes = rows.cells["item"]
    items = catalogue.rows_of(ids.to_pylist())[id_codes]
    if "rating" in rows.cells:
        texts, codes = rows.cells["rating"]
        ratings = np.array([_rating(catalogue, text) for text in texts.to_pylist()])[codes]
    else:
        refuse_unnamed_ratings(rows, catalogue.is_events)
        ratings = np.full(len(items), catalogue.scale.max)
    people = profiles_of(catalogue, owners, items, ratings, rows.times, len(users))
    people = replace(people, context=context_in_rows(rows, owners, len(users)))
    kind = pd.api.types.infer_dtype(_column(frame, rows.names["item"]))
    is_numbered = kind in ("integer", "floating") if len(frame) else catalogue.is_numbered
    return Request(people, users, catalogue.numbers if is_numbered else catalogue.items)


def _is_named(series: pd.Series, role: str) -> bool:
    return bool(matching([str(series.name)], RATINGS[role]))


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    return frame.iloc[:, [str(column).strip() for column in frame.columns].index(name)]


def _owners(rows: OwnRatings, frame: pd.DataFrame, is_one: bool) -> tuple[Integers, Any]:
    """Each row's person, numbered as they first appear, and their ids as the frame has them."""
    if is_one and not ("user" in rows.cells and len(rows.lines)):
        return np.zeros(len(rows.lines), np.int64), [None]
    if "user" not in rows.cells:
        names = ", ".join(map(str, frame.columns))
        raise InputError(f"The data frame needs a column `user`. It has: {names}.")
    if (is_nameless := rows.cells["user"].empty()).any():
        label = frame.index[rows.lines[is_nameless.argmax()] - 1]
        raise InputError(f"Row {label} of the data frame has no user.")
    owners, _ = pd.factorize(rows.cells["user"].codes)
    firsts = np.unique(owners, return_index=True)[1]
    return owners, pd.Index(_column(frame, rows.names["user"]).iloc[rows.lines[firsts] - 1])


def _rating(catalogue: ServedCatalogue, text: str) -> float:
    scale, is_events = catalogue.scale, catalogue.is_events
    if text.lower() in ("true", "false"):
        return scale.max if text.lower() == "true" else scale.min
    try:
        rating = round(written_rating("" if text == "<NA>" else text, scale, is_events), 5)
    except ValueError as problem:
        raise InputError(f"The rating {text!r} {problem}") from None
    if rating < scale.min or rating > scale.max:
        raise InputError(f"The rating {rating:g} is off the scale. {advice(scale, is_events)}")
    return rating
