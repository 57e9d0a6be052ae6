import json
from pathlib import Path

import numpy as np
import pytest

from firstrate.errors import InputError
from firstrate.serving.storage.catalogue_file import read_catalogue


def rewritten(file, **changes):
    with np.load(file) as archive:
        arrays = dict(archive)
    np.savez("changed.npz", **arrays | changes)
    return Path("changed.npz")


def test_it_holds_a_row_an_item_and_no_user(catalogue_file):
    with np.load(catalogue_file, allow_pickle=False) as archive:
        assert b"user-" not in archive["about"].tobytes()
        assert {len(archive[name]) for name in archive if name != "about"} == {40}
    catalogue, _ = read_catalogue(catalogue_file)
    row = catalogue.rows["8"]
    names = " ".join(np.array(catalogue.attribute_names)[catalogue.attributes[row] == 1])
    assert catalogue.titles[row] == "Café, Le (2001)"
    assert ("Space" in names, "Old" in names, "Love" in names) == (True, True, False)


def test_a_newer_version_says_so(catalogue_file):
    about = json.dumps({"format": "firstrate catalogue", "version": 2}).encode()
    with pytest.raises(InputError, match=r"version 2 catalogue.*Upgrade"):
        read_catalogue(rewritten(catalogue_file, about=np.frombuffer(about, np.uint8)))


@pytest.mark.parametrize(
    "changes",
    [{"counts": np.zeros(3)}, {"prior": np.array([{}])}, {"prior": np.full((40, 4), np.nan)}],
)
def test_wrong_arrays_and_pickles_are_refused(catalogue_file, changes):
    with pytest.raises(InputError, match="damaged"):
        read_catalogue(rewritten(catalogue_file, **changes))


def test_damage_anywhere_is_reported_or_harmless(catalogue_file):
    whole, table = catalogue_file.read_bytes(), read_catalogue(catalogue_file)[1].table
    flipped = [
        whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] for at in range(0, len(whole), 7)
    ]
    refused = 0
    for content in [b"", b"item,rating\n", whole[: len(whole) // 2], *flipped]:
        catalogue_file.write_bytes(content)
        try:
            np.testing.assert_array_equal(read_catalogue(catalogue_file)[1].table, table)
        except InputError:
            refused += 1
    assert refused > len(flipped) / 2
