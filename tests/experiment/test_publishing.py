"""Publishing replaces and removes only what it wrote."""

import os
from pathlib import Path

import pytest

from firstrate.errors import InputError
from firstrate.experiment import publishing
from firstrate.experiment.cleaning import clean
from firstrate.experiment.freshness import Freshness
from firstrate.experiment.manifest import Manifest
from firstrate.experiment.publishing import Delivery, publish
from firstrate.experiment.store import Entry, writing
from firstrate.files import files_in, write_text

PAGES = "reports/pages/"


def deliver(root, files, key="1", name="report/all", made_from_it=()):
    entry = f"results/.store/{name}/{key}"
    with writing(root / entry) as (scratch, _):
        for path, text in files.items():
            write_text(scratch / path, text)
    publish(root, [Delivery(name, key, entry, list(made_from_it))], [])


def visible(root):
    files = (file.relative_to(root) for file in files_in(root))
    return {str(file): (root / file).read_text() for file in files if "/." not in str(file)}


def test_a_folder_is_replaced_around_the_users_files(tmp_path):
    deliver(tmp_path, {f"{PAGES}a.html": "a", f"{PAGES}old/b.html": "b"})
    (tmp_path / PAGES / "notes.txt").write_text("mine")
    deliver(tmp_path, {f"{PAGES}a.html": "new"}, key="2")
    assert visible(tmp_path) == {f"{PAGES}a.html": "new", f"{PAGES}notes.txt": "mine"}
    assert not (tmp_path / PAGES / "old").exists()


def test_a_new_file_of_ours_never_lands_on_one_that_the_user_added(tmp_path):
    deliver(tmp_path, {f"{PAGES}a.html": "a"})
    (tmp_path / PAGES / "b.html").write_text("mine")
    with pytest.raises(InputError, match=r"b\.html"):
        deliver(tmp_path, {f"{PAGES}a.html": "new", f"{PAGES}b.html": "b"}, key="2")
    assert visible(tmp_path) == {f"{PAGES}a.html": "a", f"{PAGES}b.html": "mine"}


@pytest.mark.parametrize("changed", ["my own page", "a page, and my remark", "a pagE"])
def test_a_replaced_or_edited_output_is_in_the_way_and_stays(tmp_path, changed):
    deliver(tmp_path, {"reports/index.html": "a page"})
    (tmp_path / "reports/index.html").write_text(changed)
    with pytest.raises(InputError, match="They are untouched"):
        deliver(tmp_path, {"reports/index.html": "new"}, key="2")
    assert visible(tmp_path) == {"reports/index.html": changed}


@pytest.mark.parametrize("key", ["1", "2"])
@pytest.mark.parametrize(("size", "kept"), [(0, {}), (3, {"reports/index.html.damaged-1": "a p"})])
def test_a_damaged_output_is_remade_and_what_was_left_of_it_kept(tmp_path, key, size, kept):
    deliver(tmp_path, {"reports/index.html": "a page"})
    os.truncate(tmp_path / "reports/index.html", size)
    deliver(tmp_path, {"reports/index.html": "a page"}, key)
    assert visible(tmp_path) == {"reports/index.html": "a page"} | kept


def test_a_kill_between_two_files_leaves_nothing_in_the_way(tmp_path, monkeypatch):
    copy = publishing.shutil.copyfile
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):

        def interrupted(source, target):
            if source.name == "b.html":
                raise KeyboardInterrupt
            copy(source, target)

        patch.setattr(publishing.shutil, "copyfile", interrupted)
        deliver(tmp_path, {f"{PAGES}a.html": "a", f"{PAGES}b.html": "b"})
    assert Manifest(tmp_path).jobs["report/all"].key is None
    deliver(tmp_path, {f"{PAGES}c.html": "c"}, key="2")
    assert visible(tmp_path) == {f"{PAGES}c.html": "c"}


def test_what_was_made_from_old_contents_goes_with_them(tmp_path):
    def scores(text, key):
        deliver(tmp_path, {"results/s/scores.parquet": text}, key, "gather/s", ["test/s"])

    scores("old", "1")
    deliver(tmp_path, {"results/s/tests.csv": "of old"}, name="test/s")
    scores("old", "1")
    assert "results/s/tests.csv" in visible(tmp_path)
    scores("new", "2")
    assert visible(tmp_path) == {"results/s/scores.parquet": "new"}


@pytest.mark.parametrize("path", ["reports/answer.txt", "reports/pages/mine.html", "reports"])
def test_any_place_that_a_job_publishes_to_is_checked(project, path):
    write_text(project.folder / path, "mine")
    found = Freshness(project.folder).obstacles(project.plan().report)
    assert set(found) == {project.folder / path.removesuffix("/mine.html")}


def test_clean_removes_only_the_entries_that_are_not_planned(project):
    def written():
        entries = {project.folder / entry for entry in project.plan().jobs}
        for entry in entries:
            with writing(entry) as (scratch, _):
                (scratch / "file").write_text("ours")
        return entries

    old = written()
    project.set("seed", 1)
    needed, mine = written(), project.folder / "results/taste/splits/notes.txt"
    write_text(mine, "mine")
    listed = clean(project.plan(), dry_run=True)
    assert {file.parent for file in listed} == old - needed and all(map(Path.exists, old))
    assert clean(project.plan()) == listed
    assert {entry for entry in old | needed if entry.exists()} == needed and mine.exists()


def test_a_job_is_outdated_once_a_published_source_has_other_contents(project):
    gather, describe = project.plan().studies["taste"].published[:2]

    def write(job, text, *sources):
        inputs = [Entry(project.folder / source.entry) for source in sources]
        with writing(project.folder / job.entry, inputs) as (scratch, _):
            write_text(scratch / job.published[0], text)

    write(gather, "first")
    write(describe, "of the first", gather)
    assert Freshness(project.folder).is_done(describe)
    write(gather, "forced again")
    assert not Freshness(project.folder).is_done(describe)
