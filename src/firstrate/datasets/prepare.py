"""From a data set's own files to the prepared folder that `store` reads."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.config.datasets import Dataset
from firstrate.datasets import releases
from firstrate.datasets.archives import reporting_damage
from firstrate.datasets.collect import Collected, collect
from firstrate.datasets.descriptions import write_descriptions
from firstrate.datasets.duplicates import merge_duplicates
from firstrate.datasets.rating_store import write_ratings
from firstrate.datasets.selection import select_items
from firstrate.datasets.source import Source
from firstrate.errors import InputError
from firstrate.files import atomic, write_json
from firstrate.scale import Scale

_LISTED_FILES = 12


def prepare(
    dataset: Dataset, config_folder: Path, downloaded: Path | None, seed: int, folder: Path
) -> None:
    """Write the prepared folder. `downloaded` is the fetched file, if `download_of` names one."""
    files = [downloaded] if downloaded else releases.data_files(dataset, config_folder)
    inputs = list(dict.fromkeys(files + releases.input_files(dataset, config_folder)))
    if not downloaded:
        _verify(files, releases.given_checksum(dataset))
    # By name, so that an edit to one reader reruns only the data sets of its format.
    source: Source = import_module(f"firstrate.datasets.{dataset.format}").read(dataset, files)
    scale = Scale(**dataset.scale.model_dump()) if dataset.scale else source.scale
    ratings = collect(source.ratings(False), scale, source.label)
    found = (len(ratings.keys), len(ratings.users), len(ratings.items))
    with ThreadPoolExecutor(1) as pool, atomic(folder) as scratch:
        checksums = pool.submit(_checksums, [*inputs, *source.packaged])
        if pa.cpu_count() == 1:  # The job has no second thread for this.
            checksums.result()
        scratch.mkdir()
        counts = _write_tables(ratings, source, dataset, seed, scratch)
        card = {
            "format": dataset.format,
            "source": releases.release_name(dataset) or _names(files) or dataset.format,
            "release": source.release or _release(dataset, found),
            "scale": {key: float(value) for key, value in scale._asdict().items()},
            "rows_read": found[0] + ratings.empty_rows,
            **counts,
            "checksums": checksums.result(),
            "credit": source.credit,
            "terms": source.terms,
        }
        write_json(scratch / "card.json", card)


def _write_tables(
    ratings: Collected, source: Source, dataset: Dataset, seed: int, folder: Path
) -> dict[str, Any]:
    """Returns the card's counts."""
    merged = merge_duplicates(ratings, source, dataset.date_format)
    catalogue = source.catalogue()
    keep, dropped = select_items(ratings.items, ratings.per_item(), catalogue, dataset, seed)
    items = ratings.items.filter(keep)
    titles = [catalogue.titles.get(item) or item for item in items.to_pylist()]
    pq.write_table(pa.table({"item": items, "title": titles}), folder / "items.parquet")
    write_descriptions(catalogue, items, folder)
    changes = {"had an empty rating": ratings.empty_rows, **merged.changes, **dropped}
    return {
        "items": len(items),
        **write_ratings(ratings, merged, keep, folder),
        "changes": [{"count": n, "reason": reason} for reason, n in changes.items() if n],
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
