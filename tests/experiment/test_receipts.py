import pytest

from firstrate.errors import InputError
from firstrate.experiment.ownership.cleaning import clean
from firstrate.experiment.ownership.receipts import Receipt, files_of
from firstrate.experiment.planning.freshness import Freshness

TEXT = "variant,size,method,metric,mean,ci_low,ci_high\n,2,knn,ap,0.2,0.1,0.3\n"


def write(output, content, key="key", is_published=True):
    """As a job does: a text as a file, or a dict of texts as a folder."""
    receipt = Receipt(output, is_published)
    receipt.discard()
    scratch = output.with_name("scratch")
    for name, text in content.items() if isinstance(content, dict) else [("", content)]:
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).write_text(text)
    receipt.place(scratch, output)
    receipt.sign(key, [])


def texts(folder):
    files = (file for file in files_of(folder) if ".stamps" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_folder_is_replaced_around_the_users_files(tmp_path):
    pages = tmp_path / "pages"
    write(pages, {"old.html": "old", "files/s/old.csv": "old", "both.html": "old"})
    (pages / "files/notes.txt").write_text("mine")
    assert Receipt(pages).is_whole()
    write(pages, {"both.html": "new"})
    assert texts(pages) == {"both.html": "new", "files/notes.txt": "mine"}
    assert not (pages / "files/s").exists()
    Receipt(pages).discard()
    assert texts(pages) == {"files/notes.txt": "mine"}
    assert Receipt(pages).obstacles([pages]) == []


def test_a_new_file_of_ours_never_lands_on_one_that_the_user_added(tmp_path):
    pages = tmp_path / "pages"
    write(pages, {"a.html": "old"})
    (pages / "b.html").write_text("mine")
    with pytest.raises(InputError, match=r"b\.html"):
        write(pages, {"a.html": "new", "b.html": "new"})
    assert texts(pages) == {"b.html": "mine"}


@pytest.mark.parametrize("changed", ["mine", TEXT + "a note\n", TEXT.replace("knn", "kNN")])
def test_a_replaced_or_edited_output_is_in_the_way_and_stays(tmp_path, changed):
    output = tmp_path / "summary.csv"
    write(output, TEXT)
    output.write_text(changed)
    Receipt(output).discard()
    assert Receipt(output).obstacles([output]) == [output]
    assert texts(tmp_path) == {"summary.csv": changed}


@pytest.mark.parametrize(
    ("damaged", "is_published"), [("", True), (TEXT[:9], True), (TEXT[:50], True), ("junk", False)]
)
def test_a_damaged_output_is_remade_and_what_was_left_of_it_kept(tmp_path, damaged, is_published):
    output = tmp_path / "summary.csv"
    write(output, TEXT, is_published=is_published)
    for _ in range(2):
        output.write_text(damaged)
        receipt = Receipt(output, is_published)
        assert not receipt.is_whole() and receipt.obstacles([output]) == []
        write(output, TEXT, is_published=is_published)
    kept = {f"summary.csv.damaged-{n}": damaged for n in (1, 2) if damaged}
    assert texts(tmp_path) == {"summary.csv": TEXT, **kept}


def test_a_job_killed_before_it_signs_leaves_nothing_in_the_way(tmp_path):
    output, scratch = tmp_path / "summary.csv", tmp_path / "scratch"
    scratch.write_text(TEXT)
    Receipt(output).place(scratch, output)
    assert Receipt(output).key is None and Receipt(output).obstacles([output]) == []


@pytest.mark.parametrize(
    "path", ["reports", "reports/answer.txt", "logs/report/pages.log", "logs/report/pages.tsv"]
)
def test_any_place_that_a_job_writes_to_is_checked(project, path):
    (project.folder / path).parent.mkdir(parents=True, exist_ok=True)
    (project.folder / path).write_text("mine")
    plan = project.plan()
    assert set(Freshness(plan.locate).obstacles(plan.report)) == {project.folder / path}


def test_clean_removes_only_our_unneeded_intermediates(project):
    def finish(plan):
        jobs = [job for job in plan.jobs.values() if job.rule in ("split", "evaluate", "gather")]
        for job in jobs:
            write(plan.locate(job.output), job.rule, job.key, job.is_published)
        return {plan.locate(job.output) for job in jobs}

    old = finish(project.plan())
    plan = project.set("studies.taste.users", 5).plan()
    needed = finish(plan)
    shard = next(path for path in old - needed if "shards" in path.parts)
    mine = [shard.with_name("notes.txt"), project.folder / f"data/raw/{'0' * 16}/mine.zip"]
    logs = [project.folder / f"logs/split/{name}-{'0' * 16}.log" for name in ("taste", "mine")]
    scratch = project.folder / "results/taste/.partial-0123abcd-scores.parquet"
    for path in (*mine, *logs, scratch):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("split results/taste/splits/old.parquet" if path == logs[0] else "mine")
    before, unneeded = set(files_of(project.folder)), {*old - needed, logs[0], scratch}
    assert set(clean(plan, dry_run=True)) == unneeded
    assert set(files_of(project.folder)) == before
    assert set(clean(plan)) == unneeded and clean(plan) == {}
    gone = before - set(files_of(project.folder))
    assert {path for path in gone if ".stamps" not in path.parts} == unneeded
