"""An entry of the store: a folder, named by its fingerprint, that appears whole or not at all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from firstrate.experiment.fingerprints import content_digest, fingerprint
from firstrate.experiment.traces import Trace, has_changed
from firstrate.files import atomic, files_in, read_json, remove_empty, write_json

RECEIPT = "receipt.json"


class Entry:
    """What is on disk at a job's place. Its receipt is read once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            receipt = read_json(folder / RECEIPT)
        except (OSError, ValueError):
            receipt = {}
        self.files: dict[str, str] = receipt.get("files", {})
        """The SHA-256 of each file, by its path within the entry."""
        self.trace: Trace = receipt.get("trace", [])
        """What a user's code loaded, in this job or in one before it."""
        self.sources: dict[str, str] = receipt.get("sources", {})
        """The `contents` of the published entries that it was made from, by folder name."""

    @property
    def contents(self) -> str:
        return fingerprint(self.files)

    @cached_property
    def is_whole(self) -> bool:
        found = ((self.folder / name, digest) for name, digest in self.files.items())
        return bool(self.files) and all(
            file.is_file() and content_digest(file) == digest for file, digest in found
        )

    @property
    def is_published(self) -> bool:
        """A published job writes each file under the path at which it is published."""
        return all(name.startswith(("results/", "reports/")) for name in self.files)

    def is_current(self, base: Path) -> bool:
        """Whether it is whole, and all that it loaded, from the folder `base`, is as it was."""
        return self.is_whole and not has_changed(self.trace, base)


@contextmanager
def writing(folder: Path, inputs: Sequence[Entry] = ()) -> Iterator[tuple[Path, Trace]]:
    """Yield a scratch folder that becomes the entry, and a list to add the job's own trace to.

    The files of published inputs are linked into it, so a job finds them as a user would.
    """
    published = [entry for entry in inputs if entry.is_published]
    with atomic(folder) as scratch:
        scratch.mkdir()
        links = {scratch / name: entry.folder / name for entry in published for name in entry.files}
        for link, file in links.items():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file.absolute())
        # Handed on, so that a result knows what it rests on even once its inputs are deleted.
        trace = [loaded for entry in inputs for loaded in entry.trace]
        yield scratch, trace
        for link in links:
            link.unlink()
        remove_empty(scratch.glob("*/**/"))
        files = {
            file.relative_to(scratch).as_posix(): content_digest(file) for file in files_in(scratch)
        }
        sources = {entry.folder.name: entry.contents for entry in published}
        loaded = sorted(set(map(tuple, trace)))
        write_json(scratch / RECEIPT, {"files": files, "trace": loaded, "sources": sources})
