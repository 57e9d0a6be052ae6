"""A run removes and replaces only what it wrote, and trusts only what is as it wrote it."""

import os
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from firstrate.experiment.freshness import Freshness
from firstrate.experiment.manifest import Manifest
from firstrate.files import files_in
from tests.project import FIRSTRATE, SCORES, SNAKEMAKE

BARE = [*SNAKEMAKE, "--configfile", "config.yaml", "--"]
OURS = ("data", "logs", "reports", "results")


def leave_notes(project):
    """A file of the user's in every folder of ours."""
    folders = [
        it
        for name in OURS
        for it in (project.folder / name).glob("**/")
        if ".store" not in it.parts
    ]
    notes = [folder / "notes.txt" for folder in folders]
    for note in notes:
        note.write_text("mine")
    return notes


def survive(files):
    return all(file.read_text() == "mine" for file in files)


@pytest.fixture(params=["0.1.0", "0.2.0"])
def released(project, request):
    """The small experiment, with fewer methods, as an earlier release ran it."""
    with tarfile.open(Path(__file__).with_name(f"written-by-{request.param}.tar.xz")) as archive:
        archive.extractall(project.folder, filter="data")
    return project


def test_files_in_the_way_are_named_before_any_work(project):
    in_the_way = ["reports/index.html", "reports/pages/chapter.md", "results/taste/summary.csv"]
    mine = [project.folder / it for it in (*in_the_way, "logs/run.lock", "logs/failures/a.txt")]
    for file in mine:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    for output in (project.run(fails=True), project.run(command=BARE, fails=True)):
        assert all(f"  {it.removesuffix('/chapter.md')}\n" in output for it in in_the_way)
    assert survive(mine) and not (project.folder / "data").exists()


def test_added_files_survive_bare_snakemake_a_dropped_study_and_clean(finished):
    notes = leave_notes(finished)
    del finished.config["studies"]["taste"]
    # A profile here displaces ours, and must take no safeguard with it.
    (finished.folder / "profiles/default").mkdir(parents=True)
    (finished.folder / "profiles/default/config.yaml").write_text("scheduler: greedy\n")
    finished.save().run(command=[*BARE[:-1], "--forceall"])
    assert list(files_in(finished.folder / "reports/studies/taste/tables")) == [
        finished.folder / "reports/studies/taste/tables/notes.txt"
    ]
    assert "Deleted" in finished.run(command=[*FIRSTRATE, "clean"])
    assert not list(finished.folder.glob("results/.store/*/taste"))
    os.utime(finished.folder / "results/lists/scores.parquet", (1, 1))
    assert "Nothing to be done" in finished.run(command=BARE)
    assert (finished.folder / SCORES[0]).exists()
    finished.run(command=[*BARE[:-1], "--delete-all-output"])
    assert survive(notes) and not list(finished.folder.glob("results/.store/gather/*/*"))


def test_damaged_outputs_are_remade(finished, reference):
    [shard] = finished.folder.glob("results/.store/evaluate/taste/shrunk*/*.parquet")
    os.truncate(shard, 100)
    os.truncate(finished.folder / SCORES[0], 100)
    os.truncate(finished.folder / "results/lists/summary.csv", 0)
    (finished.folder / "reports/pages/study-lists.html").unlink()
    output = finished.run()
    assert (
        f"{shard.parent.relative_to(finished.folder)}.damaged-1" in output and "Report: " in output
    )
    assert finished.scores().equals(reference.scores())
    assert len(pd.read_csv(finished.folder / "results/lists/summary.csv"))
    (finished.folder / "reports/pages/study-lists.html").unlink()
    assert finished.would_run() == {} and "rule publish" in finished.run("-n")


def test_every_file_of_an_earlier_release_is_known_as_ours(released):
    known = {
        released.folder / path
        for job in Manifest(released.folder).jobs.values()
        for path in job.files
    }
    found = {*files_in(released.folder / "reports"), *released.folder.glob("results/*/*.*")}
    assert known == {
        file
        for file in found
        if {".stamps", "catalogues"}.isdisjoint(file.parts) and file.name[0] != "."
    }


@pytest.mark.parametrize("path", ["reports/index.html", "results/taste/summary.csv"])
@pytest.mark.parametrize("is_edit", [False, True])
def test_a_changed_file_of_an_earlier_release_is_in_the_way(released, path, is_edit):
    file = released.folder / path
    date = file.stat().st_mtime + 3600 * is_edit
    file.write_bytes(file.read_bytes() * is_edit + b"mine")
    os.utime(file, (date, date))
    plan = released.plan()
    freshness = Freshness(plan.root)
    assert [it for job in plan.published for it in freshness.obstacles(job)] == [file]


def test_a_folder_of_an_earlier_release_is_rerun_and_cleaned(released):
    old = {file for name in OURS for file in files_in(released.folder / name)}
    notes = leave_notes(released)
    assert "Report: " in released.run()
    released.run(command=[*FIRSTRATE, "clean"])
    assert survive(notes)
    left = {file.relative_to(released.folder).parts for file in old if file.exists()}
    assert not [parts for parts in left if parts[0] == "data" or "shards" in parts]
    assert released.would_run() == {}


def test_an_edit_to_what_a_method_loaded_is_followed_without_the_intermediates(finished):
    (finished.folder / "lib").mkdir()
    (finished.folder / "lib/helper.py").write_text(
        "def level(): return float(open('level').read())"
    )
    (finished.folder / "level").write_text("1")
    (finished.folder / "own.py").write_text(
        "import sys\nsys.path.insert(0, 'lib')\nimport helper\nclass Own:\n"
        "    def fit(self, X, y): return self\n"
        "    def predict(self, X): return [helper.level()] * len(X)\n"
    )
    finished.set("methods.own", {"class": "own.Own"}).set(
        "studies.taste.methods", ["shrunk", "own"]
    )

    def error():
        finished.run(SCORES[0])
        return finished.scores().query("method == 'own'")["value"].mean()

    before = error()
    assert finished.would_run(SCORES[0]) == {}
    shutil.rmtree(next(finished.folder.glob("results/.store/evaluate/taste/own-*")))
    (finished.folder / "level").write_text("3")
    assert error() < before
    (finished.folder / "lib/helper.py").write_text("def level(): return 5")
    assert finished.would_run(SCORES[0]) == {"evaluate": 1, "gather": 1}
