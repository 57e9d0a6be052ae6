"""What a user's code really loaded, and whether any of it has changed since.

Source shows the usual imports, but no `sys.path`, `importlib` or data file. So the code is watched
as it runs, through Python's audit events.
"""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from itertools import pairwise
from pathlib import Path
from threading import local
from typing import Any

from firstrate.code_digests import LIBRARY_ROOT
from firstrate.experiment.fingerprints import content_digest, fingerprint
from firstrate.files import cache_folder

# Entries of kind, name and state. The state of something that is missing is empty.
Trace = list[list[str]]

_SYSTEM = ("/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr/lib", "/usr/share", "/System")
_INSTALLED = {"site-packages", "dist-packages"}
_DATA_SUFFIXES = (
    *(".arrow", ".bin", ".cbm", ".csv", ".duckdb", ".faiss", ".feather", ".h5", ".hdf5", ".index"),
    *(".model", ".nc", ".onnx", ".parquet", ".pt", ".safetensors", ".tsv", ".ubj", ".xlsx"),
)
_watches: "list[_Watch]" = []
_thread = local()


@contextmanager
def tracing(
    base: Path, ignored: Iterable[Path] = (), params: Iterable[Any] = ()
) -> Iterator[Trace]:
    """Yield a list that is filled when the block ends. Its paths are relative to `base`.

    `params` are the values that the code is given, which may name data files.
    """
    _listen()
    watch, trace = _Watch(base, ignored), Trace()
    watch.note_named(params, base)
    _watches.append(watch)
    try:
        yield trace
    finally:
        _watches.remove(watch)
    trace += watch.entries()


def has_changed(trace: Trace, base: Path) -> bool:
    return any(_state(kind, name, base) != state for kind, name, state in trace)


def _state(kind: str, name: str, base: Path) -> str:
    path = Path(os.path.normpath(base.absolute() / name))
    with suppress(OSError, metadata.PackageNotFoundError):
        if kind == "package":
            return metadata.version(name)
        if kind == "module":
            entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
            spec = PathFinder.find_spec(
                name, [os.path.abspath(entry) for entry in entries if entry]
            )
            return content_digest(Path(spec.origin)) if spec and spec.origin else ""
        if kind == "folder":
            return fingerprint(sorted(child for child in os.listdir(path) if child[0] not in "._"))
        if path.is_file():
            return content_digest(path)
    return ""


class _Watch:
    def __init__(self, base: Path, ignored: Iterable[Path]) -> None:
        self._base = base
        caches = (cache_folder(), os.environ.get("NUMBA_CACHE_DIR") or cache_folder())
        ours = (LIBRARY_ROOT / "firstrate", *caches, sysconfig.get_path("stdlib"))
        self._ignored = [os.path.abspath(path) for path in (*ignored, *ours, *_SYSTEM)]
        self._read: dict[tuple[str, str], str] = {}
        self._written: set[str] = set()

    def is_users(self, path: Path) -> bool:
        """Whether a file is neither ours nor installed. A package's version stands for those."""
        return _INSTALLED.isdisjoint(path.parts) and not self._is_ignored(path)

    def _is_ignored(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._ignored))

    def note(self, kind: str, path: Path) -> None:
        """Record a path's state before it is read, so that an edit during the run is a change."""
        name = os.path.relpath(path, self._base)
        if kind == "written":
            self._written.add(name)
        elif (kind, name) not in self._read and name not in self._written:
            self._read[kind, name] = _state(kind, name, self._base)

    def note_named(self, values: Iterable[Any], folder: Path) -> None:
        """Compiled libraries open files unseen, so a data file counts as soon as it is named."""
        for value in values:
            if isinstance(value, str) and value.endswith(_DATA_SUFFIXES):
                for path in {Path(os.path.abspath(start / value)) for start in (Path(), folder)}:
                    if os.path.isfile(path) and self.is_users(path):
                        self.note("file", path)

    def entries(self) -> Trace:
        distributions = metadata.packages_distributions()
        found = set()
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if not isinstance(file, str) or name.startswith(("__", "firstrate.", "snakemake")):
                continue
            path = Path(os.path.abspath(file))
            homes = [below for part, below in pairwise(path.parts) if part in _INSTALLED]
            if owners := homes and distributions.get(homes[-1].partition(".")[0]):
                found |= {("package", owner) for owner in owners}
            elif not self._is_ignored(path):
                self.note_named(_strings(path), path.parent)
                self.note("file", path)
                # Another PYTHONPATH can put another file behind the same name.
                if "." not in name and _state("module", name, self._base):
                    found.add(("module", name))
        # What the code writes itself, such as a cache or a count, is no input.
        states = {key: state for key, state in self._read.items() if key[1] not in self._written}
        states |= {key: _state(*key, self._base) for key in found}
        return sorted([*key, state] for key, state in states.items())


def _strings(module: Path) -> Iterator[Any]:
    with suppress(OSError, SyntaxError, ValueError):
        nodes = ast.walk(ast.parse(module.read_bytes() if module.suffix == ".py" else ""))
        yield from (node.value for node in nodes if isinstance(node, ast.Constant))


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watches or getattr(_thread, "is_noting", False):
        return
    if event == "open":
        kind = "written" if arguments[2] & (os.O_WRONLY | os.O_CREAT) else "file"
        target = arguments[0]
    elif event == "os.rename":
        kind, target = "written", arguments[1]
    elif event in ("os.listdir", "os.scandir"):
        kind, target = "folder", arguments[0]
    elif event == "sqlite3.connect":
        kind, target = "file", arguments[0]
    else:
        return
    if not isinstance(target, str | bytes | os.PathLike):
        return
    path = Path(os.path.abspath(os.fsdecode(target)))
    # Python lists the folders that it imports from, whatever else they hold.
    if kind == "folder" and (str(path) in sys.path_importer_cache or _is_on_path(path)):
        return
    _thread.is_noting = True
    try:
        for watch in [watch for watch in _watches if watch.is_users(path)]:
            if "__pycache__" not in path.parts:
                watch.note(kind, path)
            elif kind == "file" and path.suffix == ".pyc":
                # Bytecode is trusted by its source's size and date, which an edit can leave alone.
                raise FileNotFoundError(path)
    finally:
        _thread.is_noting = False


def _is_on_path(folder: Path) -> bool:
    return any(os.path.abspath(entry) == str(folder) for entry in sys.path)
