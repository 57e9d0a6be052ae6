"""The model file: a ZIP archive of `model.json` and the arrays that it names."""

import json
import pickle
import sys
import zlib
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib.format import read_array, write_array

from firstrate.errors import InputError
from firstrate.files import replacing
from firstrate.serving.model import Model
from firstrate.serving.storage.codec import Encoder, decode

FORMAT = "firstrate model"
# With each step, convert the earlier versions' state in `read_model`, and store new test files.
VERSION = 1
INDEX = "model.json"
PYTHON = "{}.{}".format(*sys.version_info)
DAMAGE = (
    *(AttributeError, BadZipFile, EOFError, LookupError, OSError, RuntimeError, SyntaxError),
    *(TokenError, TypeError, ValueError, zlib.error),
)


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


def write_model(model: Model, path: Path) -> None:
    check_target(path)
    encoder = Encoder()
    index = {"format": FORMAT, "version": VERSION, "model": encoder.encode(model)}
    has_pickle = any(name.endswith(".pickle") for name in encoder.parts)
    if has_pickle:
        index["python"] = PYTHON
    # Nobody can tell what a pickled object has kept.
    holds_histories = has_pickle or getattr(model.recommender, "holds_histories", False)
    with (
        replacing(path.resolve(), owner_only=holds_histories) as scratch,
        ZipFile(scratch, "w") as archive,
    ):
        parts: dict[str, Any] = {INDEX: index} | encoder.parts
        for name, part in parts.items():
            entry, is_array = ZipInfo(name), name.endswith(".npy")
            # Learned weights hardly shrink, and would be slow to open.
            entry.compress_type = ZIP_STORED if is_array and part.itemsize > 1 else ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as stream:
                if is_array:
                    write_array(stream, part, allow_pickle=False)
                else:
                    is_pickle = name.endswith(".pickle")
                    stream.write(part if is_pickle else json.dumps(part, default=list).encode())


def read_model(path: Path, trust: bool = False) -> Model:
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
                    return _unpickled(path, archive.read(name), index["python"], trust)
                return _array(archive, name)

            if isinstance(model := decode(index["model"], part), Model):
                return model
            raise ValueError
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
        return str(_index(archive)["model"]["object"][1]["method"])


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


def _unpickled(path: Path, content: bytes, python: str, trust: bool) -> Any:
    if trust is not True:
        raise InputError(
            f"{path} holds code that is not firstrate's, which would run as it opens. If you "
            "trust whoever made it, pass trust=True, or --trust on the command line."
        )
    if python != PYTHON:
        raise InputError(
            f"{path} holds code compiled by Python {python}, and this is Python {PYTHON}. Use "
            "that version, or fit the model again."
        )
    try:
        return pickle.loads(content)
    except Exception as error:
        raise InputError(
            f"{path} holds code that fails to load here ({type(error).__name__}: {error}). "
            "Install the packages that it was fitted with, or fit it again."
        ) from error
