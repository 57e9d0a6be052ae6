import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import firstrate as package
from firstrate.errors import InputError
from firstrate.serving.storage.catalogue_format_1 import read_catalogue
from tests.serving.store_models import STORED


def rewritten(file, **changes):
    with np.load(file) as archive:
        arrays = dict(archive)
    np.savez("changed.npz", **arrays | changes)
    return Path("changed.npz")


@pytest.fixture
def old_file(firstrate):
    return Path(shutil.copy(STORED / "release-0.1.0/films.npz", "films.npz"))


def test_a_catalogue_is_a_model_file_that_holds_no_user(catalogue_file):
    with ZipFile(catalogue_file) as archive:
        assert not any(b"user-" in archive.read(name) for name in archive.namelist())
    model = package.load_model(catalogue_file)
    catalogue, row = model.catalogue, model.catalogue.rows["8"]
    names = " ".join(np.array(catalogue.attribute_names)[catalogue.attributes[row] == 1])
    assert (model.method, catalogue.titles[row]) == ("bayes_prior", "Café, Le (2001)")
    assert ("Space" in names, "Old" in names, "Love" in names) == (True, True, False)


def test_a_newer_version_says_so(old_file):
    about = json.dumps({"format": "firstrate catalogue", "version": 2}).encode()
    with pytest.raises(InputError, match=r"version 2 catalogue.*Upgrade"):
        read_catalogue(rewritten(old_file, about=np.frombuffer(about, np.uint8)))


@pytest.mark.parametrize(
    "changes",
    [{"counts": np.zeros(3)}, {"prior": np.array([{}])}, {"prior": np.full((40, 4), np.nan)}],
)
def test_wrong_arrays_and_pickles_are_refused(old_file, changes):
    with pytest.raises(InputError, match="damaged"):
        read_catalogue(rewritten(old_file, **changes))


def test_damage_anywhere_is_reported_or_harmless(old_file):
    whole, table = old_file.read_bytes(), read_catalogue(old_file)[1].table
    flipped = [
        whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] for at in range(0, len(whole), 7)
    ]
    refused = 0
    for content in [b"", b"item,rating\n", whole[: len(whole) // 2], *flipped]:
        old_file.write_bytes(content)
        try:
            np.testing.assert_array_equal(read_catalogue(old_file)[1].table, table)
        except InputError:
            refused += 1
    assert refused > len(flipped) / 2
