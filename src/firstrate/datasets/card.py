"""The data card: what was read from which files, what was left out, and what the rest is like."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.arrays import Times, occurrences
from firstrate.config.datasets import Dataset
from firstrate.core.data import Data
from firstrate.core.log import Log, as_written
from firstrate.datasets import releases
from firstrate.datasets.cleaning.sorting import AVERAGED, MET_AGAIN, REPLACED, SAME
from firstrate.datasets.cleaning.stray_times import Strays
from firstrate.datasets.source import Source
from firstrate.datasets.tabular.archives import reporting_damage
from firstrate.errors import InputError

MAX_BARS = 41
_LISTED_FILES = 12
_TITLES = {
    "demo": "MovieLens ml-latest-small (2016)",
    "netflix": "Netflix Prize",
    "yelp": "Yelp Open Dataset",
}


def describe_source(
    dataset: Dataset,
    source: Source,
    files: list[Path],
    inputs: list[Path],
    found: tuple[int, int, int],
) -> dict[str, Any]:
    """`files` hold the ratings and items, `inputs` are all that was read, and `found` are the
    numbers of rows, users and items.
    """
    release = source.release or _release(dataset, found)
    given = dataset.events if dataset.format == "events" else dataset.ratings
    name = given.name if isinstance(given, Path) else _names(files[:1]) or "a data frame"
    return {
        "title": _TITLES.get(release or "") or (f"MovieLens {release}" if release else name),
        "format": dataset.format,
        "source": releases.release_name(dataset) or _names(files) or dataset.format,
        "release": release,
        "tables": source.tables,
        "checksums": _checksums([*inputs, *source.packaged]),
        "credit": source.credit,
        "terms": source.terms,
    }


def describe_rows(data: Data, changes: Counter[str], strays: Strays) -> dict[str, Any]:
    """`changes` counts the rows that were left out or merged, by the reason."""
    counts, times, least = _counts(data), _time_span(data.log.times), data.min_item_ratings
    rare = f"of an item with fewer than {least} ratings (`min_item_ratings`)"
    rows = dict(changes) | {rare: counts["whole"]["ratings"] - counts["ratings"]}
    merged = sum(changes[reason] for reason in (SAME, REPLACED, AVERAGED, MET_AGAIN))
    rows_kept = len(data.pairs) + merged
    return counts | {
        "scale": {key: float(value) for key, value in data.scale._asdict().items()},
        "rows_read": len(data.pairs) + changes.total(),
        "rows_kept": rows_kept,
        "min_item_ratings": least,
        "times": times,
        "changes": [{"count": count, "reason": reason} for reason, count in rows.items() if count],
        "notes": _time_notes(times, strays) + _notes(counts, changes[AVERAGED] / rows_kept),
    }


def _counts(data: Data) -> dict[str, Any]:
    """What `min_item_ratings` leaves, and under `whole` what there is before it."""
    pairs, scale, least = data.pairs, data.scale, data.min_item_ratings
    per_item = occurrences(pairs.rows.items, len(data.items))
    whole = {
        "users": len(data.user_table),
        "items": int((per_item > 0).sum()),
        "ratings": len(pairs),
    }
    if not (kept := per_item >= least).any():
        raise InputError(
            f"No rating is left, as no item has {least} ratings (`min_item_ratings`). Relax that "
            "setting."
        )
    rows = Log(pairs.rows, None).keeping(kept[pairs.rows.items]).rows if least > 1 else pairs.rows
    per_user = np.diff(rows.start)
    per_user = per_user[per_user > 0]
    levels, counts = rows.levels, occurrences(rows.codes, len(rows.levels))
    if is_binned := len(levels) > MAX_BARS or scale.levels > MAX_BARS:
        counts, edges = np.histogram(
            levels, 20, (scale.min - 1e-9, scale.max + 1e-9), weights=counts
        )
        levels = as_written((edges[1:] + edges[:-1]) / 2)
    return {
        "users": len(per_user),
        "items": int(kept.sum()),
        "ratings": len(rows.items),
        "whole": whole,
        "histogram": list(zip(levels.tolist(), counts.tolist(), strict=True)),
        "bin_width": scale.span / 20 if is_binned else None,
        "ratings_per_user": np.column_stack(np.unique(per_user, return_counts=True)).tolist(),
    }


def _time_span(times: Times | None) -> dict[str, Any] | None:
    if times is None:
        return None
    return {
        "first": _spelled(np.fmin.reduce(times)),
        "last": _spelled(np.fmax.reduce(times)),
        "missing": int(np.isnan(times).sum()),
    }


def _spelled(time: float) -> str:
    return f"{np.datetime64(int(time), 's')}Z"


def _time_notes(span: dict[str, Any] | None, strays: Strays) -> list[str]:
    if not span or not span["missing"]:
        return []
    note = f"{span['missing']:,} rows have no usable time, so a replay in time leaves them out."
    if strays.rows:
        examples = " and ".join(_spelled(time)[:-10] for time in strays.examples)
        note += f" Dated far from all the others, as on {examples}: {strays.rows:,}."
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


def checksum(path: Path, algorithm: str = "sha256") -> str:
    with reporting_damage(path), path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


def _names(files: list[Path]) -> str:
    if len(files) > _LISTED_FILES:
        return f"{files[0].name} and {len(files) - 1:,} more files"
    return ", ".join(path.name for path in files)


def _checksums(files: list[Path]) -> dict[str, str]:
    digests = [checksum(path) for path in files]
    if len(files) > _LISTED_FILES:
        return {_names(files): f"sha256:{hashlib.sha256(''.join(digests).encode()).hexdigest()}"}
    names = [path.name for path in files]
    if len(set(names)) < len(names):
        names = [f"{path.parent.name}/{path.name}" for path in files]
    return dict(zip(names, digests, strict=True))
