"""A data set in memory, from its settings alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

from firstrate.config.datasets import Dataset
from firstrate.datasets.binarize import binarize
from firstrate.datasets.data import Data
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
        return Prepared(prepared).load(binary / "attributes.parquet")
