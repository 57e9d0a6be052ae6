"""The files that 0.1.0 and 0.2.0 wrote, which a run takes as its own.

0.2.0 left a receipt for each job in `.stamps/`. 0.1.0 kept no list, so its files are known by their
names, their dates and their first bytes.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from firstrate.files import read_json

Records = dict[Path, list[Any] | None]
"""Files with their size, first bytes and digest, where those were recorded."""

_STAMPS = ".stamps"
# For each rule: its main output, its stamp in 0.1.0, and its second output then.
_PUBLISHED = {
    "gather": ("results/*/scores.parquet", ".stamps/gather", "fits.parquet"),
    "predictions": ("results/*/predictions.parquet", ".stamps/predictions"),
    "describe": ("results/*/study.json", ".stamps/describe", "users.parquet"),
    "summarise": ("results/*/summary.csv", ".stamps/summarise"),
    "test": ("results/*/tests.csv", ".stamps/test"),
    "claims": ("results/*/claims.json", ".stamps/claims"),
    "tables": ("reports/studies/*/tables", "../../.stamps/{}.tables"),
    "plot": ("reports/studies/*/figures", "../../.stamps/{}.plot"),
    "card": ("reports/data/*", "../.stamps/{}.card"),
    "report": ("reports/index.html", ".stamps/report", "pages"),
}
_KEY = "[0-9a-f]" * 16
_INTERMEDIATES = (
    f"data/raw/{_KEY}/*",
    f"data/prepared/*/{_KEY}",
    f"data/attributes/*/{_KEY}",
    f"data/priors/*/{_KEY}.npz",
    f"results/*/splits/*{_KEY}.parquet",
    f"results/*/training/fold-*-{_KEY}",
    f"results/*/models/*-{_KEY}.joblib",
    f"results/*/shards/*-{_KEY}/*/[0-9]*-of-*[0-9].parquet",
)
_IN_INTERMEDIATES = re.compile(
    r"(ratings|revisions|users|items|descriptions|attributes|training)\.parquet"
    r"|(card|attributes|training)\.json|[\w.]+\.npy|\.snakemake_timestamp"
)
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


def published(root: Path, home: str) -> Iterator[tuple[str, Records]]:
    """The `Job.name` and the files of each job that has published under `results` or `reports`."""
    for rule, (pattern, stamp, *others) in _PUBLISHED.items():
        owners = [path.name for path in root.glob(pattern.partition("*")[0] + "[!.]*")]
        for owner in (owners if "*" in pattern else ["all"]) if pattern.startswith(home) else []:
            output = root / pattern.replace("*", owner)
            outputs = [output, *(output.parent / name for name in others)]
            files = _by_receipt(output) or _by_form(outputs, output.parent / stamp.format(owner))
            if files:
                yield f"{rule}/{owner}", files


def intermediates(root: Path) -> Iterator[Path]:
    """The files that those releases kept for later jobs, with their receipts."""
    for pattern in _INTERMEDIATES:
        for output in root.glob(pattern):
            if output.is_dir():
                yield from (
                    file for file in output.iterdir() if _IN_INTERMEDIATES.fullmatch(file.name)
                )
            elif pattern != _INTERMEDIATES[0] or _was_downloaded(root, output):
                yield output
            if _receipt_of(output).is_file():
                yield _receipt_of(output)


def _was_downloaded(root: Path, file: Path) -> bool:
    """A download can have any name, so only its log or its receipt tells."""
    log = root / "logs" / "fetch" / f"{file.parent.name}-{file.name}.log"
    return log.exists() or _receipt_of(file).exists()


def _receipt_of(output: Path) -> Path:
    return output.parent / _STAMPS / f"{output.name}.json"


def _by_receipt(output: Path) -> Records:
    try:
        files = read_json(_receipt_of(output))["files"]
    except (OSError, ValueError):
        return {}
    return {output.parent / name: record for name, record in files.items()}


def _by_form(outputs: list[Path], stamp: Path) -> Records:
    if not stamp.is_file():
        return {}
    files = [
        *outputs,
        *(file for folder in filter(Path.is_dir, outputs) for file in _listed(folder)),
    ]
    latest = stamp.stat().st_mtime + SECONDS_AFTER_STAMP
    return dict.fromkeys(file for file in files if _is_unchanged(file, latest))


def _listed(folder: Path) -> Iterator[Path]:
    for pattern in _PAGES:
        yield from folder.glob(pattern)
    for manifest in (folder / f"{name}.json" for name in ("card", *_MANIFESTS)):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            for kind, entries in _sections(manifest.stem, read_json(manifest)):
                yield from (
                    folder / f"{entry['name']}{end}"
                    for entry in entries
                    for end in _MANIFESTS[kind]
                )
            yield manifest


def _sections(name: str, manifest: dict[str, Any]) -> list[tuple[str, Any]]:
    if name == "card":
        return [(kind, manifest[kind]) for kind in _MANIFESTS]
    return [
        (name, section["tables"] if name == "tables" else section) for section in manifest.values()
    ]


def _is_unchanged(file: Path, latest: float) -> bool:
    if not file.is_file() or file.stat().st_mtime > latest:
        return False
    with file.open("rb") as stream:
        head = stream.read(1000)
    starts = [start for pattern, start in _BEGINNINGS.items() if file.match(pattern)]
    return not head or all(re.match(start.encode(), head, re.DOTALL) for start in starts)
