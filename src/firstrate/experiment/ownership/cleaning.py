"""Removing the intermediates that a config no longer needs."""

import re
from collections.abc import Iterator
from pathlib import Path

from firstrate.experiment.ownership import first_release
from firstrate.experiment.ownership.logs import is_job_log
from firstrate.experiment.ownership.receipts import RECEIPTS, Receipt, files_of, remove_empty
from firstrate.experiment.planning.paths import OUTPUT
from firstrate.experiment.planning.plan import Plan
from firstrate.files import SCRATCH_PREFIX, remove

KEY = re.compile(r"(?<![^-/])[0-9a-f]{16}(?![^-/.])")


def clean(plan: Plan, *, dry_run: bool = False) -> dict[Path, int]:
    """Remove them, with their logs and what killed jobs left. Gives each file's size."""
    root = plan.locate("")
    needed = {plan.locate(output) for output in plan.jobs}
    receipts = [Receipt(it, is_published=False) for it in set(_intermediates(root)) - needed]
    loose = [*_logs(root, {job.key for job in plan.jobs.values()}), *_scratch(root)]
    files = [file for it in receipts for file in it.files if it.state(file) == "intact"]
    files += [file for path in loose for file in files_of(path)]
    sizes = {file: file.stat().st_size for file in sorted(files)}
    if not dry_run:
        for receipt in receipts:
            receipt.drop()
        for path in loose:
            remove(path)
        emptied = [*loose, *(receipt.output for receipt in receipts)]
        remove_empty({root / it for path in emptied for it in path.relative_to(root).parents[:-2]})
    return sizes


def _intermediates(root: Path) -> Iterator[Path]:
    for pattern in first_release.INTERMEDIATES:
        yield from (path for path in root.glob(pattern) if not path.name.startswith("."))
    for folder, name in _patterns(intermediate=True):
        for receipt in root.glob(f"{folder}/{RECEIPTS}/{name}.json"):
            yield receipt.parent.with_name(receipt.stem)


def _patterns(*, intermediate: bool) -> Iterator[tuple[str, str]]:
    for pattern in OUTPUT.values():
        if ("{key}" in pattern) == intermediate:
            spelled = re.sub(r"{\w+}", "*", pattern.replace("{key}", "[0-9a-f]" * 16))
            folder, _, name = spelled.rpartition("/")
            yield folder, name


def _scratch(root: Path) -> set[Path]:
    folders = {it for kind in (True, False) for it, _ in _patterns(intermediate=kind)}
    name = f"{SCRATCH_PREFIX}{'[0-9a-f]' * 8}-*"
    return {
        path
        for it in folders
        for inner in ("", f"{RECEIPTS}/")
        for path in root.glob(f"{it}/{inner}{name}")
    }


def _logs(root: Path, keys: set[str]) -> Iterator[Path]:
    for rule in OUTPUT:
        for file in files_of(root / "logs" / rule):
            key = KEY.search(file.relative_to(root).as_posix())
            if key and key[0] not in keys and is_job_log(file, rule):
                yield file
