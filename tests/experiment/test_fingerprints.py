"""Which jobs a change reruns. The workflow tests show that Snakemake follows these keys."""

import os
import shutil

import pytest

from firstrate import code_digests
from firstrate.experiment import fingerprints
from firstrate.experiment.config_reference import SECTIONS, keys_of
from tests.project import Project

CONTENT = ["algo2", "rf", "shrunk", "bayes", "bayes_prior", "hybrid", "own"]
GIVEN_N = ["knn", "mr2>ig2", "cb2>mr2", "ease3", "popular", "knn_cosine", "ease", "newcomer"]
EXPANSIONS = {"expansions", "expansions+cb", "expansions+ease"}
RANKERS = EXPANSIONS | {"popular", "knn_cosine", "ease", "newcomer"}
TUNED = {"train ease", "train newcomer", "train knn_cosine"}
TRAINED = {*TUNED, "train similarity"}
REHEARSED = {*TUNED, "ease", "newcomer", "knn_cosine", "expansions+ease"}
TASTE = {"split taste", *CONTENT}
INDEXED = {"index", *TRAINED, *RANKERS}
LISTS = {"split lists", *INDEXED}
ATTRIBUTES = {"binarize", "prior", *TASTE, *LISTS}
ALL = {"prepare", *ATTRIBUTES, *LISTS}
MINE = "datasets.mine"
OWN = """import own_helper
class Own:
    def __init__(self, alpha=1): ...
    def fit(self, X, y): ...
    def predict(self, X): ...
class Other(Own): ...
"""

# Each key, a new value, and exactly the computing jobs that must run again.
CHANGES = [
    ("seed", 1, {"prior", *TASTE, *LISTS}),
    (f"{MINE}.ratings", "other.csv", ALL),
    (f"{MINE}.items", "other.csv", ALL),
    (f"{MINE}.scale.min", 0, ALL),
    (f"{MINE}.scale.max", 6, ALL),
    (f"{MINE}.scale.step", 0.5, ALL),
    *[
        (f"{MINE}.columns.{column}", "x", ALL)
        for column in ("user", "item", "rating", "timestamp", "title", "attribute", "weight")
    ],
    (f"{MINE}.columns.value", "x", ALL),
    (f"{MINE}.context", ["a"], ALL),
    (f"{MINE}.unrated", [0], ALL),
    (f"{MINE}.keep", {"a": [1]}, ALL),
    (f"{MINE}.attributes.words", 9, ATTRIBUTES),
    (f"{MINE}.encoding", "utf-8", ALL),
    (f"{MINE}.separator", ",", ALL),
    (f"{MINE}.sheet", "x", ALL),
    (f"{MINE}.items_sheet", "x", ALL),
    (f"{MINE}.date_format", "%Y", ALL),
    (f"{MINE}.domain", "films", set()),
    (f"{MINE}.min_item_ratings", 2, ALL),
    (f"{MINE}.item_list", "other.csv", ALL),
    (f"{MINE}.sample_items", 30, ALL),
    (f"{MINE}.attributes.threshold", 0.4, ATTRIBUTES),
    (f"{MINE}.attributes.genres", False, ATTRIBUTES),
    (f"{MINE}.attributes.decades", False, ATTRIBUTES),
    (f"{MINE}.attributes.bins", 3, ATTRIBUTES),
    (f"{MINE}.attributes.columns", ["a"], ATTRIBUTES),
    (f"{MINE}.attributes.include", ["a"], ATTRIBUTES),
    (f"{MINE}.attributes.min_items", 2, ATTRIBUTES),
    ("datasets.release.format", "netflix", {"prepare release"}),
    ("datasets.release.source", "ml-100k", {"fetch", "prepare release"}),
    ("datasets.release.checksum", "md5:" + "0" * 32, {"fetch", "prepare release"}),
    ("datasets.release.url", "http://localhost/ml-1m.zip", set()),
    ("datasets.release.attributes.genome", False, set()),
    ("datasets.log.events", "places.zip", {"prepare log"}),
    ("datasets.log.liked", {"a": [1]}, {"prepare log"}),
    ("datasets.places.category", "Bars", {"prepare places"}),
    ("methods.own.class", "own.Other", {"own"}),
    ("methods.own.params", {"alpha": 2}, {"own"}),
    ("methods.own.tune", {"alpha": [1, 2]}, {"own", "train own"}),
    ("studies.taste.dataset", "twin", TASTE),
    ("studies.taste.metrics", ["rmse"], set(CONTENT)),
    ("studies.taste.repeats", 2, TASTE),
    ("studies.lists.metrics", ["p@5", "mrr"], RANKERS),
    ("studies.lists.trials", 3, REHEARSED - {"newcomer", "train newcomer"}),
    ("studies.lists.novelty", 0.5, RANKERS),
    ("studies.lists.test", "fixed", RANKERS | TUNED),
    ("studies.taste.users", 5, TASTE),
    ("studies.taste.items_per_user", 10, TASTE),
    ("studies.taste.folds", 3, TASTE),
    ("studies.taste.methods", [*CONTENT, "dt"], {"dt"}),
    ("studies.taste.methods", CONTENT[1:], set()),
    ("studies.taste.sizes", [1], set()),
    ("studies.taste.baselines", ["rf"], set()),
    ("studies.taste.shards", 3, set()),
    ("studies.taste.predictions", True, set(CONTENT)),
    ("studies.taste.ask", "informative", {"order", *CONTENT}),
    ("studies.taste.round_predictions", False, set(CONTENT)),
    ("studies.taste.solver", "scip", {"algo2", "hybrid"}),
    ("studies.taste.time_limit", 1, {"algo2", "hybrid"}),
    ("studies.taste.hybrid.small", "algo1", {"hybrid"}),
    ("studies.taste.hybrid.large", "svr", {"hybrid"}),
    ("studies.taste.hybrid.switch", 3, {"hybrid"}),
    ("studies.taste.sweep", {"hybrid.switch": [10, 3]}, {"hybrid"}),
    ("studies.lists.dataset", "twin", LISTS),
    ("studies.lists.users", 9, LISTS),
    ("studies.lists.folds", 2, LISTS),
    ("studies.lists.given", [2, 3, 4], REHEARSED),
    ("studies.lists.given", [2, 5], LISTS),
    ("studies.lists.methods", [*GIVEN_N, "lc2"], {"expansions"}),
    ("studies.lists.baselines", ["ease"], set()),
    ("studies.lists.incumbent", "ease", set()),
    ("studies.lists.shards", 3, set()),
    ("studies.lists.predictions", True, RANKERS),
    ("studies.lists.knn.neighbors", 5, EXPANSIONS),
    ("studies.lists.knn.similarity", "cosine", EXPANSIONS),
    ("studies.lists.knn.scoring", "sum", EXPANSIONS),
    ("studies.lists.training_share", 0.5, INDEXED),
    ("studies.lists.relevant_rating", 5, INDEXED),
    (
        "studies.lists.max_model_items",
        20,
        {"ease", "newcomer", "expansions+ease", "train ease", "train newcomer"},
    ),
    ("studies.lists.sweep", {"knn.scoring": ["mean", "sum"]}, EXPANSIONS),
]


