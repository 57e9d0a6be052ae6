import os
import shutil

import pandas as pd
import pytest

from tests.project import SCORES, SNAKEMAKE

ONE_STUDY = dict.fromkeys(
    ["describe", "summarise", "test", "claims", "tables", "plot", "report"], 1
)


def test_the_result_tables_have_their_public_columns(reference):
    columns = {
        "scores.parquet": "user variant fold size method metric value",
        "summary.csv": "variant size method metric mean ci_low ci_high users",
        "tests.csv": "variant size metric method baseline difference p p_holm",
        "users.parquet": "user ratings mean std attributes count_4",
        "fits.parquet": "user fold size method seconds objective bound status",
    }
    for study in ("taste", "lists"):
        for name, expected in columns.items():
            read = pd.read_csv if name.endswith("csv") else pd.read_parquet
            assert set(expected.split()) <= set(read(reference.folder / "results" / study / name))
    scores = reference.scores()
    assert (scores.metric == "mae").sum() == 6 * 2 * 2 * 2
    assert set(scores.metric) == {"mae", "p@5", "ap", "ndcg@10", "recall@20", "empty"}
    assert scores["value"].notna().all()


def test_a_second_run_does_nothing(finished):
    for early in (finished.folder / "ratings.csv", *(finished.folder / "data").rglob("*")):
        os.utime(early)
    output = finished.run()
    answer = (finished.folder / "reports/answer.txt").read_text(encoding="utf-8").strip()
    parts = ["Nothing to be done", "column 'user' is the user", answer, "Report: "]
    assert answer and sorted(parts, key=output.index) == parts
    assert output.rstrip().endswith(f"Report: {finished.folder / 'reports/index.html'}")


def test_deleted_files_are_made_again_only_where_needed(finished):
    shutil.rmtree(finished.folder / "reports/pages")
    shutil.rmtree(finished.folder / "data")
    assert finished.would_run() == {}
    shutil.rmtree(finished.folder / "results/.store/report")
    assert finished.would_run() == {"report": 1}
    finished.set("studies.taste.methods", ["algo2", "shrunk", "mean"])
    assert finished.would_run(*SCORES) == {"prepare": 1, "binarize": 1, "evaluate": 1, "gather": 1}


def test_forcing_a_rule_redoes_it_and_what_follows(finished):
    assert finished.would_run("-R", "plot") == {"plot": 2, "report": 1}
    assert set(finished.would_run("-R", "evaluate")) == {"evaluate", "gather", *ONE_STUDY}


def test_a_setting_changed_and_changed_back_is_never_stale(finished, reference):
    finished.set("studies.lists.knn.scoring", "sum")
    assert finished.would_run() == {"evaluate": 1, "gather": 1, **ONE_STUDY}
    finished.run(*SCORES)
    assert not finished.scores().equals(reference.scores())
    for made_from_old_scores in ("results/lists/tests.csv", "reports/index.html", "reports/pages"):
        assert not (finished.folder / made_from_old_scores).exists()
    assert (finished.folder / "results/taste/tests.csv").exists()
    finished.set("studies.lists.knn.scoring", "mean")
    assert finished.would_run(*SCORES) == {}
    finished.run(*SCORES)
    assert finished.scores().equals(reference.scores())


def test_new_baselines_rerun_no_scores(finished):
    finished.set("studies.taste.baselines", ["shrunk"])
    assert set(finished.would_run()) == set(ONE_STUDY)


def test_an_input_with_an_older_date_is_read_again(finished):
    file = finished.folder / "ratings.csv"
    file.write_text(file.read_text().replace(",5.0", ",1.0"))
    os.utime(file, (1, 1))
    assert finished.would_run(*SCORES)["prepare"] == 1


def test_a_new_size_is_added_to_the_finished_ones(finished, reference):
    finished.set("studies.taste.sizes", [2, 4]).run(SCORES[0])
    scores, old = (pd.read_parquet(it.folder / SCORES[0]) for it in (finished, reference))
    assert set(scores["size"]) == {2, 4}
    assert scores.query("size == 4")["value"].tolist() == old.query("size == 4")["value"].tolist()
    assert len(list(finished.folder.glob("results/.store/evaluate/taste/*-2.1-of-1"))) == 2


def test_a_removed_method_and_study_leave_the_report(finished):
    del finished.config["studies"]["taste"]
    finished.set("studies.lists.methods", ["knn", "mr2>ig2"]).run()
    assert set(pd.read_csv(finished.folder / "results/lists/summary.csv").method) == {
        "knn",
        "mr2>ig2",
    }
    pages = list((finished.folder / "reports").rglob("*.html"))
    assert not [page for page in pages if "taste" in str(page.relative_to(finished.folder))]
    assert not [page for page in pages if "studies/taste" in page.read_text(encoding="utf-8")]
    assert not (finished.folder / "reports/studies/taste").exists()


