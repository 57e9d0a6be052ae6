"""Removing what the store holds for settings that the config no longer has."""

import re
from collections.abc import Iterator
from pathlib import Path

from firstrate.experiment import earlier_releases
from firstrate.experiment.jobs import DATA_RULES, PUBLISHED, STEP_RULES, STORE
from firstrate.experiment.manifest import Manifest
from firstrate.experiment.planning.plan import Plan
from firstrate.experiment.store import RECEIPT
from firstrate.files import SCRATCH_PREFIX, files_in, remove, remove_empty

KEY = re.compile(r"(?<![^-/])[0-9a-f]{16}(?![^-/.])")


def clean(plan: Plan, *, dry_run: bool = False) -> dict[Path, int]:
    """Remove those entries, their logs, and what killed jobs left. Gives each file's size."""
    root = plan.root
    published = {root / path for job in Manifest(root).jobs.values() for path in job.files}
    unwanted = {*_entries(root), *_logs(plan), *earlier_releases.intermediates(root)} - published
    unwanted -= {root / entry for entry in plan.jobs}
    for home in ("data", "results", "reports"):
        unwanted |= {*(root / home).rglob(f"{SCRATCH_PREFIX}{'[0-9a-f]' * 8}-*")}
    sizes = {file: file.stat().st_size for path in sorted(unwanted) for file in files_in(path)}
    if not dry_run:
        for path in unwanted:
            remove(path)
        remove_empty(
            {root / folder for path in unwanted for folder in path.relative_to(root).parents[:-2]}
        )
    return sizes


def _entries(root: Path) -> Iterator[Path]:
    for home in ("data", "results"):
        for receipt in root.glob(f"{home}/{STORE}/*/*/*/{RECEIPT}"):
            if ".damaged-" not in receipt.parent.name:
                yield receipt.parent


def _logs(plan: Plan) -> Iterator[Path]:
    """Nobody else gives a file a name with one of our fingerprints in it."""
    keys = {job.key for job in plan.jobs.values()}
    for rule in (*DATA_RULES, *STEP_RULES, *PUBLISHED):
        for file in files_in(plan.root / "logs" / rule):
            key = KEY.search(file.relative_to(plan.root).as_posix())
            if key and key[0] not in keys and file.suffix in (".log", ".tsv"):
                yield file
