"""Times in any ordinary spelling, as seconds since 1970 in UTC."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from firstrate.arrays import Mask, Times
from firstrate.datasets.cleaning.stray_times import few_of
from firstrate.datasets.cleaning.zones import UnknownZone, with_offsets
from firstrate.datasets.tabular.cells import MISSING, Batch, Cells, number, quoted
from firstrate.errors import InputError

UNCLEAR = -np.inf
_DAY_AND_MONTH = r"^(\d\d?)[-/. ]+(\d\d?)[-/., ]+(\d{4}|\d\d)\b"
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_SPREADSHEET_1970 = 25569
_ZERO_DATES = ("0000-00-00", "0000-00-00 00:00:00")  # MySQL's word for none.
_ADVICE = "Correct it, or set `date_format`, such as '%d/%m/%Y %H:%M' or '%m/%d/%Y'."


class Clock:
    """Reads a column batch by batch. One date such as 31/01/2024 settles the order for all."""

    def __init__(self, date_format: str | None = None, order: int | None = None) -> None:
        """`order` is as earlier rows have settled it."""
        self._format = date_format
        # The times so far if the day comes first, and if the month does, once that matters.
        self._times = [bytearray()]
        self._unreadable = ["", ""]
        self._ambiguous = self.first_missing = ""
        self._order = order

    @property
    def is_undecided(self) -> bool:
        """Whether some dates so far may have the day or the month first, and none tells which."""
        return bool(self._ambiguous) and not any(self._unreadable)

    @property
    def order(self) -> int | None:
        """0 if the day comes first, 1 if the month does, and None if no date has told."""
        is_settled_here = any(self._unreadable) and not all(self._unreadable)
        return self._unreadable.index("") if is_settled_here else self._order

    def add(self, batch: Batch) -> None:
        values = pa.nulls(len(batch.lines), pa.int64()) if batch.times is None else batch.times
        try:
            readings = self._read(values)
        except UnknownZone as zone:
            row = pc.index(pc.match_substring(values, str(zone)), True).as_py()
            # pandas knows places, such as Asia/Tokyo. Other text in a format is passed over.
            is_place = "/" in str(zone)
            aim, ending = ("to read it", "%Z") if is_place else ("to take it as UTC", zone)
            raise InputError(
                f"{batch.place(row)}: the time {quoted(str(values[row]))} has the zone {zone}, "
                f"whose offset is not clear. Write one such as +05:30 in its place, or {aim}, "
                f"set a `date_format` such as '%Y-%m-%d %H:%M:%S {ending}'."
            ) from None
        if self._order is not None:
            readings = [readings[-self._order]]

        def first(rows: Mask) -> str:
            row = int(np.argmax(rows))
            return f"{batch.place(row)}: the time {quoted(str(values[row]))}" if rows[row] else ""

        if len(readings) > len(self._times):
            self._times.append(self._times[0].copy())
        for order, kept in enumerate(self._times):
            kept.extend(readings[-order].data)
        for order, times in enumerate([readings[0], readings[-1]]):
            self._unreadable[order] = self._unreadable[order] or first(times == UNCLEAR)
        self._ambiguous = self._ambiguous or first(_differ(readings[0], readings[-1]))
        if not self.first_missing and (missing := np.isnan(readings[0])).any():
            self.first_missing = batch.place(int(np.argmax(missing)))

    def finish(self) -> tuple[Times, str]:
        """The times, with NaN for a missing one and `UNCLEAR` for any that the message is about."""
        readings = [np.frombuffer(times) for times in self._times]
        failures = [np.count_nonzero(times == UNCLEAR) for times in readings]
        order, problem = int(np.argmin(failures)), ""
        if self._unreadable[order]:
            fault = f"does not fit '{self._format}'" if self._format else "is not clear"
            problem = f"{self._unreadable[order]} {fault}. {_ADVICE}"
        if self._ambiguous and (problem or failures[0] == failures[-1]):
            readings[order][_differ(*readings)] = UNCLEAR
            problem = problem or f"{self._ambiguous} may have the day or the month first. {_ADVICE}"
        return readings[order] if self._format else _as_dates(readings[order]), problem

    def _read(self, values: pa.Array) -> list[Times]:
        """One array, or two if the texts begin with day and month in either order."""
        is_typed = pa.types.is_timestamp(values.type) or pa.types.is_date(values.type)
        if is_typed or (not self._format and values.type != pa.string()):
            with suppress(pa.ArrowException):
                return [_seconds(values)]
        if not self._format:
            for kind in (pa.int64(), pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.float64()):
                with suppress(pa.ArrowException):
                    values[:100].cast(kind)  # A cast that fails is slow.
                    return [_seconds(values.cast(kind))]
        texts, codes = Cells.of(values)
        if self._format:
            return [_formatted(texts, self._format)[codes]]
        texts = with_offsets(texts)
        if not pc.match_substring_regex(texts, _DAY_AND_MONTH).true_count:
            return [_parsed(texts, None)[codes]]
        return [_parsed(_year_first(texts, order), None)[codes] for order in (r"\2-\1", r"\1-\2")]


def _differ(one: Times, other: Times) -> Mask:
    return np.asarray((one != other) & ~np.isnan(one))


def _year_first(texts: pa.Array, month_and_day: str) -> pa.Array:
    texts = pc.replace_substring_regex(texts, _DAY_AND_MONTH, rf"@\3-{month_and_day}")
    for year, century in (r"\d{4}", ""), (r"[0-6]\d", "20"), (r"\d\d", "19"):
        texts = pc.replace_substring_regex(texts, f"^@({year}-)", rf"{century}\1")
    return texts


def _seconds(values: pa.Array) -> Times:
    if pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("s"))
    if pa.types.is_timestamp(values.type):
        ticks = values.cast(pa.int64()).cast(pa.float64(), safe=False)
        return np.asarray(ticks) / _PER_SECOND[values.type.unit]
    return _from_numbers(np.array(values.cast(pa.float64(), safe=False)))


def _from_numbers(numbers: Times) -> Times:
    """A number's size tells its unit. Small ones, such as a counter, keep their order as seconds.

    >>> _from_numbers(np.array([1.7e9, 1.7e12, 1.7e18]))
    array([1.7e+09, 1.7e+09, 1.7e+09])
    """
    numbers[(numbers > 1e20) | (numbers < -1e11)] = UNCLEAR
    while (large := numbers >= 1e11).any():
        numbers[large] /= 1000
    return numbers


def _as_dates(times: Times) -> Times:
    """Numbers that are nearly all a spreadsheet's days, or like 20240131, count no seconds."""
    dated = int(np.count_nonzero(~np.isnan(times)))

    def mostly_within(low: float, high: float) -> bool:
        within = int(np.count_nonzero((low < times) & (times < high)))
        return bool(within) and dated - within <= few_of(dated)

    if mostly_within(30_000, 60_000):
        return ((times - _SPREADSHEET_1970) * 86_400).round()
    # `_from_numbers` has taken fourteen digits for milliseconds.
    for spelling, unit, year in ("%Y%m%d", 1, 1e4), ("%Y%m%d%H%M%S", 1000, 1e7):
        if mostly_within(1950 * year, 2100 * year):
            texts, codes = Cells.of(pa.array((times * unit).round()))
            dates = _parsed(texts, spelling)[codes]
            if np.count_nonzero(dates == UNCLEAR) <= few_of(dated):
                return np.where((dates == UNCLEAR) & (times != UNCLEAR), np.nan, dates)
    return times


