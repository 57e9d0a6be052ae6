"""Which rows meet the config's `keep` or `liked`."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa

from firstrate.arrays import Mask
from firstrate.config.datasets import Condition, ValueRange
from firstrate.core.catalogue import OTHER_EVENT, SUCCESS
from firstrate.datasets.tabular.cells import MISSING, NO, YES, Batch, Cells, amount, number


def meeting(batch: Batch, conditions: Mapping[str, Condition], first_column: int) -> Mask:
    """The batch has a column for each condition, from `first_column` on. All must be met."""
    met = np.ones(len(batch.lines), bool)
    for index, (name, condition) in enumerate(conditions.items(), first_column):
        if isinstance(condition, ValueRange):
            met &= batch.read(index, name, partial(_within, condition), bool)
        else:
            wanted = {_meaning(str(value)) for value in condition}
            met &= batch.read(index, name, lambda text: _meaning(text) in wanted, bool)  # noqa: B023
    return met


def event_values(is_success: Mask) -> Cells:
    """A column of ratings that stands for events."""
    return Cells(pa.array([str(OTHER_EVENT), str(SUCCESS)]), is_success.astype(np.int32))


def _meaning(text: str) -> str | float:
    """What a value is compared by. YAML reads a bare yes as true."""
    word, value = text.strip().casefold(), number(text)
    if word in YES | NO:
        return float(word in YES)
    return word if value is None or abs(value) >= 2**53 else value


def _within(bounds: ValueRange, text: str) -> bool:
    if text.lower() in MISSING:
        return False
    values = [value for point in ".," if (value := amount(text, point)) is not None]
    verdicts = [
        (bounds.min is None or value >= bounds.min) and (bounds.max is None or value <= bounds.max)
        for value in values
    ]
    if not verdicts:
        raise ValueError("is not a number, so no `min` or `max` applies to it. Correct it.")
    if "," in text and len(set(verdicts)) > 1:
        raise ValueError("may have a decimal or a thousands comma. Write it without one.")
    return verdicts[0]
