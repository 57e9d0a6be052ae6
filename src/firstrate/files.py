"""Writing files so that no reader ever sees half of one."""

import errno
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

SCRATCH_PREFIX = ".partial-"


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which becomes `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        yield scratch
        if scratch.is_dir() and target.exists():
            shutil.rmtree(target)
        scratch.replace(target)
    finally:
        remove(scratch)


@contextmanager
def replacing(target: Path, owner_only: bool = False) -> Iterator[Path]:
    """`atomic` for a user's file, which keeps its permissions and its group.

    With `owner_only`, nobody but the owner gets access, whatever the old file allowed.
    """
    old = target.stat() if target.exists() else None
    with atomic(target) as scratch:
        # Others must not be able to open it while it is written either.
        scratch.touch(0o600 if old or owner_only else 0o666)
        yield scratch
        if old:
            for owner in (-1, old.st_uid):
                with suppress(OSError):  # Only a member may give a file to a group.
                    os.chown(scratch, owner, old.st_gid)
            scratch.chmod(stat.S_IMODE(old.st_mode) & (0o700 if owner_only else 0o7777))


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with this process. Without `wait`, a held one raises TimeoutError."""
    from filelock import FileLock, SoftFileLock

    with ExitStack() as held:
        try:
            held.enter_context(FileLock(path, blocking=wait, thread_local=False))
        except OSError as error:
            if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP):
                raise
            # Some network file systems have no flock. There, a file's existence is the lock.
            held.enter_context(SoftFileLock(f"{path}.held", blocking=wait, thread_local=False))
        yield


def remove(path: Path) -> None:
    """A file or folder, which may be gone already."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_empty(folders: Iterable[Path]) -> None:
    """Remove the folders that hold nothing, or only others of them."""
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def files_in(path: Path) -> list[Path]:
    """A file itself, or all the files below a folder."""
    return [
        file for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.is_file()
    ]


def set_aside(damaged: Path) -> None:
    """Rename what is not as it was written, since it may hold someone's edits."""
    names = (damaged.with_name(f"{damaged.name}.damaged-{number}") for number in count(1))
    aside = damaged.rename(next(name for name in names if not os.path.lexists(name)))
    print(f"{damaged} is not as it was written. It is kept as {aside}.", file=sys.stderr)


def write_text(target: Path, text: str) -> None:
    with atomic(target) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def write_parquet(target: Path, frame: Any) -> None:
    """Write a pandas DataFrame."""
    with atomic(target) as scratch:
        frame.to_parquet(scratch, index=False)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def cache_folder() -> Path:
    """Where downloads and compiled code are shared between experiments."""
    return Path(os.environ.get("FIRSTRATE_CACHE") or user_cache_path("firstrate"))
