"""The catalogue file: items, attributes and aggregates, with no user's ratings.

It is a NumPy archive that holds no pickle. `about` is UTF-8 JSON, and the rest are plain arrays.
"""

import io
import json
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from firstrate.content.prior import Prior, learn_prior
from firstrate.datasets.data import Data
from firstrate.errors import InputError
from firstrate.files import atomic
from firstrate.scale import Scale
from firstrate.serving.catalogue import Catalogue

FORMAT = "firstrate catalogue"
# Raise it when the layout, or the meaning of the prior's numbers, changes.
VERSION = 1
_DAMAGE = (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error)


def write_catalogue(data: Data, seed: int, target: Path) -> None:
    data = data.established()
    names, attributes = data.attributes
    prior = learn_prior(data.ratings, attributes, data.scale, seed)
    about = {
        "format": FORMAT,
        "version": VERSION,
        **{key: data.card[key] for key in ("source", "credit", "terms", "scale")},
        "items": list(data.items),
        "titles": list(data.titles),
        "attributes": names,
        "is_events": data.is_events,
    }
    with atomic(target) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            about=np.frombuffer(json.dumps(about).encode(), np.uint8),
            attributes=np.packbits(attributes, axis=1),
            prior=prior.table,
            counts=prior.counts,
        )


def read_catalogue(path: Path) -> tuple[Catalogue, Prior]:
    if not path.is_file():
        raise InputError(
            f"There is no file {path}. `firstrate run` writes results/catalogues/DATASET.npz."
        )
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


def _unpacked(about: dict[str, Any], archive: Any) -> tuple[Catalogue, Prior]:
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
    prior, is_events = Prior(table, counts.astype(np.int32)), bool(about.get("is_events"))
    texts = np.array(items, object), np.array(titles, object)
    return Catalogue(*texts, names, attributes, prior.counts, scale, is_events), prior
