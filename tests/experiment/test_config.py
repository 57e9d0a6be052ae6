import pytest

from firstrate.collaborative.expressions import (
    PAPER_EXPANDERS,
    Addition,
    Combination,
    as_lists,
    from_lists,
    paper_grid,
    parse,
)
from firstrate.errors import InputError
from firstrate.experiment import bundle
from firstrate.experiment.configs import load_experiment, load_for_snakemake


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("sead", 1, "unknown key 'sead'. Did you mean 'seed'?"),
        ("studies.lists.knn.neighbours", 5, "studies.lists.knn: .* Did you mean 'neighbors'?"),
        ("studies.taste.users", "many", "studies.taste.users: .*integer.*'all'"),
        ("studies.taste.sizes", [7], "Use sizes up to 6"),
        ("studies.taste.sizes", "1..99999999999", "must rise and end by"),
        ("studies.taste.folds", 13, "12 items allow at most"),
        ("studies.taste.dataset", "mien", "Did you mean 'mine'?"),
        ("studies.taste.methods", ["algo3"], "Did you mean 'algo2'?"),
        ("studies.taste.methods", ["knn"], "belongs in a study that ranks"),
        ("studies.taste.baselines", ["rf"], "not among its methods"),
        ("studies.taste.sweep", {"users": [1, 2]}, "cannot be swept"),
        ("studies.lists.sweep", {"knn.scorng": ["sum"]}, "Did you mean 'knn.scoring'?"),
        ("studies.lists.sweep", {"knn.scoring": ["max"]}, "'mean' or 'sum'"),
        ("studies.lists.methods", ["mr2>ig2|lc2"], "mixes operators"),
        ("studies.lists.methods", ["mr"], "a count from 1"),
        ("studies.lists.methods", ["mr0"], "a count from 1"),
        ("studies.lists.methods", ["mr2>"], "a count from 1"),
        ("studies.lists.methods", [""], "a count from 1"),
        ("studies.lists.methods", ["(mr2>ig2"], "closing parenthesis"),
        ("studies.lists.methods", ["mr2>eaze2"], "Did you mean 'ease'?"),
        ("studies.lists.methods", ["(" * 60 + "mr2" + ")" * 60], "50 pairs"),
        ("studies.a b", {"protocol": "content"}, "not a valid name"),
        ("studies.new", {"dataset": "mine"}, "needs the key 'protocol'"),
        ("datasets.mine.scale", None, "needs the key 'scale'"),
        ("datasets.mine.scale.step", 3, "whole number of steps"),
        ("datasets.mine.source", "ml-1m", "no meaning for format 'table'"),
        ("datasets.MINE", {"format": "demo"}, "differ beyond case"),
        ("methods.mr5", {"class": "a.B"}, "built-in"),
        ("methods.own", {"class": "Own"}, "write module.Class"),
        ("methods.own", {"class": "a.B", "params": {"weights": {5: 2}}}, "keys must be text"),
        ("studies.lists.sizes", [2], "Did you mean 'given'?"),
        ("studies.lists.metrics", ["ndgc@10"], "Did you mean 'ndcg'?"),
        ("studies.lists.metrics", ["p@0"], "a cut-off from 1"),
        ("studies.lists.metrics", ["mae"], "judges predictions, not lists"),
        ("studies.taste.sizes", [0, 1], "needs a rating to learn from"),
        ("studies.lists.sweep", {"popular.depth": [1]}, "has no parameter 'depth'"),
        ("methods.own", {"class": "a.B", "tune": {"x": {"min": 2, "max": 1}}}, "below max"),
        ("methods.own", {"class": "collections.Counter"}, "fits none of our interfaces"),
        ("methods.own", {"class": "sklearn.svm.SVR", "params": {"c": 1}}, "Did you mean 'C'?"),
        ("methods.rf", {"class": "a.B"}, "built-in"),
    ],
)
def test_a_mistake_names_its_place_and_fix(project, key, value, message):
    if key == "methods.own":
        project.set("studies.taste.methods", ["own"])
    with pytest.raises(InputError, match=message) as caught:
        project.set(key, value).plan()
    assert "config.yaml" in str(caught.value)