def test_the_same_numbers_for_any_cores_shards_hash_seed_and_row_order(project, reference):
    for name in ("ratings.csv", "items.csv"):
        table = pd.read_csv(project.folder / name).sample(frac=1, random_state=0)
        table.to_csv(project.folder / name, index=False)
    project.set("studies.taste.shards", 2).set("studies.lists.shards", 3)
    options = ("--configfile", "config.yaml", "--cores", "1")
    project.run(*SCORES, *options, command=SNAKEMAKE, PYTHONHASHSEED="2")
    assert project.scores().equals(reference.scores())


def test_a_sweep_shares_its_users_and_its_unaffected_work(finished, reference):
    finished.set("studies.lists.sweep", {"knn.scoring": ["mean", "sum"]})
    assert finished.would_run(SCORES[1]) == {"evaluate": 1, "gather": 1}
    finished.run(SCORES[1])
    variants = dict(list(pd.read_parquet(finished.folder / SCORES[1]).groupby("variant")))
    plain = pd.read_parquet(reference.folder / SCORES[1])
    assert variants["knn.scoring=mean"]["value"].tolist() == plain["value"].tolist()
    assert variants["knn.scoring=sum"]["user"].tolist() == plain["user"].tolist()


def test_predictions_come_on_request_and_agree_with_the_scores(finished):
    finished.set("studies.taste.predictions", True).set("studies.lists.predictions", True)
    files = [finished.folder / f"results/{it}/predictions.parquet" for it in ("taste", "lists")]
    finished.run(*(str(file.relative_to(finished.folder)) for file in files))
    rated, listed = map(pd.read_parquet, files)
    mae = finished.scores().query("metric == 'mae'")["value"]
    assert (rated.prediction - rated.rating).abs().mean() == pytest.approx(mae.mean())
    for _, top in listed.groupby(["user", "size", "method"]):
        assert top["rank"].tolist() == list(range(1, len(top) + 1))
    finished.set("studies.taste.predictions", False).run(SCORES[0])
    assert not files[0].exists()


def test_snakemakes_own_report(finished):
    finished.run("--report", "snakemake.html")
    assert "taste" in (finished.folder / "snakemake.html").read_text(encoding="utf-8")
    stale = finished.set("seed", 1).run("--report", "stale.html", fails=True)
    assert "not those of this config" in stale


def test_the_workflow_as_a_module_with_a_prefix(project, reference):
    (project.folder / "Snakefile").write_text(
        'from firstrate import SNAKEFILE\nconfigfile: "config.yaml"\n'
        "module firstrate:\n    snakefile: str(SNAKEFILE)\n    config: config\n"
        '    prefix: "inner"\nuse rule * from firstrate as firstrate_*\n'
    )
    outer = [*SNAKEMAKE[:3], f"inner/{SCORES[0]}", "--cores", "2"]
    project.run(command=outer)
    scores = pd.read_parquet(project.folder / "inner" / SCORES[0])
    assert scores.equals(pd.read_parquet(reference.folder / SCORES[0]))
    assert "Nothing to be done" in project.run("-n", command=outer)
    # Snakemake's own triggers apply here, and neither they nor dates may redo finished work.
    shutil.rmtree(project.folder / "inner/data")
    for file in (project.folder / "inner/results").rglob("*"):
        os.utime(file, (1e9, 1e9))
    assert "Nothing to be done" in project.run("-n", command=outer)
    project.set("studies.taste.sizes", [1])
    assert "firstrate_gather" in project.run("-n", command=outer)


def test_results_brought_home_without_the_store_are_not_made_again(finished):
    for folder in ("data", "results/.store"):
        shutil.rmtree(finished.folder / folder)
    assert "Nothing to be done" in finished.run()


def test_a_new_method_runs_alone_also_when_the_data_must_be_prepared_again(finished):
    shutil.rmtree(finished.folder / "data")
    finished.set("studies.taste.methods", ["algo2", "shrunk", "mean"])
    expected = {"prepare": 1, "binarize": 1, "evaluate": 1, "gather": 1, **ONE_STUDY}
    assert finished.would_run() == expected
    assert "Report: " in finished.run() and "Nothing to be done" in finished.run()


def test_the_splits_are_published_with_the_results(reference):
    [split] = (reference.folder / "results/lists/splits").iterdir()
    assert list(pd.read_parquet(split)) == ["user", "fold", "item", "rating", "position"]
