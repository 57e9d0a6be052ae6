"""A data set in memory, from its settings alone."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from firstrate.config.datasets import Dataset
from firstrate.core.data import Data
from firstrate.datasets.binarize import binarize
from firstrate.datasets.prepare import prepare
from firstrate.datasets.releases import download_of
from firstrate.datasets.store import Prepared


def load_data(settings: Dataset, folder: Path, seed: int) -> Data:
    """Take the workflow's own steps in a temporary folder. `source` counts from `folder`."""
    downloaded = None
    if download := download_of(settings):
        from firstrate.datasets.download import cached

        downloaded = cached(download)
    with TemporaryDirectory(prefix="firstrate-") as scratch:
        prepared, binary = Path(scratch, "prepared"), Path(scratch, "binary")
        prepare(settings, folder, downloaded, seed, prepared)
        binarize(prepared, settings.attributes, binary)
        data = Prepared(prepared).load(binary / "attributes.parquet", mapped=False)
    return replace(
        data, catalogue=replace(data.catalogue, is_numbered=_is_numbered(settings, data))
    )


def _is_numbered(settings: Dataset, data: Data) -> bool:
    frame: Any = settings.ratings if settings.events is None else settings.events
    if not isinstance(frame, pd.DataFrame):
        return False
    [name] = (
        column["column"] for column in data.card["tables"][0]["columns"] if column["role"] == "item"
    )
    return name in frame.columns and bool(pd.api.types.is_integer_dtype(frame[name]))
