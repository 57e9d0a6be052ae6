"""Files that users have stored open in every later release."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import firstrate as package
from firstrate.serving.storage.model_file import VERSION
from firstrate.serving.storage.storable import STORABLE
from tests.serving.store_models import STORED, served, small_models

RELEASE = STORED / "release-0.1.0"
ADVICE = (
    "A stored class has changed. Raise model_file.VERSION, convert the earlier state in "
    "read_model, and run `python tests/serving/store_models.py`."
)


def layouts(files):
    """Each stored class's attributes, with what kinds of value they hold."""
    found = {}

    def kind(node, archive):
        if isinstance(node, list):
            return f"[{', '.join(sorted({kind(it, archive) for it in node}))}]"
        if not isinstance(node, dict):
            return "number" if isinstance(node, int | float) else type(node).__name__
        [(tag, content)] = node.items()
        if tag == "object":
            name, state = content
            for key, value in state.items():
                found.setdefault(f"{name}.{key}", set()).add(kind(value, archive))
            found[name] = set()
            return name
        if tag == "part" and content.endswith(".npy"):
            array = np.load(archive.open(content))
            return f"{array.dtype}, {array.ndim}-d"
        return content.partition(".")[2] if tag == "part" else tag + kind(content, archive)

    for file in files:
        with ZipFile(file) as archive:
            kind(json.loads(archive.read("model.json"))["model"], archive)
    return found


@pytest.mark.parametrize("file", sorted(STORED.glob("*/*.model")), ids=lambda it: it.stem)
def test_a_stored_model_serves_what_it_did(file):
    expected = json.loads(file.with_name("served.json").read_text())[file.stem]
    found = served(package.load_model(file))
    assert found["questions"] == expected["questions"], ADVICE
    for scores, before in zip(found["scores"], expected["scores"], strict=True):
        assert scores == pytest.approx(before, rel=1e-4, abs=1e-5), ADVICE


def test_stored_state_changes_only_with_the_version(tmp_path):
    for name, model in small_models().items():
        model.save(tmp_path / f"{name}.model")
    stored = layouts((STORED / f"version-{VERSION}").glob("*.model"))
    assert layouts(tmp_path.glob("*.model")) == stored, ADVICE
    assert STORABLE.keys() <= stored.keys()


def test_the_first_releases_catalogue_and_answers_open(firstrate):
    shutil.copy(RELEASE / "my_ratings.csv", "my_ratings.csv")
    source = "--catalogue", RELEASE / "films.npz"
    words = "recommend", "my_ratings.csv", "--format", "json"
    listed = json.loads(firstrate(*words, source=source).stdout)
    before = json.loads((RELEASE / "list.json").read_text())
    assert [it["item"] for it in listed] == [it["item"] for it in before]
    assert [it["score"] for it in listed] == pytest.approx([it["score"] for it in before], abs=1e-3)

    answers = Path("my_ratings.csv").read_text()
    assert "so far: 3" in firstrate("ask", typed="7\n", source=source).stdout
    lines = Path("my_ratings.csv").read_text().splitlines()
    assert lines[:-1] == answers.splitlines()
    assert len({line.split(",")[0] for line in lines}) == len(lines)
