"""Writing small inputs, and reading back what was prepared from them."""

import gzip
import io
import tarfile
import zipfile
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.config.datasets import Dataset
from firstrate.core.data import Data
from firstrate.core.log import as_written
from firstrate.datasets.binarize import binarize
from firstrate.datasets.prepare import prepare
from firstrate.datasets.store import Prepared

STARS = {"min": 0.5, "max": 5, "step": 0.5}


class Result(NamedTuple):
    ratings: dict
    titles: dict
    attributes: dict
    card: dict
    summary: dict
    data: Data

    def changed(self, words):
        return sum(change["count"] for change in self.card["changes"] if words in change["reason"])


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, gzipped=False):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return gzip.compress(buffer.getvalue()) if gzipped else buffer.getvalue()


def parquet(**columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


def run(folder, seed=0, downloaded=None, **keys):
    dataset = Dataset.model_validate(keys, context={"folder": folder})
    prepare(dataset, folder, downloaded, seed, folder / "prepared")
    binarize(folder / "prepared", dataset.attributes, folder / "binary")
    whole = Prepared(folder / "prepared").load(folder / "binary" / "attributes.parquet")
    data = whole.established()
    user, item, value = data.ratings
    pairs = zip(data.users[user], data.items[item], strict=True)
    names, matrix = data.attributes
    return Result(
        dict(zip(pairs, as_written(value).tolist(), strict=True)),
        dict(zip(data.items, data.titles, strict=True)),
        {
            item: {names[column] for column in row.nonzero()[0]}
            for item, row in zip(data.items, matrix, strict=True)
        },
        data.card,
        data.attribute_card,
        whole,
    )


def run_table(folder, ratings, items=None, scale=STARS, **keys):
    write(folder, {"ratings.csv": ratings})
    if items is not None:
        write(folder, {"items.csv": items})
        keys["items"] = "items.csv"
    return run(folder, format="table", ratings="ratings.csv", scale=scale, **keys)


def run_log(folder, log, **keys):
    return run(write(folder, {"log.csv": log}), format="events", events="log.csv", **keys)


def timeline(data):
    """For each user and item, every value that it had, with the time from which it held."""
    rows = data.events.assign(rating=data.log.standing_values(data.is_events))
    rows = rows.drop_duplicates(["user", "item", "time"], keep="last")
    found = {}
    for user, item, value, time in rows.itertuples(index=False):
        steps = found.setdefault((user, item), [])
        if not steps or steps[-1][1] != value:
            steps.append((time, value))
    return found
