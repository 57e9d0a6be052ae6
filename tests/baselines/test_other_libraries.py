"""irspack's models by name, and the manual's wrappers."""

import irspack
import pytest

import firstrate
from firstrate.errors import InputError
from firstrate.experiment.bundle import ROOT
from tests.baselines.audiences import audiences
from tests.test_manual import examples

STUDY = {"protocol": "given_n", "users": 30, "given": [0, 2], "trials": 2, "cores": 1}


def assert_finds_the_audience(result, name):
    precision = result.table().loc[:, 2]
    assert precision[name] > 1.5 * precision["popular"]


@pytest.mark.parametrize(
    ("entry", "tuned"),
    [
        ("irspack.CosineKNNRecommender", {"top_k", "shrinkage", "feature_weighting", "normalize"}),
        ({"class": irspack.IALSRecommender, "params": {"n_components": 3}}, {"alpha0", "reg"}),
        (irspack.DenseSLIMRecommender, {"reg"}),
    ],
)
def test_an_irspack_model_is_tuned_over_its_own_ranges(entry, tuned, capsys):
    result = firstrate.evaluate(audiences(), methods={"popular": "popular", "it": entry}, **STUDY)
    assert_finds_the_audience(result, "it")
    assert set(result.tuning["parameter"]) == tuned | {"input"}
    assert result.about["versions"]["irspack"] == irspack.__version__
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("irspack.CosineUserKNNRecommender", "only the users whom it was trained on"),
        (irspack.TopPopRecommender([[1]]), "Pass the class"),
        ({"class": irspack.IALSRecommender, "params": {"alpha": 1}}, "alpha0"),
    ],
)
def test_an_irspack_model_that_cannot_serve_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        firstrate.evaluate(audiences(), methods={"it": entry}, **STUDY)


@pytest.mark.parametrize(
    ("library", "name", "tune"),
    [
        ("implicit", "ImplicitALS", {"factors": [3, 4]}),
        ("lenskit", "LensKitKNN", {"neighbors": [2, 20]}),
    ],
)
def test_the_manuals_wrapper_runs(library, name, tune, tmp_path, monkeypatch):
    if library == "lenskit":
        pytest.importorskip(library, reason="LensKit needs PyTorch, which is a large install.")
    file = f"with_{library}.py"
    [code] = [it for it in examples(ROOT / "docs/baselines.md") if it.startswith(f"# {file}")]
    (tmp_path / file).write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    methods = {"popular": "popular", "it": {"class": f"with_{library}.{name}", "tune": tune}}
    result = firstrate.evaluate(audiences(), methods=methods, **STUDY)
    assert_finds_the_audience(result, "it")
    assert result.table().loc["it", 0] > 0
