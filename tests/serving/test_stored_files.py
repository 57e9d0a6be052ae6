"""Files that users have stored open in every later release."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

import firstrate as package
from firstrate.methods.own import OwnModel
from firstrate.serving.storage.model_file import PYTHON, VERSION
from firstrate.serving.storage.state import KINDS
from firstrate.serving.storage.themed_experts import ThemedExperts
from tests.serving.store_models import STORED, served, small_models

RELEASE = STORED / "release-0.1.0"
ADVICE = (
    "A stored state has changed. Raise model_file.VERSION, convert the earlier state in "
    "read_model, and run `python tests/serving/store_models.py`."
)


@pytest.mark.parametrize("file", sorted(STORED.glob("version-*/*.model")), ids=lambda it: it.stem)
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


def test_the_stored_files_hold_every_kind_of_state_as_it_is_written_now(tmp_path):
    def names(files):
        found = set()

        def note(state):
            found.update((state["$kind"], name) for name in state if "$kind" in state)
            return state

        for file in files:
            json.loads(ZipFile(file).read("model.json"), object_hook=note)
        return found

    for name, model in small_models().items():
        model.save(tmp_path / f"{name}.model")
    stored = names((STORED / f"version-{VERSION}").glob("*.model"))
    assert names(tmp_path.glob("*.model")) == stored, ADVICE
    assert KINDS.keys() - {kind for kind, _ in stored} == {OwnModel.KIND, ThemedExperts.KIND}


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("release-0.2.0/*.model")), ids=lambda file: file.stem
)
def test_a_model_of_format_1_keeps_its_lists_also_when_saved_again(file, tmp_path):
    with ZipFile(file) as archive:
        python = json.loads(archive.read("model.json")).get("python", PYTHON)
    if python != PYTHON:
        pytest.skip(f"It holds code compiled by Python {python}.")
    answers, expected = json.loads(file.with_name("lists.json").read_text())[file.stem]
    model = package.load_model(file, trust=True)
    model.save(tmp_path / "again.model")
    for opened in (model, package.load_model(tmp_path / "again.model", trust=True)):
        listed = opened.recommend(answers, 8)
        assert dict(zip(listed["item"], listed["score"], strict=True)) == pytest.approx(
            expected, rel=1e-4
        )
