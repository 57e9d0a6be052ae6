"""Which rows meet the config's `keep` or `liked`."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from firstrate.config.datasets import Condition, ValueRange
from firstrate.datasets.tabular.cells import MISSING, NO, YES, Batch, Mask, amount, number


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


def _meaning(text: str) -> str | float:
    """What a value is compared by. YAML reads a bare yes as true."""
    word, value = text.strip().casefold(), number(text)
    if word in YES | NO:
        return float(word in YES)
    return word if value is None or abs(value) >= 2**53 else value


def _within(bounds: ValueRange, text: str) -> bool:
    if text.lower() in MISSING:
        return False
    values = [it for point in ".," if (it := amount(text, point)) is not None]
    verdicts = [
        (bounds.min is None or it >= bounds.min) and (bounds.max is None or it <= bounds.max)
        for it in values
    ]
    if not verdicts:
        raise ValueError("is not a number, so no `min` or `max` applies to it. Correct it.")
    if "," in text and len(set(verdicts)) > 1:
        raise ValueError("may have a decimal or a thousands comma. Write it without one.")
    return verdicts[0]
