"""A job's receipt: the files that it wrote, under which fingerprint, and what it had loaded.

Only a file that still equals its entry is ever deleted. An entry is saved before its file is moved
into place, so that a kill at any moment leaves no file of ours unaccounted for.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from firstrate.errors import InputError
from firstrate.experiment.ownership import first_release
from firstrate.experiment.planning.fingerprints import content_digest
from firstrate.experiment.traces import Trace
from firstrate.files import read_json, write_json

RECEIPTS = ".stamps"
# Snakemake puts this empty file into each folder that is an output.
FOLDER_MARK = ".snakemake_timestamp"
HEAD_BYTES = 32
State = Literal["intact", "missing", "empty", "damaged", "foreign"]


class Entry(NamedTuple):
    size: int
    head: str
    digest: str

    @classmethod
    def of(cls, file: Path) -> "Entry":
        with file.open("rb") as stream:
            return cls(file.stat().st_size, stream.read(HEAD_BYTES).hex(), content_digest(file))


def files_of(output: Path) -> Iterator[Path]:
    """The file itself, or all that a folder holds."""
    found = sorted(output.rglob("*")) if output.is_dir() else [output]
    return (path for path in found if path.is_file() and path.name != FOLDER_MARK)


def refusal(paths: Iterable[Path]) -> InputError:
    listed = "".join(f"\n  {path}" for path in sorted(set(paths)))
    return InputError(
        "These are where firstrate's outputs go, but it did not write them, or they have been "
        f"changed since:{listed}\nThey are untouched. Move or delete them, or use another folder."
    )


class Receipt:
    def __init__(self, output: Path, is_published: bool = True) -> None:
        """Of the job whose main output this is. It is empty if there has been no such job."""
        self.output, self.is_published = output, is_published
        self.file = output.parent / RECEIPTS / f"{output.name}.json"
        self.key: str | None = None
        self.trace: Trace = []
        self._files: dict[Path, Entry] = {}
        self._folders: set[Path] = set()
        self._old_stamp: Path | None = None
        try:
            saved = read_json(self.file)
            self._files = {output.parent / name: Entry(*it) for name, it in saved["files"].items()}
            self._folders = {output.parent / name for name in saved["folders"]}
            self.key, self.trace = saved["key"], saved["trace"]
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self._old_stamp, written = first_release.written(output, is_published)
            self._folders = {path for path in written if path.is_dir()}
            for file in set(written) - self._folders:
                with suppress(FileNotFoundError):
                    self._files[file] = Entry.of(file)

    @property
    def files(self) -> list[Path]:
        return list(self._files)

    def state(self, file: Path) -> State:
        try:
            found = Entry.of(file)
        except (FileNotFoundError, NotADirectoryError):
            return "missing"
        except IsADirectoryError:
            return "foreign"
        written = self._files.get(file)
        if found == written:
            return "intact"
        if written and not found.size:
            return "empty"
        cut_short = written and found.size < written.size and written.head.startswith(found.head)
        # Nobody else picks a name with our fingerprint in it.
        return "damaged" if cut_short or not self.is_published else "foreign"

    def is_whole(self) -> bool:
        return self.output.exists() and all(self.state(it) == "intact" for it in self._files)

    def obstacles(self, outputs: Iterable[Path]) -> list[Path]:
        """What the job would have to replace, and is not ours."""
        found = [file for file in self._files if self.state(file) == "foreign"]
        for output in outputs:
            found += [parent for parent in output.parents if parent.is_file()]
            if self.is_published and output not in {*self._files, *self._folders}:
                found += [output] if any(files_of(output)) else []
        return found

    def place(self, scratch: Path, target: Path) -> None:
        """Move a finished file or folder to `target`, beside whatever others have put there."""
        moves = {target / file.relative_to(scratch): file for file in files_of(scratch)}
        if taken := [file for file in moves if not self._clear(file)]:
            raise refusal(taken)
        self._files |= {file: Entry.of(source) for file, source in moves.items()}
        if scratch.is_dir():
            self._folders.add(target)
        self._save()
        for folder in self._folders | {file.parent for file in moves}:
            folder.mkdir(parents=True, exist_ok=True)
        for file, source in moves.items():
            source.replace(file)

    def sign(self, key: str, trace: Trace) -> None:
        """The job has finished."""
        if self.output not in {*self._files, *self._folders}:
            raise RuntimeError(f"{self.output} was not written through firstrate.files.atomic")
        self.key, self.trace = key, trace
        self._save()

    def discard(self) -> None:
        """Remove what the job wrote, and nothing else."""
        parents = {folder for file in self._files for folder in file.parents}
        self._files = {file: it for file, it in self._files.items() if not self._clear(file)}
        for folder in self._folders:
            with suppress(FileNotFoundError, NotADirectoryError):
                (folder / FOLDER_MARK).unlink()
            remove_empty([folder, *(it for it in parents if folder in it.parents)])
        self._folders = {folder for folder in self._folders if folder.is_dir()}
        self.key, self.trace = None, []
        if self._files or self._folders:
            self._save()
        else:
            self.file.unlink(missing_ok=True)
        if self._old_stamp:
            self._old_stamp.unlink(missing_ok=True)

    def drop(self) -> None:
        """Discard outputs that will not be made again, and the folders that held only them."""
        self.discard()
        remove_empty([self.file.parent, self.output.parent])

    def _clear(self, file: Path) -> bool:
        """Free a path if it is ours to free. A damaged file may hold someone's edits."""
        state = self.state(file)
        with suppress(FileNotFoundError):  # Two jobs can supersede the same output at once.
            if state in ("intact", "empty"):
                file.unlink()
            elif state == "damaged":
                names = (file.with_name(f"{file.name}.damaged-{n}") for n in count(1))
                aside = file.rename(next(name for name in names if not os.path.lexists(name)))
                print(f"{file} is not as it was written. It is kept as {aside}.", file=sys.stderr)
        return state != "foreign"

    def _save(self) -> None:
        home = self.output.parent
        saved = {
            "key": self.key,
            "files": {os.path.relpath(file, home): entry for file, entry in self._files.items()},
            "folders": sorted(os.path.relpath(folder, home) for folder in self._folders),
            "trace": self.trace,
        }
        write_json(self.file, saved)


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
