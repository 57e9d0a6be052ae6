"""Checking rows, and gathering them into arrays."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.arrays import Times
from firstrate.config.datasets import ANY_STEPS, Dataset
from firstrate.core.data import Ratings
from firstrate.datasets.cleaning.context import at_first_rows
from firstrate.datasets.cleaning.id_checks import refuse_lists, refuse_rounded
from firstrate.datasets.cleaning.stray_times import Strays, blank_strays
from firstrate.datasets.cleaning.times import Clock
from firstrate.datasets.source import Source
from firstrate.datasets.tabular.cells import (
    MISSING,
    NO,
    YES,
    Batch,
    Cells,
    Vocabulary,
    is_nobody,
    means_unrated,
    number,
)
from firstrate.datasets.tabular.threads import side_by_side
from firstrate.errors import InputError
from firstrate.scale import Scale


class NoRows(InputError):
    """A table that can be read, but has no row that counts."""


class Collected(NamedTuple):
    users: pa.Array
    items: pa.Array
    rows: Ratings
    """In the files' order, and with their repeats."""
    times: Times | None
    times_problem: str
    first_undated: str
    strays: Strays
    titles: dict[str, str]
    context: pa.Table
    """`user`, and the columns of the context that the log gives."""
    date_order: int | None


def scale_of(source: Source, dataset: Dataset) -> Scale:
    return Scale(*dataset.scale.grid()) if dataset.scale else source.scale


def collect(source: Source, dataset: Dataset) -> Collected:
    users, items, titles = Vocabulary(), Vocabulary(), Vocabulary()
    clock, values, skipped = (
        Clock(dataset.date_format, dataset.date_order),
        bytearray(),
        source.skipped,
    )
    context = {name: Vocabulary() for name in source.log_context}
    is_events = dataset.format == "events"
    unrated = [str(marker).lower() for marker in dataset.unrated]
    for whole in source.ratings:
        parse = partial(_rating, scale=scale_of(source, dataset), unrated=unrated)
        value = whole.read(2, "rating", parse, np.float32)
        usable = (_events if is_events else _ratings)(whole, np.isnan(value), skipped)
        if not usable.any():
            continue
        batch = whole.take(usable)
        values += value[usable].data
        users.add(batch.columns[0])
        items.add(batch.columns[1])
        further = batch.columns[3:]
        if len(further) > len(context):
            titles.add(further.pop(0))
        for column, cells in zip(context.values(), further, strict=True):
            column.add(cells)
        if source.has_times:
            clock.add(batch)
    if not values:
        noun = "events" if is_events else "ratings"
        reasons = "".join(f" {n:,} rows {reason}." for reason, n in skipped.items() if n)
        raise NoRows(f"{source.label} holds no {noun}.{reasons or ' It has only a header.'}")
    user, item = side_by_side(users.finish, items.finish)
    for cells in user, item:
        refuse_rounded(cells, source.label)
    refuse_lists(item, source.label)
    times, problem = clock.finish() if source.has_times else (None, "")
    rows = Ratings(user.codes, item.codes, np.frombuffer(values, np.float32))
    named = _usual_titles(item, titles.finish(), dataset.columns.title is not None)
    strays = blank_strays(times) if times is not None and dataset.is_whole else Strays()
    known = at_first_rows(user, times, {name: column.finish() for name, column in context.items()})
    return Collected(
        user.texts,
        item.texts,
        rows,
        times,
        problem,
        clock.first_missing,
        strays,
        named,
        known,
        clock.order,
    )


def _ratings(batch: Batch, unrated: np.ndarray, skipped: Counter[str]) -> np.ndarray:
    user, item, rating = batch.columns[:3]
    no_user, no_item = user.empty(), item.empty()
    blank = no_user & no_item & unrated
    if (nameless := (no_user | no_item) & ~blank).any():
        row = int(np.argmax(nameless))
        lacks, has = ("user", item) if no_user[row] else ("item", user)
        raise InputError(
            f"{batch.place(row)}: the row with {has.text(row)[:60] or rating.text(row)[:60]!r} has "
            f"no {lacks} id. Fill it in, or remove the row."
        )
    empty = rating.where(pc.is_in(pc.utf8_lower(rating.texts), pa.array(MISSING)))
    skipped["had an empty rating"] += int((empty & ~blank).sum())
    skipped["had a rating that means none (`unrated`)"] += int((unrated & ~empty).sum())
    return ~unrated


def _events(batch: Batch, _: np.ndarray, skipped: Counter[str]) -> np.ndarray:
    no_user, no_item = map(is_nobody, batch.columns[:2])
    skipped["had no user, so they are a guest's"] += int((no_user & ~batch.blank()).sum())
    skipped["had no item"] += int((no_item & ~no_user).sum())
    return ~(no_user | no_item)


def _rating(text: str, scale: Scale, unrated: Sequence[str]) -> float:
    """NaN stands for no rating."""
    word, value = text.lower(), number(text)
    if word in MISSING or means_unrated(text, unrated):
        return math.nan
    if scale.levels == 2 and word in YES | NO:
        return scale.max if word in YES else scale.min
    span = f"{scale.min:g} to {scale.max:g}"
    marker = f"If it means 'not rated', set `unrated: [{text[:30]}]`."
    if value is None:
        raise ValueError(f"is not a number. Write one from {span}. {marker}")
    if scale.max >= 1000 and text[-4:-3] == ",":
        raise ValueError("may have a decimal or a thousands comma. Write it without one.")
    steps = (value - scale.min) / scale.step
    if not -1e-3 < steps < scale.levels - 1 + 1e-3:
        other = "Otherwise correct it or `scale`. Counts, such as plays, need `format: events`."
        advice = f"{marker} {other}" if value > 0 else marker
        raise ValueError(f"is outside the scale of {span}. {advice}")
    if scale.levels > ANY_STEPS:
        return value
    if abs(steps - round(steps)) > 1e-3:
        raise ValueError(
            f"lies between the scale's steps of {scale.step:g}. Correct it, or set a finer "
            "`step` in `scale`, or `step: any`."
        )
    return round(scale.min + scale.step * round(steps), 9)


def _usual_titles(items: Cells, titles: Cells, asked_for: bool) -> dict[str, str]:
    """Each item's most frequent title. A column that keeps changing holds headlines, not titles."""
    if len(titles.codes) != len(items.codes):
        return {}
    spaced = Cells.of([" ".join(text.split()) for text in titles.texts.to_pylist()])
    keys = (items.codes.astype(np.int64) << 32 | spaced.codes[titles.codes])[~titles.empty()]
    keys, counts = np.unique(keys, return_counts=True)
    order = np.lexsort((-counts, keys >> 32))
    rows, firsts = np.unique(keys[order] >> 32, return_index=True)
    # Of the rows after each item's first, most must repeat its usual title.
    if not asked_for and 2 * (counts[order[firsts]] - 1).sum() < counts.sum() - len(rows):
        return {}
    texts = spaced.texts.take(keys[order[firsts]] & 0xFFFFFFFF).to_pylist()
    ids = items.texts.take(rows).to_pylist()
    return dict(zip(ids, texts, strict=True))
