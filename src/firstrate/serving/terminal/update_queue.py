"""Updating a model file, also while another command does."""

import glob
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firstrate.errors import InputError
from firstrate.files import read_json, remove, write_json

if TYPE_CHECKING:
    from firstrate.serving.model import Model

LAPSE_SECONDS = 600


def update_file(
    path: Path, logs: list[Path], users: Path | None, trust: bool
) -> tuple["Model", "Model"]:
    """The model before and after.

    Rows that are older than a model are lost to it. So each command leaves word of its log, and
    the one whose turn it is takes all of them in the order of time.
    """
    request: dict[str, Any] = {
        "log": [str(log.absolute()) for log in logs],
        "users": users and str(users.absolute()),
    }
    with _waiting(path, request) as own:
        from firstrate.serving.model import Model
        from firstrate.serving.storage.model_file import model_lock

        with model_lock(path):
            before = Model.open(path, trust)
            after = before.update(**request)
            ends: list[tuple[Any, dict[str, Any]]] = [
                (after.now, request),
                *_others(before, path, own),
            ]
            if ends[1:]:
                after = before
                with warnings.catch_warnings(action="ignore"):
                    for _, waiting in sorted(ends, key=lambda end: end[0]):
                        after = after.update(**waiting)
            if after is not before:
                after.save(path)
    return before, after


def _others(model: "Model", path: Path, own: Path) -> list[tuple[Any, dict[str, Any]]]:
    """The requests that wait beside this command's, each with the time that it would bring."""
    found = []
    for file in set(own.parent.glob(f"{glob.escape(_prefix(path))}*")) - {own}:
        # Its own command reports what is wrong with it. A killed command's request lapses.
        with suppress(InputError, OSError), warnings.catch_warnings(action="ignore"):
            status = file.stat()
            if status.st_uid != own.stat().st_uid:  # In a shared folder, anyone could leave word.
                continue
            if time.time() - status.st_mtime > LAPSE_SECONDS:
                remove(file)
                continue
            request = read_json(file)
            found.append((model.update(**request).now, request))
    return found


@contextmanager
def _waiting(path: Path, request: dict[str, Any]) -> Iterator[Path]:
    file = path.resolve().with_name(f"{_prefix(path)}{uuid.uuid4().hex}")
    write_json(file, request)
    try:
        yield file
    finally:
        remove(file)


def _prefix(path: Path) -> str:
    return f".{path.resolve().name}.waiting-"
