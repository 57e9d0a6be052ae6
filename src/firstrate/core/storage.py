"""A data set on disk, in a form that many jobs can map into memory at once.

The folder holds `users.arrow` and `items.arrow`, a NumPy file for each array of the log and of the
catalogue, and `data.json`.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data
from firstrate.core.log import Log, Rows
from firstrate.files import read_json, write_json
from firstrate.scale import Scale

_CATALOGUE_FACTS = ("attribute_names", "scale", "is_events", "is_numbered")
_DATA_FACTS = ("min_item_ratings", "reading")


def write_data(data: Data, folder: Path) -> None:
    """Write all but the data cards into an existing folder."""
    catalogue = data.catalogue
    for name, table in {"users": data.user_table, "items": catalogue.table}.items():
        with pa.ipc.new_file(str(folder / f"{name}.arrow"), table.schema) as writer:
            writer.write_table(table)
    arrays = {f"log.{name}": array for name, array in data.log.rows._asdict().items()}
    arrays |= {"attributes": catalogue.attributes, "listed": catalogue.listed}
    if data.log.times is not None:
        arrays["log.times"] = data.log.times
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    facts = {name: getattr(data, name) for name in _DATA_FACTS}
    facts["catalogue"] = {name: getattr(catalogue, name) for name in _CATALOGUE_FACTS}
    write_json(folder / "data.json", facts)


def read_data(folder: Path, mapped: bool = True) -> Data:
    """Without `mapped`, it is read whole, and so outlives its folder."""

    def array(name: str) -> Any:
        # Copy-on-write, because numba would compile everything again for read-only arrays.
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c" if mapped else None))

    def table(name: str) -> pa.Table:
        with (pa.memory_map if mapped else pa.OSFile)(str(folder / f"{name}.arrow")) as file:
            return pa.ipc.open_file(file).read_all()

    facts = read_json(folder / "data.json")
    about_items = facts.pop("catalogue")
    about_items["scale"] = Scale(*about_items["scale"])
    catalogue = Catalogue(
        table("items"), attributes=array("attributes"), listed=array("listed"), **about_items
    )
    rows = Rows._make(array(f"log.{name}") for name in Rows._fields)
    times = array("log.times") if (folder / "log.times.npy").exists() else None
    return Data(table("users"), catalogue, Log(rows, times), **facts)
