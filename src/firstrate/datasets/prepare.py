"""From a data set's own files to the prepared folder that `store` reads."""

import hashlib
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.config.datasets import Dataset
from firstrate.datasets import releases
from firstrate.datasets.cleaning.collect import Collected, collect, scale_of
from firstrate.datasets.cleaning.item_filters import select_items
from firstrate.datasets.cleaning.repeats import AVERAGED
from firstrate.datasets.cleaning.stray_times import Strays
from firstrate.datasets.cleaning.writing import count_ratings, write_ratings
from firstrate.datasets.features.descriptions import write_descriptions
from firstrate.datasets.formats.source import Listing, Source
from firstrate.datasets.tabular.archives import reporting_damage
from firstrate.errors import InputError
from firstrate.files import atomic, write_json

_LISTED_FILES = 12
_TITLES = {
    "demo": "MovieLens ml-latest-small (2016)",
    "netflix": "Netflix Prize",
    "yelp": "Yelp Open Dataset",
}


def prepare(
    dataset: Dataset, config_folder: Path, downloaded: Path | None, seed: int, folder: Path
) -> None:
    """Write the prepared folder. `downloaded` is the fetched file, if `download_of` names one."""
    files = [downloaded] if downloaded else releases.data_files(dataset, config_folder)
    inputs = list(dict.fromkeys(files + releases.input_files(dataset, config_folder)))
    if not downloaded:
        _verify(files, releases.given_checksum(dataset))
    source: Source = import_module(releases.reader_of(dataset)).read(dataset, files)
    read, scale = collect(source, dataset), scale_of(source, dataset)
    found = (len(read.rows.user), len(read.users), len(read.items))
    listing, changes = source.listing(), source.skipped
    rows_read = found[0] + changes.total()
    read = select_items(read, listing, dataset, seed, changes)
    with atomic(folder) as scratch:
        scratch.mkdir()
        _write_items(read, listing, scratch)
        merged, times_problem = write_ratings(read, dataset, scratch)
        rows, times = len(read.rows.user), _time_span(read, times_problem)
        time_notes = _time_notes(times, read.strays)
        del read  # The counting needs the memory.
        counts = count_ratings(scratch, least := dataset.min_item_ratings, scale)
        changes.update(merged)
        rare = f"of an item with fewer than {least} ratings (`min_item_ratings`)"
        changes[rare] = counts["whole"]["ratings"] - counts["ratings"]
        release = source.release or _release(dataset, found)
        given = getattr(dataset, "events" if dataset.format == "events" else "ratings")
        name = given.name if isinstance(given, Path) else _names(files[:1]) or "a data frame"
        card = {
            "title": _TITLES.get(release or "") or (f"MovieLens {release}" if release else name),
            "format": dataset.format,
            "source": releases.release_name(dataset) or _names(files) or dataset.format,
            "release": release,
            "scale": {key: float(value) for key, value in scale._asdict().items()},
            "rows_read": rows_read,
            "rows_kept": rows,
            **counts,
            "min_item_ratings": least,
            "times": times,
            "times_problem": times_problem or None,
            "changes": [{"count": n, "reason": reason} for reason, n in changes.items() if n],
            "tables": source.tables,
            "notes": time_notes + _notes(counts, merged[AVERAGED] / rows),
            "checksums": _checksums([*inputs, *source.packaged]),
            "credit": source.credit,
            "terms": source.terms,
        }
        write_json(scratch / "card.json", card)


def _write_items(read: Collected, listing: Listing, folder: Path) -> None:
    ids = read.items.to_pylist()
    titles = [listing.titles.get(item) or read.titles.get(item) or item for item in ids]
    listed = [listing.is_independent and item in listing.titles for item in ids]
    table = pa.table({"item": read.items, "title": titles, "listed": listed})
    pq.write_table(table, folder / "items.parquet")
    write_descriptions(listing, read.items, folder)


def _time_span(read: Collected, problem: str) -> dict[str, Any] | None:
    if read.times is None or problem:
        return None
    return {
        "first": _spelled(np.fmin.reduce(read.times)),
        "last": _spelled(np.fmax.reduce(read.times)),
        "missing": int(np.isnan(read.times).sum()),
    }


def _spelled(time: float) -> str:
    return f"{np.datetime64(int(time), 's')}Z"


def _time_notes(span: dict[str, Any] | None, strays: Strays) -> list[str]:
    if not span or not span["missing"]:
        return []
    note = f"{span['missing']:,} rows have no usable time, so a replay in time leaves them out."
    if strays.rows:
        examples = " and ".join(_spelled(time)[:-10] for time in strays.examples)
        note += f" {strays.rows:,} rows were dated far from all the others, as on {examples}."
    return [note]


def _notes(counts: dict[str, Any], averaged_share: float) -> list[str]:
    """Signs that the table is not what the config says, which are too weak to stop a run."""
    notes = []
    if counts["bin_width"] and counts["histogram"][0][1] > counts["ratings"] / 2:
        notes.append(
            "Most ratings lie in the lowest twentieth of the scale, as counts of plays or hours "
            "do. Counts are better read with `format: events`."
        )
    if averaged_share > 0.2:
        notes.append(
            f"{averaged_share:.0%} of the rows were averaged with another of the same user and "
            "item. If the rows are of several kinds, choose one with `keep`."
        )
    return notes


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