def test_a_missing_method_file_is_named_before_any_job(project):
    project.set("methods.own", {"class": "absent.Own"}).set("studies.taste.methods", ["own"])
    with pytest.raises(InputError, match=r"no absent\.py"):
        project.plan()


def test_a_class_in_a_subfolder_with_numbers_as_people_type_them(project):
    (project.folder / "plugins").mkdir()
    (project.folder / "plugins/mine.py").write_text("from sklearn.linear_model import Ridge as Own")
    entry = {"class": "plugins/mine.py:Own", "params": {"alpha": "1e-3", "solver": "e1"}}
    method = project.set("methods.own", entry).plan().experiment.own["own"]
    assert (method.module, method.params) == ("plugins.mine", {"alpha": 0.001, "solver": "e1"})


def test_a_users_name_wins_over_a_built_in_and_an_unused_method_is_not_imported(project):
    project.set("methods.trending", {"class": "sklearn.svm.SVR"})
    project.set("methods.unused", {"class": "absent.Own"}).set(
        "studies.taste.methods", ["trending"]
    )
    assert project.plan().experiment.studies["taste"].methods["trending"].attribute == "SVR"


def test_a_repeated_key_is_refused(project):
    file = project.folder / "config.yaml"
    file.write_text("seed: 1\n" + file.read_text() + "seed: 2\n")
    with pytest.raises(InputError, match="'seed' is set twice"):
        load_experiment(file)


def test_a_users_experiment_replaces_the_default(project):
    theirs = load_for_snakemake([project.folder / "config.yaml"], project.config)
    assert list(theirs.studies) == ["taste", "lists"]
    assert list(theirs.config.datasets) == ["mine"]
    reseeded = load_for_snakemake([], {"seed": 7})
    assert (reseeded.config.seed, list(reseeded.config.datasets)) == (7, ["demo"])


def test_baselines_default_to_the_first_method_and_the_yardsticks(project):
    studies = project.plan().experiment.studies
    assert studies["taste"].baselines == ["algo2", "shrunk"]
    assert studies["lists"].baselines == ["knn", "popular"]


def test_a_sweep_is_the_product_of_its_settings(project):
    sweep = {"knn.scoring": ["mean", "sum"], "training_share": [0.5, 1]}
    variants = project.set("studies.lists.sweep", sweep).plan().experiment.studies["lists"].variants
    chosen = variants["knn.scoring=sum, training_share=0.5"].settings
    assert (len(variants), chosen.knn.scoring, chosen.training_share) == (4, "sum", 0.5)


def test_expansions_nest():
    union = Combination("|", (Addition("mr", 2), Addition("lc", 2)))
    expression = parse("(mr2 | lc2) > ig10", PAPER_EXPANDERS)
    assert expression == Combination(">", (union, Addition("ig", 10)))
    assert from_lists(as_lists(expression)) == expression
    assert parse("w2v15", ["w2v", "w"]) == Addition("w2v", 15)


def test_the_papers_grid():
    grid = paper_grid()
    assert len(set(grid)) == 129
    assert [sum(sign in name for name in grid) for sign in ">|&"] == [64, 24, 24]
    assert {"mr2>ig2", "mr2|ig2", "mr5&ig100", "ln15&lc15"} <= set(grid)


@pytest.mark.parametrize(
    ("preset", "cells"),
    [
        ("hypercube-restaurants", 10 * 450 * 10),
        ("hypercube-movies", 10 * 45 * 10),
        ("hypercube-movies-1000", 1000 * 20 * 10),
        ("hope-netflix", 1000 * 9),
    ],
)
def test_presets_have_the_papers_sizes(preset, cells):
    settings = load_experiment(bundle.presets()[preset]).studies[preset].settings
    assert settings.users * len(settings.study_sizes) * settings.folds == cells
