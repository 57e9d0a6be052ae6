"""The files that version 0.1.0 wrote. It kept no list of them, so they are known by their form."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from firstrate.files import read_json

_KEY = "[0-9a-f]" * 16
INTERMEDIATES = (
    f"data/raw/{_KEY}/*",
    f"data/prepared/*/{_KEY}",
    f"data/attributes/*/{_KEY}",
    f"data/priors/*/{_KEY}.npz",
    *(
        f"results/*/splits/{order}{_KEY}.parquet"
        for order in ("", "popular-", "resolving-", "informative-")
    ),
    f"results/*/training/fold-*-{_KEY}",
    f"results/*/models/*-{_KEY}.joblib",
    f"results/*/shards/*-{_KEY}/*/[0-9]*-of-*[0-9].parquet",
)
_IN_INTERMEDIATES = re.compile(
    r"(ratings|users|items|descriptions|attributes|training)\.parquet"
    r"|(card|attributes|training)\.json|(rows|postings|similarities)\.\w+\.npy"
)
# A main output: its stamp, and the job's other output.
_PUBLISHED = {
    "scores.parquet": (".stamps/gather", "fits.parquet"),
    "predictions.parquet": (".stamps/predictions",),
    "study.json": (".stamps/describe", "users.parquet"),
    "summary.csv": (".stamps/summarise",),
    "tests.csv": (".stamps/test",),
    "claims.json": (".stamps/claims",),
    "reports/index.html": (".stamps/report", "pages"),
    "reports/studies/*/tables": ("../../.stamps/{parent}.tables",),
    "reports/studies/*/figures": ("../../.stamps/{parent}.plot",),
    "reports/data/*": ("../.stamps/{name}.card",),
    "catalogues/*.npz": (".stamps/{stem}.catalogue",),
}
_MANIFESTS = {"tables": (".csv", ".tex"), "figures": (".svg", ".pdf")}
_PAGES = ("*.html", "files/*/summary.csv", "files/*/tests.csv", "files/*/claims.json")
_BEGINNINGS = {
    "*.html": r"<!doctype html>.*· firstrate</title>",
    "*.parquet": "PAR1",
    "*.npz": "PK",
    "summary.csv": "variant,size,",
    "tests.csv": "variant,size,",
    "*.json": "{",
}
# A stamp is written just after its job's files, but copying a folder takes a while.
SECONDS_AFTER_STAMP = 60


def written(output: Path, is_published: bool) -> tuple[Path | None, list[Path]]:
    """The stamp of the job with this main output, and the files and folders that it made."""
    if not is_published:
        return None, _intermediate(output)
    for pattern, (name, *others) in _PUBLISHED.items():
        place = name.format(parent=output.parent.name, name=output.name, stem=output.stem)
        stamp = output.parent / place
        if output.match(pattern) and stamp.is_file():
            outputs = [output, *(output.parent / other for other in others)]
            folders = [path for path in outputs if path.is_dir()]
            files = [*outputs, *(file for folder in folders for file in _listed(folder))]
            latest = stamp.stat().st_mtime + SECONDS_AFTER_STAMP
            return stamp, [*folders, *(file for file in files if _is_unchanged(file, latest))]
    return None, []


def _intermediate(output: Path) -> list[Path]:
    if output.is_dir():
        return [output, *(it for it in output.iterdir() if _IN_INTERMEDIATES.fullmatch(it.name))]
    if output.match(INTERMEDIATES[0]):  # A download can have any name, so only its log tells.
        log = output.parents[3] / "logs" / "fetch" / f"{output.parent.name}-{output.name}.log"
        return [output] if log.exists() else []
    return [output] if any(map(output.match, INTERMEDIATES)) else []


def _listed(folder: Path) -> Iterator[Path]:
    for pattern in _PAGES:
        yield from folder.glob(pattern)
    for manifest in (folder / f"{name}.json" for name in ("card", *_MANIFESTS)):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            for kind, entries in _sections(manifest.stem, read_json(manifest)):
                yield from (
                    folder / f"{it['name']}{end}" for it in entries for end in _MANIFESTS[kind]
                )
            yield manifest


def _sections(name: str, manifest: dict[str, Any]) -> list[tuple[str, Any]]:
    if name == "card":
        return [(kind, manifest[kind]) for kind in _MANIFESTS]
    return [(name, it["tables"] if name == "tables" else it) for it in manifest.values()]


def _is_unchanged(file: Path, latest: float) -> bool:
    if not file.is_file() or file.stat().st_mtime > latest:
        return False
    with file.open("rb") as stream:
        head = stream.read(1000)
    starts = [start for pattern, start in _BEGINNINGS.items() if file.match(pattern)]
    return not head or all(re.match(start.encode(), head, re.DOTALL) for start in starts)
