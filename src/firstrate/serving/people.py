"""From what a Python caller knows of people, in their own ids, to rows of the catalogue."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.datasets.cleaning.repeats import merge
from firstrate.datasets.cleaning.times import Clock
from firstrate.datasets.data import Ratings, Times, as_written
from firstrate.datasets.tabular.cells import Batch
from firstrate.datasets.tabular.roles import RATINGS, matching
from firstrate.errors import InputError
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.matching import People
from firstrate.serving.rescaling import advice, written_rating

NAMED_IDS = 5


class Given(NamedTuple):
    people: People
    """A rating of NaN is "I don't know it"."""
    users: Any
    """Their ids as the caller gave them."""
    item_ids: NDArray[Any]
    """The catalogue's ids, as integers if the caller's are."""


def one_person(catalogue: Catalogue, answers: Any) -> Given:
    """From a mapping of ids to ratings, a list of liked ids, a data frame, or None."""
    if isinstance(answers, pd.Series):
        is_list = _column([answers.name], "item") or (
            isinstance(answers.index, pd.RangeIndex) and not _column([answers.name], "rating")
        )
        answers = answers.tolist() if is_list else list(answers.items())
    if hasattr(answers, "columns"):
        given = many_people(catalogue, answers, is_one=True)
        if len(given.people.starts) > 2:
            raise InputError("The data frame holds several users. Give it to recommend_many.")
        return given
    if isinstance(answers, str) or not isinstance(answers, Iterable):
        answers = [] if answers is None else [answers]
    pairs = [
        it if isinstance(it, tuple | list) and len(it) == 2 else (it, True)
        for it in (answers.items() if isinstance(answers, Mapping) else answers)
    ]
    ids, values = (np.fromiter((it[part] for it in pairs), object) for part in (0, 1))
    return _given(catalogue, [None], np.zeros(len(ids), int), ids, values, None)


def many_people(catalogue: Catalogue, frame: Any, is_one: bool = False) -> Given:
    """From rows of user, item, and perhaps a rating and a time."""
    if not hasattr(frame, "columns"):
        raise InputError("recommend_many needs a data frame of user, item and perhaps rating.")
    frame = frame if isinstance(frame, pd.DataFrame) else pa.table(frame).to_pandas()
    frame = frame.reset_index([it for it in frame.index.names if it and it not in frame.columns])
    found = {role: _column(frame.columns, role) for role in RATINGS}
    columns = {role: frame.iloc[:, at[0]] for role, at in found.items() if at}
    for role in ("item",) if is_one else ("user", "item"):
        if role not in columns:
            names = ", ".join(map(str, frame.columns))
            raise InputError(f"The data frame needs a column `{role}`. It has: {names}.")
    scale = catalogue.scale
    if "rating" not in columns and not catalogue.is_events and len(frame):
        taken = [column.name for column in columns.values()]
        for name, column in frame.drop(columns=taken).select_dtypes("number").items():
            if column.between(scale.min, scale.max).all():
                raise InputError(
                    f"The data frame has no column `rating`. If '{name}' is one, rename it. For "
                    "a list of liked items, leave it out."
                )
    owners, users = pd.factorize(columns.get("user", np.zeros(len(frame))))
    if (owners < 0).any():
        raise InputError(f"Row {frame.index[owners.argmin()]} of the data frame has no user.")
    values = columns.get("rating", pd.Series(scale.max, frame.index))
    times = _times(columns["timestamp"]) if "timestamp" in columns and len(frame) else None
    users = [None] if is_one and not len(users) else users
    return _given(catalogue, users, owners, columns["item"], values, times)


def _column(names: Iterable[Any], role: str) -> list[int]:
    return matching(list(map(str, names)), RATINGS[role])


def _times(column: pd.Series) -> Times:
    clock = Clock()
    values = pa.chunked_array(pa.array(column, from_pandas=True)).combine_chunks()
    values = values if pa.types.is_primitive(values.type) else values.cast(pa.string())
    clock.add(Batch("The data frame, row", range(len(column)), [], values))
    times, problem = clock.finish()
    if problem:
        raise InputError(f"{problem.partition(' Correct')[0]} Convert it with pandas.to_datetime.")
    return times


def _given(
    catalogue: Catalogue,
    users: Any,
    owners: NDArray[Any],
    ids: Any,
    values: Any,
    times: Times | None,
) -> Given:
    codes, distinct = pd.factorize(ids)
    distinct = distinct.tolist()
    rows = np.array([*(_row(catalogue, it) for it in distinct), -1])
    if lost := [it for it, row in zip(distinct, rows, strict=False) if row < 0]:
        some = ", ".join(map(repr, lost[:NAMED_IDS])) + ", ..." * (len(lost) > NAMED_IDS)
        text = f"Skipped {len(lost):,} of {len(distinct):,} items that the model does not know"
        warnings.warn(f"{text}: {some}.", stacklevel=4)
    items, ratings = rows[codes], _ratings(catalogue, values)
    found = np.flatnonzero(items >= 0)
    # "I don't know it" gives way to a rating of the same item.
    is_blank, pairs = np.isnan(ratings[found]), (owners * len(catalogue.items) + items)[found]
    if is_blank.any():
        found = found[~is_blank | ~np.isin(pairs, pairs[~is_blank])]
    entries = Ratings(owners[found], items[found], ratings[found].astype(np.float32))
    merged = merge(entries, None if times is None else times[found], is_events=catalogue.is_events)
    order = np.lexsort((merged.rows, merged.times, merged.ratings.user))
    user, item, value = merged.ratings
    starts = np.searchsorted(user, np.arange(len(users) + 1))
    people = People(None, starts, item[order].astype(np.int64), as_written(value[order]))
    is_numbered = (
        all(isinstance(it, Real) for it in distinct) if distinct else catalogue.is_numbered
    )
    return Given(people, users, catalogue.numbers if is_numbered else catalogue.items)


def _row(catalogue: Catalogue, item: Any) -> int:
    # pandas turns 7 into 7.0 in a column with a gap.
    is_whole = isinstance(item, float) and item.is_integer()
    return catalogue.rows.get(str(int(item) if is_whole else item).strip(), -1)


def _ratings(catalogue: Catalogue, values: Any) -> NDArray[np.float64]:
    scale, is_events = catalogue.scale, catalogue.is_events

    def rating(value: Any) -> float:
        if isinstance(value, bool | np.bool_):
            return scale.max if value else scale.min
        try:
            return written_rating("" if value is pd.NA else str(value), scale, is_events)
        except ValueError as problem:
            raise InputError(f"The rating {value!r} {problem}") from None

    if values.dtype.kind in "iuf":
        ratings = as_written(values.to_numpy(np.float64, na_value=np.nan))
    else:
        ratings = np.array([rating(value) for value in values])
    if (off := (ratings < scale.min) | (ratings > scale.max)).any():
        raise InputError(
            f"The rating {ratings[off][0]:g} is off the scale. {advice(scale, is_events)}"
        )
    return ratings
