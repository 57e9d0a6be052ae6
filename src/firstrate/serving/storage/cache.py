"""Prepared data and fitted models, built on first use and kept until they are out of date."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from firstrate.code_digests import LIBRARY_ROOT
from firstrate.errors import InputError
from firstrate.experiment.traces import has_changed, tracing
from firstrate.files import cache_folder, locked, read_json, remove, write_json
from firstrate.serving.model import Model
from firstrate.serving.storage.model_file import read_model, write_model

# A run's copy of the data may come and go. The key already follows the files that it was made from.
_PREPARED = (Path("data/prepared"), Path("data/attributes"))


class Cache:
    """Each entry keeps only its latest version, so that edits do not fill the disk."""

    def __init__(self, name: str) -> None:
        self._home = cache_folder() / "serving" / name

    def folder(self, entry: str, key: str, build: Callable[[Path], Any]) -> Path:
        """`build` makes its folder appear whole or not at all."""
        target = self._home / entry / key
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked(self._home / f"{entry}.lock"):
            if not target.exists():
                build(target)
                for other in set(target.parent.iterdir()) - {target}:
                    remove(other)
        return target

    def model(
        self, entry: str, key: str, fit: Callable[[], Model], base: Path, params: Iterable[Any]
    ) -> Model:
        """A model also depends on our code, and on whatever its fit imported and read.

        `base` is where the user's paths start, and `params` may name their files.
        """
        file, record = (self._home / f"{entry}.{suffix}" for suffix in ("model", "json"))
        self._home.mkdir(parents=True, exist_ok=True)
        with locked(self._home / f"{entry}.lock"):
            with suppress(OSError, ValueError):  # What is missing or damaged is made again.
                stored, trace = read_json(record)
                if stored == [key, _our_code()] and not has_changed(trace, base):
                    return read_model(file, trust=True)
            remove(record)
            remove(file)
            with tracing(base, [*_PREPARED, self._home], params) as trace:
                model = fit()
            with suppress(InputError):  # Code that cannot be stored is fitted on each use.
                write_model(model, file)
                write_json(record, [[key, _our_code()], trace])
        return model


@cache
def _our_code() -> str:
    """Reading all of it is quicker than following the imports."""
    files = sorted((LIBRARY_ROOT / "firstrate").rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