@pytest.fixture
def full(project):
    (project.folder / "own.py").write_text(OWN)
    (project.folder / "own_helper.py").write_text("")
    (project.folder / "other.csv").write_text("other")
    (project.folder / "places.zip").write_text("places")
    project.set("methods.own", {"class": "own.Own"})
    project.set("datasets.twin", project.config["datasets"]["mine"] | {"min_item_ratings": 3})
    project.set("datasets.release", {"format": "movielens", "source": "ml-1m"})
    project.set("datasets.log", {"format": "events", "events": "other.csv"})
    project.set("datasets.places", {"format": "yelp", "source": "places.zip"})
    return project.set("studies.taste.methods", CONTENT).set("studies.lists.methods", GIVEN_N)


def keys(project):
    """The key of each computing job, with a short name for the job."""
    found = set()
    for job in project.plan().jobs.values():
        dataset = job.owner if job.owner_kind == "dataset" else "mine"
        if job.rule == "evaluate":
            found.add((job.label, job.key))
        elif job.rule in ("split", "train"):
            found.add((f"{job.rule} {job.label or job.owner}", job.key))
        elif job.rule == "prepare" and dataset != "mine":
            found.add((f"prepare {dataset}", job.key))
        elif job.rule == "fetch" or (not job.published and dataset == "mine"):
            found.add((job.rule, job.key))
    return found


def rerun(before, project):
    code_digests._inspect.cache_clear()
    fingerprints._code_fingerprint.cache_clear()
    return {name for name, _ in keys(project) - before} - {"prepare twin"}


