"""The folders in format_1 are results that version 0.1.0 wrote for a few made-up ratings."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from firstrate.analysis.comparisons import write_tests
from firstrate.analysis.scores import Scores
from firstrate.analysis.study import Study
from firstrate.analysis.summary import write_summary
from firstrate.errors import InputError
from firstrate.files import read_json, write_json
from tests.report.building import build_report

STORED = Path(__file__).parent / "format_1"


@pytest.mark.parametrize("name", ["taste", "lists"])
def test_stored_results_give_the_same_summary_and_tests(tmp_path, name):
    results = shutil.copytree(STORED / name, tmp_path / name)
    write_summary(results)
    write_tests(results)
    for file in ("summary.csv", "tests.csv"):
        ours, stored = (
            pd.read_csv(folder / file).sort_values(
                ["variant", "size", "metric", "method"], ignore_index=True
            )
            for folder in (results, STORED / name)
        )
        pd.testing.assert_frame_equal(ours, stored)


def test_stored_results_give_a_whole_report_and_stay_as_they_are(tmp_path):
    studies = [shutil.copytree(STORED / name, tmp_path / name) for name in ("taste", "lists")]
    reports = build_report(tmp_path / "reports", *studies)
    assert "a rating of at least 4 out of 5" in (reports / "index.html").read_text(encoding="utf-8")
    assert Scores(studies[0]).study.main_metric.direction == -1
    assert read_json(studies[1] / "study.json") == read_json(STORED / "lists" / "study.json")


def test_a_later_format_is_refused(tmp_path):
    write_json(tmp_path / "study.json", {"format_version": 3})
    with pytest.raises(InputError, match="newer firstrate"):
        Study(tmp_path)
