"""Copying finished entries of the store into `results/` and `reports/`."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from firstrate.experiment.manifest import FileRecord, Manifest, Publication, refusal
from firstrate.experiment.store import Entry
from firstrate.files import atomic, locked, set_aside

LOCK = "results/.store/publishing.lock"


class Delivery(NamedTuple):
    """One job's files, to be published."""

    name: str
    key: str
    entry: str
    made_from_it: list[str]
    """The names of the jobs whose files must not outlive its old ones."""


def publish(root: Path, deliveries: Sequence[Delivery], report_parts: Collection[str]) -> None:
    """The deliveries come after their sources. `report_parts` names what the report is made of."""
    (root / LOCK).parent.mkdir(parents=True, exist_ok=True)
    with locked(root / LOCK):
        manifest = Manifest(root)
        entries = [Entry(root / delivery.entry) for delivery in deliveries]
        blocked = [
            path
            for delivery, entry in zip(deliveries, entries, strict=True)
            for path in manifest.obstacles(delivery.name, list(entry.files))
        ]
        if blocked:
            raise refusal(blocked)
        if report_parts:
            # Studies and data sets that have left the config leave the report too.
            for name in manifest.jobs.keys() - set(report_parts):
                if name.partition("/")[0] in ("tables", "plot", "card"):
                    manifest.withdraw(name)
        for delivery, entry in zip(deliveries, entries, strict=True):
            _deliver(manifest, delivery, entry)


def _deliver(manifest: Manifest, delivery: Delivery, entry: Entry) -> None:
    old = manifest.jobs.get(delivery.name, Publication())
    new = Publication({path: FileRecord.of(entry.folder / path) for path in entry.files})
    if old.key not in (None, delivery.key) or old.contents != new.contents:
        for name in manifest.jobs.keys() & set(delivery.made_from_it):
            manifest.withdraw(name)
        manifest.withdraw(delivery.name)
    # Recorded first, so that a kill at any moment leaves no file of ours unaccounted for.
    manifest.jobs[delivery.name] = new
    manifest.save()
    for path, record in new.files.items():
        state = manifest.state(path, record)
        if state == "cut short":
            set_aside(manifest.root / path)
        if state != "intact":
            with atomic(manifest.root / path) as scratch:
                shutil.copyfile(entry.folder / path, scratch)
    new.key, new.trace = delivery.key, entry.trace
    manifest.save()