@pytest.mark.parametrize(("key", "value", "expected"), CHANGES, ids=[it[0] for it in CHANGES])
def test_a_key_reruns_what_depends_on_it_and_nothing_else(full, key, value, expected):
    if key.endswith("format") and "release" in key:
        full.set("datasets.release.source", "places.zip")
    before, report = keys(full), full.plan().report.key
    assert rerun(before, full.set(key, value)) == expected
    assert full.plan().report.key != report


@pytest.mark.parametrize(
    ("protocol", "key", "value"),
    [
        ("arrivals", "arrival_share", 0.3),
        ("arrivals", "start", "2020-10-20"),
        ("arrivals", "refresh", "1d"),
        ("arrivals", "same_time", "split"),
        ("arrivals", "horizon", "1d"),
        ("arrivals", "users", 5),
        ("arrivals", "test", "fixed"),
        ("arrivals", "given", [1]),
        ("interview", "ask", "random"),
        ("interview", "questions", [3]),
    ],
)
def test_the_other_protocols_keys_rerun_their_studies(project, protocol, key, value):
    project.set(
        "studies.other", {"protocol": protocol, "dataset": "mine", "methods": ["most_liked"]}
    )
    before = keys(project)
    assert "most_liked" in rerun(before, project.set(f"studies.other.{key}", value))


def test_every_key_is_tested():
    tested = {key.split(".", 2)[-1] for key, _, _ in CHANGES} | {
        *("arrival_share", "start", "refresh", "same_time", "horizon"),
        "ask",
        "questions",
    }
    keys = {key for name, (_, model) in SECTIONS.items() if name for key, _ in keys_of(model)}
    assert keys - tested == {"protocol"}


def test_an_inputs_content_counts_and_its_date_does_not(full):
    before, file = keys(full), full.folder / "ratings.csv"
    os.utime(file)
    assert rerun(before, full) == set()
    file.write_text(file.read_text().replace(",5.0", ",4.0", 1))
    os.utime(file, (1, 1))
    assert rerun(before, full) == ALL


def test_a_folder_that_is_a_column_counts(full):
    part = full.folder / "parts" / "date=2024-01-01"
    part.mkdir(parents=True)
    shutil.copy(full.folder / "ratings.csv", part)
    before = keys(full.set(f"{MINE}.ratings", "parts"))
    part.rename(part.with_name("date=2024-01-02"))
    assert rerun(before, full) == ALL


def test_a_moved_folder_reruns_nothing(full, tmp_path):
    shutil.copytree(full.folder, tmp_path / "moved")
    moved = Project(tmp_path / "moved")
    moved.config = full.config
    assert moved.save().plan().report.key == full.plan().report.key


def test_a_file_that_a_users_method_imports_counts(full):
    before = keys(full)
    (full.folder / "own_helper.py").write_text("CHANGED = True\n")
    assert rerun(before, full) == {"own"}


def test_a_packages_own_file_and_our_public_names_count(tmp_path):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack" / "__init__.py").touch()
    (tmp_path / "pack" / "part.py").touch()
    (tmp_path / "plug.py").write_text("import pack.part\nfrom firstrate import HypercubeRegressor")
    closure = code_digests.import_closure(["plug"], tmp_path)
    assert closure["pack"] and closure["firstrate.content.hypercube.fast.simplex"]


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("content/baselines/averages.py", {"shrunk"}),
        ("content/hypercube/regressor.py", {"algo2", "hybrid", "expansions+cb"}),
        ("content/prior.py", {"prior", *CONTENT}),
        ("scoring/regressors.py", set(CONTENT)),
        ("collaborative/live/rules.py", set()),
        ("collaborative/expansion.py", EXPANSIONS),
        ("protocols/arrivals.py", set()),
        ("datasets/formats/yelp.py", {"prepare places"}),
        ("report/pages.py", set()),
    ],
)
def test_editing_a_module_reruns_its_users_alone(full, tmp_path, monkeypatch, module, expected):
    copy = tmp_path / "library" / "firstrate"
    shutil.copytree(code_digests.LIBRARY_ROOT / "firstrate", copy)
    before = keys(full)
    (copy / module).write_bytes((copy / module).read_bytes() + b"EDITED = True\n")
    with monkeypatch.context() as patch:
        patch.setattr(code_digests, "LIBRARY_ROOT", copy.parent)
        changed = rerun(before, full)
    assert rerun(before, full) == set()
    assert changed == expected
