"""What `firstrate fit` ships when it is not told a method."""

import json
import os
import time
from pathlib import Path

import pytest

import firstrate as package
from benchmarks.made_up_results import make_results
from firstrate.files import read_json


@pytest.fixture
def fitted(firstrate, films):
    """Fits in a folder whose study `real` has made-up results, if any means are given."""

    def fit(means=None, *options):
        dataset = "films"
        if means:
            made = make_results(Path("made"), means, protocol="arrivals", sizes=[0, 2], noise=0.2)
            dataset = read_json(made / "study.json")["dataset"]
            Path("results").mkdir()
            made.rename("results/real")
            os.utime("results/real/study.json", (0, time.time() - 3.5 * 86_400))
        table = {"format": "table", "ratings": str(films / "ratings.csv"), "scale": [0, 10]}
        study = {"protocol": "arrivals", "dataset": dataset, "trials": 0, "methods": ["ease"]}
        config = {"datasets": {dataset: table}, "studies": {"real": study}}
        Path("config.yaml").write_text(json.dumps(config))
        said = firstrate("fit", "--output", "films.model", *options, source=()).stdout
        return package.load_model("films.model").method, said

    return fit


def test_the_last_verdict_stands_after_the_data_has_changed(fitted):
    method, said = fitted({"item_knn": 0.6, "trending": 0.3})
    assert method == "item_knn"
    assert "Use item_knn for new users. That study ran 3 days ago" in said


def test_a_plain_list_that_holds_is_shipped_and_not_the_leader(fitted):
    method, said = fitted({"ease": 0.401, "trending": 0.4})
    assert "Use trending for new users: no personal method is shown to beat" in said
    assert method == "trending"


def test_without_results_a_model_keeps_its_method(fitted):
    assert fitted()[0] == "newcomer"
    assert fitted(None, "--method", "popular")[0] == "popular"
    method, said = fitted()
    assert method == "popular" and "which films.model holds now" in said
