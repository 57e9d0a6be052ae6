"""Timestamps, which serve only to tell which of two ratings is the later."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from firstrate.datasets.cells import MISSING, Batch, number, quoted
from firstrate.errors import InputError

UNCLEAR = (ValueError, OverflowError, re.error)


def read_times(batch: Batch, index: int, date_format: str | None) -> NDArray[np.float64]:
    """A column's times as numbers that rise with time, with NaN for a missing one."""
    column = batch.columns[index]
    times = np.empty(len(column.texts))
    for code, text in enumerate(column.texts.to_pylist()):
        try:
            times[code] = read_time(text, date_format)
        except UNCLEAR as error:
            place = batch.place(int(np.argmax(column.codes == code)))
            problem = f"does not fit '{date_format}'" if date_format else "is not clear"
            raise InputError(
                f"{place}: the time {quoted(text)} {problem}, and it decides between two ratings "
                "of one item. Correct it, or set `date_format`, such as '%d/%m/%Y' or '%m/%d/%Y'."
            ) from error
    return times[column.codes]


def read_time(text: str, date_format: str | None = None) -> float:
    """Raises one of `UNCLEAR` if the text is no time, or may be read in two ways."""
    if text.lower() in MISSING:
        return math.nan
    if not date_format and (value := number(text)) is not None:
        return value
    moment = _moment(text, date_format)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _moment(text: str, date_format: str | None) -> datetime:
    if date_format:
        with suppress(ValueError):
            return datetime.strptime(text, date_format)
        return datetime.fromisoformat(text)  # A workbook's date cells come in this form.
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    # The default would be today, which must not reach a result.
    readings = {
        parser.parse(text, default=datetime(2000, 1, 1), dayfirst=first) for first in orders
    }
    if len(readings) > 1:
        raise ValueError("Day and month could be either way round.")
    return readings.pop()
