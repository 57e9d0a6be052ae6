"""From a data set's own files to the prepared folder that `store` reads."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firstrate.config import Dataset
from firstrate.datasets import releases
from firstrate.datasets.archives import reporting_damage
from firstrate.datasets.collect import Collected, collect
from firstrate.datasets.descriptions import write_descriptions
from firstrate.datasets.duplicates import Merged, merge_duplicates
from firstrate.datasets.selection import select_items
from firstrate.datasets.source import Source
from firstrate.errors import InputError
from firstrate.files import atomic, write_json
from firstrate.scale import Scale

_LISTED_FILES = 12
_RATINGS = pa.schema(
    pa.field(name, kind, nullable=False)
    for name, kind in (("user_row", pa.int32()), ("item_row", pa.int32()), ("rating", pa.float32()))
)


def prepare(
    dataset: Dataset, config_folder: Path, downloaded: Path | None, seed: int, folder: Path
) -> None:
    """Write the prepared folder. `downloaded` is the fetched file, if `download_of` names one."""
    inputs = releases.input_files(dataset, config_folder)
    files = [downloaded] if downloaded else releases.data_files(dataset, config_folder)
    if not downloaded:
        _verify(files, releases.given_checksum(dataset))
    # By name, so that an edit to one reader reruns only the data sets of its format.
    source: Source = import_module(f"firstrate.datasets.{dataset.format}").read(dataset, files)
    scale = Scale(**dataset.scale.model_dump()) if dataset.scale else source.scale
    ratings = collect(source.ratings(False), scale, source.label)
    found = (len(ratings.keys), len(ratings.users), len(ratings.items))
    merged = merge_duplicates(ratings, source, dataset.date_format)
    catalogue = source.catalogue()
    per_item = np.zeros(len(ratings.items), np.int64)
    for _, keys in ratings.chunks():
        per_item += np.bincount(ratings.item_of(keys), minlength=len(per_item))
    keep, dropped = select_items(ratings.items, per_item, catalogue, dataset, seed)
    changes = {"had an empty rating": ratings.empty_rows, **merged.changes, **dropped}
    items = ratings.items.filter(keep)
    titles = [catalogue.titles.get(item) or item for item in items.to_pylist()]
    with atomic(folder) as scratch:
        scratch.mkdir()
        write_descriptions(catalogue, items, scratch)
        pq.write_table(pa.table({"item": items, "title": titles}), scratch / "items.parquet")
        card = {
            "format": dataset.format,
            "source": releases.release_name(dataset) or _names(files) or dataset.format,
            "release": source.release or _release(dataset, found),
            "scale": scale._asdict(),
            "items": len(items),
            "rows_read": found[0] + ratings.empty_rows,
            **_write_ratings(ratings, merged, keep, scratch),
            "changes": [{"count": n, "reason": reason} for reason, n in changes.items() if n],
            "checksums": _checksums(list(dict.fromkeys(files + inputs))),
            "credit": source.credit,
            "terms": source.terms,
        }
        write_json(scratch / "card.json", card)


def _kept_rows(
    ratings: Collected, merged: Merged, keep: NDArray[np.bool_]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]]:
    """Pieces of the kept ratings: the user among all that were read, the item's row, the value."""
    item_rows = (np.cumsum(keep) - 1).astype(np.int32)
    scale = ratings.scale
    for start, keys in ratings.chunks():
        levels = ratings.level_of(keys).astype(np.float64)
        inside = slice(*np.searchsorted(merged.positions, [start, start + len(keys)]))
        levels[merged.positions[inside] - start] = merged.levels[inside]
        item = ratings.item_of(keys)
        kept = slice(None) if keep.all() else keep[item]
        values = (scale.min + scale.step * levels[kept]).round(9).astype(np.float32)
        if len(values):
            yield ratings.user_of(keys[kept]), item_rows.take(item[kept]), values


def _write_ratings(
    ratings: Collected, merged: Merged, keep: NDArray[np.bool_], folder: Path
) -> dict[str, Any]:
    """Write the ratings and the users who have one left, and return the card's counts of them."""
    per_user = np.zeros(len(ratings.users), np.int64)
    histogram: Counter[float] = Counter()
    with pq.ParquetWriter(
        folder / "ratings.parquet",
        _RATINGS,
        use_dictionary=False,
        write_statistics=False,
        compression="snappy",
        column_encoding=dict.fromkeys(["user_row", "item_row"], "DELTA_BINARY_PACKED"),
    ) as writer:
        for user, item_row, values in _kept_rows(ratings, merged, keep):
            per_user += np.bincount(user, minlength=len(per_user))
            # Users come in order, so the rows of all up to here are settled.
            user_row = (np.cumsum(per_user > 0) - 1).astype(np.int32).take(user)
            writer.write_table(pa.table([user_row, item_row, values], schema=_RATINGS))
            for value, count in zip(*np.unique(values, return_counts=True), strict=True):
                histogram[round(float(value), 5)] += int(count)
    users = ratings.users.filter(per_user > 0)
    pq.write_table(pa.table({"user": users}), folder / "users.parquet")
    tail = np.unique(per_user[per_user > 0], return_counts=True)
    return {
        "users": len(users),
        "ratings": int(per_user.sum()),
        "histogram": sorted(histogram.items()),
        "ratings_per_user": np.column_stack(tail).tolist(),
    }


def _release(dataset: Dataset, counts: tuple[int, int, int]) -> str | None:
    """The release that the download's checksum proves, or whose published counts these are."""
    download = releases.download_of(dataset)
    for name, release in releases.RELEASES.items():
        verified = download and download.checksum == release.download.checksum
        if release.format == dataset.format and (verified or counts == release.counts):
            return name
    return None


def _digest(path: Path, algorithm: str = "sha256") -> str:
    with reporting_damage(path), path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


def _verify(files: list[Path], expected: str | None) -> None:
    if expected is None:
        return
    if len(files) != 1:
        raise InputError("checksum: a folder has no checksum. Remove it, or give the archive.")
    if (actual := _digest(files[0], expected.partition(":")[0])) != expected:
        raise InputError(
            f"{files[0]} has the checksum {actual}, not {expected}. Fetch it again, or correct "
            "`checksum`."
        )


def _names(files: list[Path]) -> str:
    if len(files) > _LISTED_FILES:
        return f"{files[0].name} and {len(files) - 1:,} more files"
    return ", ".join(path.name for path in files)


def _checksums(files: list[Path]) -> dict[str, str]:
    digests = [_digest(path) for path in files]
    if len(files) > _LISTED_FILES:
        return {_names(files): f"sha256:{hashlib.sha256(''.join(digests).encode()).hexdigest()}"}
    names = [path.name for path in files]
    if len(set(names)) < len(names):
        names = [f"{path.parent.name}/{path.name}" for path in files]
    return dict(zip(names, digests, strict=True))
