"""A prepared folder and its attributes, joined into a data set."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.core.data import Data
from firstrate.core.storage import read_data
from firstrate.files import read_json


@dataclass(frozen=True)
class Prepared:
    """The folder that `prepare` wrote."""

    folder: Path

    def load(self, attributes_file: Path, mapped: bool = True) -> Data:
        """The data set, with the attributes that `binarize` wrote to this file.

        Without `mapped`, it is read whole, and so outlives the folder.
        """
        data = read_data(self.folder, mapped)
        table = pq.ParquetFile(attributes_file).read(["item", "attribute"])
        items, attributes = (table[name].cast(pa.string()) for name in ("item", "attribute"))
        names = sorted(attributes.unique().to_pylist())
        rows = pc.index_in(items, data.catalogue.table["item"]).to_numpy()
        columns = pc.index_in(attributes, pa.array(names, pa.string())).to_numpy()
        matrix = np.zeros((len(data.catalogue.table), len(names)), np.uint8)
        matrix[rows, columns] = 1
        return replace(
            data,
            catalogue=replace(data.catalogue, attribute_names=names, attributes=matrix),
            card=read_json(self.folder / "card.json"),
            attribute_card=read_json(attributes_file.with_suffix(".json")),
        )
