"""Reading the columns that `keep` or `liked` tests against a range of dates."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from firstrate.config.datasets import Condition, ValueRange
from firstrate.datasets.cleaning.times import Clock
from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.errors import InputError


def with_dates_read(
    batches: Iterable[Batch],
    conditions: Iterable[Condition],
    first_column: int,
    date_format: str | None,
    order: int | None = None,
) -> Iterable[Batch]:
    """The batches, with seconds since 1970 in each column that a range of dates tests."""
    for index, condition in enumerate(conditions, first_column):
        if isinstance(condition, ValueRange) and condition.has_dates:
            batches = _in_seconds(batches, index, date_format, order)
    return batches


def _in_seconds(
    batches: Iterable[Batch], index: int, date_format: str | None, order: int | None
) -> Iterator[Batch]:
    """Batches wait until a date such as 31/01/2024 has settled the order of day and month."""
    clock, problem = Clock(date_format, order), ""
    waiting: list[Batch] = []
    for batch in (batch for batch in batches if len(batch.lines)):
        waiting.append(batch)
        clock.add(batch._replace(times=batch.columns[index].cells()))
        if clock.is_undecided:
            continue
        times, problem = clock.finish()
        if problem:
            break
        for one in waiting:
            columns, count = list(one.columns), len(one.lines)
            columns[index], times = Cells.of(pa.array(times[:count])), times[count:]
            yield one._replace(columns=columns)
        waiting, clock = [], Clock(date_format, clock.order)
    if waiting:
        raise InputError(problem or clock.finish()[1])
