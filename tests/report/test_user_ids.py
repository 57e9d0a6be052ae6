"""A report can be shared: it names no user."""

from tests.project import made_up_tables


def test_no_user_id_is_anywhere_under_reports(project):
    ratings = made_up_tables()[0]
    ratings["user"] += "@example.org"
    ratings.to_csv(project.folder / "ratings.csv", index=False)
    project.set("datasets.mine.keep", {"User": sorted(set(ratings["user"]))[1:]})
    real = {"protocol": "arrivals", "dataset": "mine", "given": [0, 2], "methods": ["popular"]}
    project.set("studies.lists", real).run()
    files = [file for file in (project.folder / "reports").rglob("*") if file.is_file()]
    assert {".html", ".csv", ".tex", ".json"} <= {file.suffix for file in files}
    assert not [file for file in files if b"example.org" in file.read_bytes()]
    assert b"example.org" in (project.folder / "results/lists/users.parquet").read_bytes()
    numbered = (project.folder / "reports/studies/taste/tables/users.csv").read_text().splitlines()
    assert [line.partition(",")[0] for line in numbered[1:]] == list("123456")
