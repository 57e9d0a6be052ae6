"""Keys that apply to none of a data set's tables, which only reading the tables can show."""

from collections.abc import Sequence

from firstrate.config.datasets import Dataset, ValueRange
from firstrate.datasets.tabular.opening import Opener
from firstrate.errors import InputError


def refuse_unused_keys(dataset: Dataset, openers: Sequence[Opener], has_times: bool) -> None:
    """`openers` have opened every table, and the first of them the ratings or events."""

    def applied(setting: str, key: str | None = None) -> bool:
        return any(setting in opener.used for opener in openers if key in (None, opener.key))

    conditions = [*dataset.keep.values(), *dataset.liked.values()]
    has_dates = has_times or any(
        isinstance(one, ValueRange) and one.has_dates for one in conditions
    )
    needs = {
        "sheet": (applied("sheet", openers[0].key), f"`{openers[0].key}` is no workbook"),
        "items_sheet": (applied("sheet", "items"), "the items are in no workbook"),
        "separator": (applied("separator"), "no table is delimited text"),
        "encoding": (applied("encoding"), "no table is text"),
        "date_format": (has_dates, "no column was taken as the time (`columns.timestamp`)"),
    }
    for key, (is_met, reason) in needs.items():
        if getattr(dataset, key) and not is_met:
            raise InputError(f"{key}: it has no use, since {reason}. Remove it.")
    for key in dataset.encoding if isinstance(dataset.encoding, dict) else ():
        if not applied("encoding", key):
            raise InputError(f"encoding.{key}: it has no use, since `{key}` is no text. Remove it.")
