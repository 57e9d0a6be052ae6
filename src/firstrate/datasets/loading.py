"""A data set in memory, from its settings alone."""

import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from firstrate.config.datasets import Dataset
from firstrate.core.data import Data
from firstrate.datasets.binarize import binarize
from firstrate.datasets.card_lines import card_lines
from firstrate.datasets.prepare import prepare
from firstrate.datasets.releases import download_of
from firstrate.datasets.store import Prepared
from firstrate.datasets.tabular.roles import RATINGS, plain
from firstrate.datasets.tabular.typed_tables import arrow_table


def load_data(settings: Dataset, folder: Path, seed: int) -> Data:
    """Take the workflow's own steps in a temporary folder. `source` counts from `folder`."""
    settings, downloaded = _with_streams_read(settings), None
    if download := download_of(settings):
        from firstrate.datasets.download import cached

        downloaded = cached(download)
    with TemporaryDirectory(prefix="firstrate-") as scratch:
        prepared, binary = Path(scratch, "prepared"), Path(scratch, "binary")
        prepare(settings, folder, downloaded, seed, prepared)
        binarize(prepared, settings.attributes, binary)
        data = Prepared(prepared).load(binary / "attributes.parquet", mapped=False)
    if _is_worth_showing(data.card, settings.columns.model_dump(exclude_none=True)):
        print("\n  ".join(card_lines(data.card)), file=sys.stderr)
    return replace(
        data, catalogue=replace(data.catalogue, is_numbered=_is_numbered(settings, data))
    )


def _with_streams_read(settings: Dataset) -> Dataset:
    """A database's result can be read only once, but may be given as both ratings and items."""
    tables: dict[int, pa.Table] = {}
    changes = {}
    for key in ("ratings", "events", "items", "users"):
        given = getattr(settings, key)
        if not isinstance(given, Path | list | pd.DataFrame | None):
            if id(given) not in tables:
                tables[id(given)] = arrow_table(given, f"The data frame of {key}")
            changes[key] = tables[id(given)]
    return settings.model_copy(update=changes)


def _is_worth_showing(card: dict[str, Any], chosen: Collection[str]) -> bool:
    """Whether there is a note, or a role that neither the config nor the column's name states."""
    guesses = [
        column
        for table in card["tables"]
        for column in table["columns"]
        if column["role"] in (*RATINGS, "title", "unused")
        and column["role"] not in chosen
        and plain(column["column"]).removesuffix("id") != column["role"]
    ]
    return bool(card["tables"] and (guesses or card["notes"] or card["times_problem"]))


def _is_numbered(settings: Dataset, data: Data) -> bool:
    frame: Any = settings.ratings if settings.events is None else settings.events
    if not isinstance(frame, pd.DataFrame | pa.Table):
        return False
    [name] = (
        column["column"] for column in data.card["tables"][0]["columns"] if column["role"] == "item"
    )
    if isinstance(frame, pa.Table):
        return name in frame.column_names and bool(pa.types.is_integer(frame[name].type))
    return name in frame.columns and bool(pd.api.types.is_integer_dtype(frame[name]))
