import json
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

import firstrate as package
from firstrate import InputError
from firstrate.serving.storage.model_file import VERSION
from tests.serving.store_models import STORED
from tests.serving.worlds import SPACE_FAN

NOTEBOOK = """
import firstrate, numpy as np
from sklearn.linear_model import Ridge
from own_ranker import Scaled

class Last:
    def fit(self, training):
        self.count = len(training.items)
    def ask(self, profile, count):
        return np.arange(self.count)[::-1][:count]

class Wide(Ridge):
    pass

data = firstrate.load("films", config={config!r})
for name, method in dict(beside=Scaled, notebook=Wide(), named="own_ranker.Mean").items():
    model = firstrate.fit(method, data, ask=Last, cores=1)
    model.save(name + ".model")
    print(model.recommend({{"10": 9, "11": 2}}).to_json(), model.questions().to_json())
"""
BESIDE = """
from own_helper import scaled

class Scaled:
    def fit(self, training):
        self.counts = training.item_counts
    def score(self, profile):
        return scaled(self.counts)

class Mean:
    def fit(self, X, y):
        self.mean = y.mean()
    def predict(self, X):
        return self.mean + X[:, 0]
"""
ELSEWHERE = """
import firstrate
for name in ("beside", "notebook", "named"):
    model = firstrate.load_model(name + ".model", trust=True)
    print(model.recommend({"10": 9, "11": 2}).to_json(), model.questions().to_json())
"""


@pytest.fixture
def file(data, tmp_path):
    package.fit("popular", data, ask="popular").save(tmp_path / "films.model")
    return tmp_path / "films.model"


def edited(file, old, new):
    with ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in parts["model.json"]
    parts["model.json"] = parts["model.json"].replace(old.encode(), new.encode())
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file


def test_own_code_moves_with_the_file_and_needs_trust(films, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir(), there.mkdir()
    (here / "own_ranker.py").write_text(BESIDE)
    (here / "own_helper.py").write_text("def scaled(counts):\n    return -2.0 * counts\n")
    code = NOTEBOOK.format(config=str(films / "config.yaml"))
    before = subprocess.check_output([sys.executable, "-c", code], cwd=here)
    for made in here.glob("*.model"):
        with pytest.raises(InputError, match="trust=True, or --trust"):
            package.load_model(made.rename(there / made.name))
    assert subprocess.check_output([sys.executable, "-c", ELSEWHERE], cwd=there) == before
    assert len(before.splitlines()) == 3
    with pytest.raises(InputError, match="compiled by Python 2"):
        package.load_model(edited(there / "named.model", '"python": "3', '"python": "2'), True)


def test_only_listed_classes_and_methods_are_built(file, data):
    with pytest.raises(InputError, match="damaged"):
        package.load_model(edited(file, '"fixed questions"', '"pathlib:Path"'), trust=True)
    package.fit("svr", data).save(file)
    with pytest.raises(InputError, match="damaged"):
        package.load_model(edited(file, '"regressor": "svr"', '"regressor": "sklearn.svm.NuSVR"'))


def test_a_newer_version_says_so(file):
    with pytest.raises(InputError, match=f"version {VERSION + 1} model.*Upgrade"):
        package.load_model(edited(file, f'"version": {VERSION}', f'"version": {VERSION + 1}'))


def test_damage_anywhere_is_reported_or_harmless(file):
    whole, expected = file.read_bytes(), package.load_model(file).recommend(SPACE_FAN, 40)
    flipped = [
        whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] for at in range(0, len(whole), 7)
    ]
    refused = 0
    for content in [b"", b"item,rating\n", whole[: len(whole) // 2], *flipped]:
        file.write_bytes(content)
        try:
            assert package.load_model(file).recommend(SPACE_FAN, 40).equals(expected)
        except InputError:
            refused += 1
    assert refused > len(flipped) / 2


def test_saving_replaces_a_model_and_nothing_else(file, firstrate):
    model, before = package.load_model(file), file.read_bytes()
    model.save(file)
    assert file.read_bytes() == before
    for other in (Path("me.csv"), Path(shutil.copy(STORED / "release-0.1.0/films.npz", "."))):
        content = other.read_bytes()
        with pytest.raises(InputError, match="not a firstrate model, so it was left alone"):
            model.save(other)
        assert other.read_bytes() == content
    with pytest.raises(InputError, match="left alone"):
        model.save(file.parent)


def test_the_command_fits_as_python_does(firstrate, films):
    with pytest.raises(InputError, match="left alone"):
        firstrate("fit", "--output", "me.csv")
    said = firstrate("fit", "--method", "ease", "--output", "films.model").stdout
    data = package.load("films", config=films / "config.yaml")
    model = package.fit("ease", data, "given_n", users=10, trials=1, cores=1)
    assert repr(model)[8:-1] in said
    listed = firstrate("recommend", "me.csv", "--format", "json", source=("--model", "films.model"))
    assert [it["item"] for it in json.loads(listed.stdout)] == [*model.recommend(SPACE_FAN)["item"]]


def test_the_command_needs_trust_for_a_configs_own_method(firstrate):
    firstrate("fit", "--method", "backwards", "--output", "own.model")
    with pytest.raises(InputError, match="--trust"):
        firstrate("recommend", "me.csv", source=("--model", "own.model"))
    assert (
        "Film 9 "
        in firstrate("recommend", "me.csv", source=("--model", "own.model", "--trust")).stdout
    )
