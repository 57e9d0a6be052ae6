"""The model file: a ZIP archive of `model.json` and the arrays that it names."""

import json
import pickle
import sys
import zlib
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from numpy.lib.format import read_array, write_array

from firstrate.errors import InputError
from firstrate.files import locked, replacing
from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.storage import model_format_1
from firstrate.serving.storage.state import flatten, restore

FORMAT = "firstrate model"
# With each step, migrate the earlier versions in `read_model`, and store new test files.
VERSION = 2
INDEX = "model.json"
# A larger array of numbers would be slow to open if it were packed.
MOST_PACKED_BYTES = 8_000_000
PYTHON = "{}.{}".format(*sys.version_info)
DAMAGE = (
    *(AttributeError, BadZipFile, EOFError, LookupError, OSError, RuntimeError, SyntaxError),
    *(TokenError, TypeError, ValueError, zlib.error),
)


class Contents(NamedTuple):
    facts: dict[str, Any]
    """Plain data, such as the method's name."""
    catalogue: ServedCatalogue
    parts: dict[str, Any]
    """The fitted `recommender`, and the asking `strategies` by name."""


def check_target(path: Path) -> None:
    """Refuse a place where writing would destroy something other than a model."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        with ZipFile(path) as archive:
            _index(archive)
    except DAMAGE:
        raise InputError(
            f"{path} exists and is not a firstrate model, so it was left alone. Choose another "
            "name, or delete it."
        ) from None


def model_lock(path: Path) -> AbstractContextManager[None]:
    """The commands hold this while they replace a model, so that none undoes another's work."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    return locked(path.with_name(f".{path.name}.lock"))


def write_model(contents: Contents, path: Path) -> None:
    check_target(path)
    files: dict[str, Any] = {}
    index = {"format": FORMAT, "version": VERSION, "facts": contents.facts}
    index["catalogue"] = flatten(contents.catalogue.state(), "catalogue", files)
    index["parts"] = {name: flatten(part, name, files) for name, part in contents.parts.items()}
    has_pickle = any(name.endswith(".pickle") for name in files)
    if has_pickle:
        index["python"] = PYTHON
    # Nobody can tell what a pickled object has kept.
    holds_histories = has_pickle or contents.parts["recommender"].holds_histories
    with (
        replacing(path.resolve(), holds_histories) as scratch,
        ZipFile(scratch, "w", compresslevel=1) as archive,
    ):
        parts: dict[str, Any] = {INDEX: index} | files
        for name, part in parts.items():
            is_array = name.endswith(".npy")
            is_large = is_array and part.itemsize > 1 and part.nbytes > MOST_PACKED_BYTES
            archive.compression = ZIP_STORED if is_large else ZIP_DEFLATED
            with archive.open(name, "w", force_zip64=True) as stream:
                if is_array:
                    write_array(stream, part, allow_pickle=False)
                else:
                    is_pickle = name.endswith(".pickle")
                    stream.write(part if is_pickle else json.dumps(part, default=list).encode())


def read_model(path: Path, trust: bool = False) -> Contents:
    if not path.is_file():
        raise InputError(f"There is no file {path}. `firstrate fit --output FILE` writes a model.")
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            index = _index(archive)
            if index["version"] > VERSION:
                raise InputError(
                    f"{path} is a version {index['version']} model, and this firstrate reads up "
                    f"to version {VERSION}. Upgrade firstrate, or fit the model again."
                )

            @cache
            def part(name: str) -> Any:
                if name.endswith(".pickle"):
                    return _unpickled(path, archive.read(name), index, trust)
                return _array(archive, name)

            trees = model_format_1.migrated(index, part) if index["version"] == 1 else index
            catalogue = ServedCatalogue.from_state(restore(trees["catalogue"], part, None))
            return Contents(trees["facts"], catalogue, restore(trees["parts"], part, catalogue))
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(
                f"{path} is damaged, or is not a firstrate model. Copy or fit it again."
            ) from error


def method_in(path: Path) -> str | None:
    """The name of the method in a model file, if there is such a file. No code in it is run."""
    if not path.is_file() or not path.stat().st_size:
        return None
    with ZipFile(path) as archive:
        index = _index(archive)
    return model_format_1.method_name(index) if index["version"] == 1 else index["facts"]["method"]


def _index(archive: ZipFile) -> Any:
    index = json.loads(archive.read(INDEX))
    if index["format"] != FORMAT:
        raise ValueError
    return index


def _array(archive: ZipFile, name: str) -> Any:
    if name.endswith(".json"):
        return np.array(json.loads(archive.read(name)), object)
    with archive.open(name) as stream:
        array = read_array(stream, allow_pickle=False)
        # The checksum is compared only at the end.
        if stream.read(1):
            raise ValueError
    return array


def _unpickled(path: Path, content: bytes, index: dict[str, Any], trust: bool) -> Any:
    if trust is not True:
        raise InputError(
            f"{path} holds code that is not firstrate's, which would run as it opens. If you "
            "trust whoever made it, pass trust=True, or --trust on the command line."
        )
    if (python := index["python"]) != PYTHON:
        raise InputError(
            f"{path} holds code compiled by Python {python}, and this is Python {PYTHON}. Use "
            "that version, or fit the model again."
        )
    try:
        return model_format_1.unpickle(content) if index["version"] == 1 else pickle.loads(content)
    except Exception as error:
        raise InputError(
            f"{path} holds code that fails to load here ({type(error).__name__}: {error}). "
            "Install the packages that it was fitted with, or fit it again."
        ) from error
