"""Which rows meet the config's `keep` or `liked`."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.arrays import Mask
from firstrate.config.datasets import Condition, ValueRange
from firstrate.core.catalogue import OTHER_EVENT, SUCCESS
from firstrate.datasets.tabular.cells import MISSING, NO, YES, Batch, Cells, amount, number

_DAY = 86_400


def meeting(batch: Batch, conditions: Mapping[str, Condition], first_column: int) -> Mask:
    """The batch has a column for each condition, from `first_column` on. All must be met.

    A column for a range of dates holds seconds, as `with_dates_read` leaves it.
    """
    met = np.ones(len(batch.lines), bool)
    for index, (name, condition) in enumerate(conditions.items(), first_column):
        if not isinstance(condition, ValueRange):
            met &= _among(batch, index, condition)
        elif condition.has_dates:
            met &= _within_dates(condition, batch.columns[index])
        else:
            excluded = _among(batch, index, condition.excluded)
            met &= ~excluded
            if condition.min is not None or condition.max is not None or not condition.excluded:
                rest = batch._replace(columns=[batch.columns[index].blanked(excluded)])
                met &= rest.read(0, name, partial(_within, condition.min, condition.max), bool)
    return met


def event_values(is_success: Mask) -> Cells:
    """A column of ratings that stands for events."""
    return Cells(pa.array([str(OTHER_EVENT), str(SUCCESS)]), is_success.astype(np.int32))


def _among(batch: Batch, index: int, values: Sequence[object]) -> Mask:
    wanted = {_meaning(str(value)) for value in values}
    if not wanted:
        return np.zeros(len(batch.lines), bool)
    return batch.read(index, "value", lambda text: _meaning(text) in wanted, bool)


def _within_dates(bounds: ValueRange, seconds: Cells) -> Mask:
    texts = pc.if_else(pc.equal(seconds.texts, ""), None, seconds.texts)
    times = np.asarray(texts.cast(pa.float64()))
    is_within = ~np.isnan(times)
    if isinstance(bounds.min, str):
        is_within &= times >= _moment(bounds.min).timestamp()
    if isinstance(bounds.max, str):
        last = _moment(bounds.max)
        if len(bounds.max) <= len("2024-01-31"):  # A day counts to its end.
            is_within &= times < last.timestamp() + _DAY
        else:
            is_within &= times <= last.timestamp()
    return is_within[seconds.codes]


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _meaning(text: str) -> str | float:
    """What a value is compared by. YAML reads a bare yes as true."""
    word, value = text.strip().casefold(), number(text)
    if word in YES | NO:
        return float(word in YES)
    return word if value is None or abs(value) >= 2**53 else value


def _within(low: Any, high: Any, text: str) -> bool:
    if text.lower() in MISSING:
        return False
    values = [value for point in ".," if (value := amount(text, point)) is not None]
    verdicts = [
        (low is None or value >= low) and (high is None or value <= high) for value in values
    ]
    if not verdicts:
        raise ValueError(
            "is not a number. Correct it, or for dates write `min` and `max` like 2024-01-31."
        )
    if "," in text and len(set(verdicts)) > 1:
        raise ValueError("may have a decimal or a thousands comma. Write it without one.")
    return verdicts[0]
