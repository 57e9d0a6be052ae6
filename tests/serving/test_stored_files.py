"""Files that users have stored open in every later release."""

import json
import shutil
from pathlib import Path

import pytest

import firstrate as package
from tests.serving.store_models import STORED, served

RELEASE = STORED / "release-0.1.0"
ADVICE = (
    "A stored class has changed. Raise model_file.VERSION, convert the earlier state in "
    "read_model, and run `python tests/serving/store_models.py`."
)


@pytest.mark.parametrize("file", sorted(STORED.glob("*/*.model")), ids=lambda it: it.stem)
def test_a_stored_model_serves_what_it_did(file):
    expected = json.loads(file.with_name("served.json").read_text())[file.stem]
    found = served(package.load_model(file))
    assert found["questions"] == expected["questions"], ADVICE
    for scores, before in zip(found["scores"], expected["scores"], strict=True):
        # A short list has since been filled up.
        listed = dict(list(scores.items())[: len(before)])
        assert listed == pytest.approx(before, rel=1e-4, abs=1e-5), ADVICE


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
