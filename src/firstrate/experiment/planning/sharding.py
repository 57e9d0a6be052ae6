"""Cutting a family's work into jobs: blocks of users, for the sizes not yet evaluated."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from math import ceil
from pathlib import Path

from firstrate.experiment.jobs import Job

SECONDS_A_SHARD = 20
# Each shard of a replay sorts and learns its period's rows anew. So its lists must grow with the
# log too, or the study's time would grow with the log's square.
SECONDS_A_REPLAYED_RATING = 2.5e-6
MOST_SHARDS = 128
RANGES_A_NAME = 16
_PART = r"(\d+(?:[-_]\d+)*)\.(\d+)-of-(\d+)"


def spell_sizes(sizes: Iterable[int]) -> list[str]:
    """Folder names that hold these sizes, each short enough for any file system.

    >>> spell_sizes([1, 2, 3, 5, 10])
    ['1-3_5_10']
    """
    runs = [[s for _, s in run] for _, run in groupby(enumerate(sizes), lambda p: p[1] - p[0])]
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ["_".join(ranges[i : i + RANGES_A_NAME]) for i in range(0, len(ranges), RANGES_A_NAME)]


def read_sizes(name: str) -> list[int]:
    ranges = [part.split("-") for part in name.split("_")]
    return [size for ends in ranges for size in range(int(ends[0]), int(ends[-1]) + 1)]


def shard_of(family: Job, users: int, sizes: str, shard: int, shards: int) -> Job:
    """One part of a family, whose `cells` and `seconds` are those of one user at one size."""
    listed = read_sizes(sizes)
    share = len(range(shard - 1, users, shards)) * len(listed)
    return replace(
        family,
        part=f"{sizes}.{shard}-of-{shards}",
        context=family.context | {"sizes": listed, "shard": shard, "shards": shards},
        cells=family.cells * share,
        seconds=family.seconds * share,
    )


def shard_named(family: Job, users: int, entry: str) -> Job | None:
    """The shard that has this entry, if it is one of the family's."""
    found = re.fullmatch(f"{re.escape(family.entry)}-{_PART}", entry)
    return shard_of(family, users, found[1], int(found[2]), int(found[3])) if found else None


def plan_shards(
    family: Job, users: int, ratings: float, sizes: list[int], shards: int | None, root: Path
) -> Iterator[tuple[Job, list[int]]]:
    """The shards that cover `sizes`, each with its sizes that are not wanted from it."""
    missing = set(sizes)
    blocks = []
    for name, count in _finished(family, root):
        if useful := missing.intersection(read_sizes(name)):
            blocks.append((name, count, sorted(set(read_sizes(name)) - useful)))
            missing -= useful
    is_replay = {"training", "prepared"} <= family.after.keys()
    seconds_a_shard = max(SECONDS_A_SHARD, is_replay * ratings * SECONDS_A_REPLAYED_RATING)
    for name in spell_sizes(sorted(missing)):
        seconds = family.seconds * users * len(read_sizes(name))
        count = shards or min(ceil(seconds / seconds_a_shard), users, MOST_SHARDS)
        blocks.append((name, count, []))
    for name, count, skipped in blocks:
        for shard in range(1, count + 1):
            yield shard_of(family, users, name, shard, count), skipped


def _finished(family: Job, root: Path) -> list[tuple[str, int]]:
    """The complete sets of shards on disk, those with the most sizes first."""
    stem = root / family.entry
    found: dict[tuple[str, int], set[int]] = {}
    for entry in stem.parent.glob(f"{stem.name}-*"):
        if part := re.fullmatch(_PART, entry.name.removeprefix(f"{stem.name}-")):
            found.setdefault((part[1], int(part[3])), set()).add(int(part[2]))
    complete = [block for block, parts in found.items() if len(parts) == block[1]]
    return sorted(complete, key=lambda block: (-len(read_sizes(block[0])), block))
