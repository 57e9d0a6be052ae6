"""Which files under `results/` and `reports/` firstrate has put there.

Only a file that still equals its record is ever replaced or removed. Each of the two folders holds
its own part of the manifest, since people copy and delete them separately.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from firstrate.errors import InputError
from firstrate.experiment import earlier_releases
from firstrate.experiment.fingerprints import content_digest, fingerprint
from firstrate.experiment.jobs import PUBLISHED
from firstrate.experiment.traces import Trace
from firstrate.files import files_in, read_json, remove_empty, set_aside, write_json

FILENAME = ".published.json"
HEAD_BYTES = 32
State = Literal["intact", "missing", "empty", "cut short", "foreign"]


class FileRecord(NamedTuple):
    size: int
    head: str
    digest: str

    @classmethod
    def of(cls, file: Path) -> "FileRecord":
        with file.open("rb") as stream:
            return cls(file.stat().st_size, stream.read(HEAD_BYTES).hex(), content_digest(file))


@dataclass
class Publication:
    """What one job has published."""

    files: dict[str, FileRecord] = field(default_factory=dict)
    key: str | None = None
    """The job's fingerprint, once all of its files are in place."""
    trace: Trace = field(default_factory=list)

    @property
    def contents(self) -> str:
        return fingerprint({name: record.digest for name, record in self.files.items()})


def refusal(paths: Iterable[Path]) -> InputError:
    listed = "".join(f"\n  {path}" for path in sorted(set(paths)))
    return InputError(
        "These are where firstrate's outputs go, but it did not write them, or they have been "
        f"changed since:{listed}\nThey are untouched. Move or delete them, or use another folder."
    )


def _home(name: str) -> str:
    return PUBLISHED[name.partition("/")[0]][0].partition("/")[0]


class Manifest:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.jobs: dict[str, Publication] = {}
        """By `Job.name`."""
        for home in ("results", "reports"):
            if (root / home / FILENAME).is_file():
                for name, saved in read_json(root / home / FILENAME).items():
                    files = {
                        path: FileRecord(*record) for path, record in saved.pop("files").items()
                    }
                    self.jobs[name] = Publication(files, **saved)
            else:
                self._take_over(home)

    def _take_over(self, home: str) -> None:
        for name, files in earlier_releases.published(self.root, home):
            records = {
                file.relative_to(self.root).as_posix(): FileRecord(*record)
                if record
                else FileRecord.of(file)
                for file, record in files.items()
            }
            self.jobs[name] = Publication(records)

    def save(self) -> None:
        for home in {_home(name) for name in self.jobs}:
            part = {name: vars(job) for name, job in self.jobs.items() if _home(name) == home}
            write_json(self.root / home / FILENAME, part)

    def state(self, path: str, record: FileRecord | None) -> State:
        try:
            found = FileRecord.of(self.root / path)
        except (FileNotFoundError, NotADirectoryError):
            return "missing"
        except IsADirectoryError:
            return "foreign"
        if found == record:
            return "intact"
        if record and found.size < record.size and record.head.startswith(found.head):
            return "cut short" if found.size else "empty"
        return "foreign"

    def is_whole(self, name: str) -> bool:
        return all(self.state(*file) == "intact" for file in self.jobs[name].files.items())

    def obstacles(self, name: str, paths: Iterable[str]) -> list[Path]:
        """What a job would have to replace to publish at these paths, and is not ours."""
        files = self.jobs.get(name, Publication()).files
        folders = [path for path in paths if path.endswith("/")]
        found = [
            path
            for path in {*files, *paths} - {*folders}
            if self.state(path, files.get(path)) == "foreign"
        ]
        # A folder that we have written to may also hold the user's files.
        found += [path for path in folders if name not in self.jobs and files_in(self.root / path)]
        parents = (parent for path in paths for parent in (self.root / path).parents)
        return [*(self.root / path for path in found), *filter(Path.is_file, parents)]

    def withdraw(self, name: str) -> None:
        """Remove what a job has published, and nothing else."""
        kept, files = {}, self.jobs.get(name, Publication()).files
        for path, record in files.items():
            match self.state(path, record):
                case "intact" | "empty":
                    (self.root / path).unlink()
                case "cut short":
                    set_aside(self.root / path)
                case "foreign":
                    kept[path] = record
        remove_empty({self.root / folder for path in files for folder in Path(path).parents[:-2]})
        self.jobs[name] = Publication(kept)
