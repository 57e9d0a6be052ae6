"""The catalogue files of 0.1.0 and 0.2.0, which are now model files.

Each is a NumPy archive without pickles. `about` is UTF-8 JSON, and the rest are plain arrays.
"""

import io
import json
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from firstrate.content.prior import Prior
from firstrate.core.catalogue import Catalogue
from firstrate.errors import InputError
from firstrate.scale import Scale
from firstrate.serving.served_catalogue import ServedCatalogue

FORMAT = "firstrate catalogue"
VERSION = 1
_DAMAGE = (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error)


def is_catalogue_of_format_1(path: Path) -> bool:
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        return "about.npy" in archive.namelist()
    return False


def read_catalogue(path: Path) -> tuple[ServedCatalogue, Prior]:
    content = io.BytesIO(path.read_bytes())
    try:
        with np.load(content, allow_pickle=False) as archive:
            about = json.loads(archive["about"].tobytes())
            if about["format"] != FORMAT:
                raise ValueError
            if about["version"] == VERSION:
                return _unpacked(about, archive)
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not a firstrate catalogue. Copy or export it again."
        ) from error
    raise InputError(
        f"{path} is a version {about['version']!r} catalogue, and this firstrate reads version "
        f"{VERSION}. Upgrade firstrate, or export the catalogue again."
    )


def _unpacked(about: dict[str, Any], archive: Any) -> tuple[ServedCatalogue, Prior]:
    items, titles, names = ([*map(str, about[key])] for key in ("items", "titles", "attributes"))
    bits, table, counts = archive["attributes"], archive["prior"], archive["counts"]
    scale = Scale(**about["scale"])
    if not (
        bits.shape == (len(items), (len(names) + 7) // 8)
        and table.shape[:-1] == counts.shape == (len(titles),) == (len(items),)
        and table.shape[1] >= 2
        and np.isfinite(table).all()
        and 0 < scale.step <= scale.span
    ):
        raise ValueError
    attributes = np.unpackbits(bits, axis=1, count=len(names))
    prior = Prior(table, counts.astype(np.int32))
    described = replace(
        Catalogue.of(items, titles, scale),
        attribute_names=names,
        attributes=attributes,
        is_events=bool(about.get("is_events")),
    )
    return ServedCatalogue.counted(described, prior.counts), prior