def _formatted(texts: pa.Array, date_format: str) -> Times:
    """pandas' %Z takes names such as Europe/Paris, but not PST."""
    is_named = (
        "%Z" in date_format and not pc.match_substring_regex(texts, r"[a-z]/[A-Z]").true_count
    )
    if is_named or "%z" in date_format:
        return _parsed(with_offsets(texts), re.sub("%z ?%Z|%Z", "%z", date_format))
    return _parsed(texts, date_format)


def _parsed(texts: pa.Array, date_format: str | None) -> Times:
    """pandas reads all that are spelled like the first, and the rest go one by one."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    times = np.full(len(texts), np.nan)
    given = ~np.asarray(pc.is_in(pc.utf8_lower(texts), pa.array([*MISSING, "nat", *_ZERO_DATES])))
    with warnings.catch_warnings(action="ignore"):
        first = texts[int(np.argmax(given))].as_py() if len(texts) else ""
        guess = None if number(first) is not None else guess_datetime_format(first)
        is_dated = guess and guess[:2] in ("%Y", "%d", "%b", "%B", "%a") and "%Y-%d" not in guess
        for spelling in filter(
            None, [date_format or (is_dated and guess), date_format and "ISO8601"]
        ):
            with suppress(ValueError, re.error):
                rest = np.flatnonzero(given & np.isnan(times))
                series = texts.take(rest).to_pandas()
                moments = pd.to_datetime(series, format=spelling, errors="coerce", utc=True)
                times[rest] = _seconds(pa.array(moments))
        for row in np.flatnonzero(given & np.isnan(times)):
            times[row] = UNCLEAR if date_format else _one_time(texts[row].as_py())
    return times


def _offset(zone: str | None, seconds: int | None) -> int:
    if zone and seconds is None:
        raise ValueError(zone)
    return seconds or 0


def _one_time(text: str) -> float:
    if (value := number(text)) is not None:
        return float(_from_numbers(np.array([value]))[0])
    with suppress(ValueError, OverflowError):
        # The default would be today, and the zone this machine's. Neither must reach a result.
        moment = parser.parse(text, default=datetime(4, 1, 1), tzinfos=_offset)
        swapped = re.match(r"\d{4}\D(1[3-9]|[23]\d)", text)
        if moment.year > 4 and not swapped:
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return UNCLEAR
