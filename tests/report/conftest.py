import shutil

import pytest

from benchmarks.made_up_results import AWKWARD, make_results
from firstrate.collaborative.expressions import paper_grid
from tests.report.building import build_report


@pytest.fixture(scope="package")
def reports(tmp_path_factory):
    """A report of awkward studies, copied away from the results that it was made from."""
    folder = tmp_path_factory.mktemp("experiment")
    content = {"algo2": 0.8, "shrunk": 0.75, "bayes_prior": 0.6} | dict.fromkeys(AWKWARD, 0.7)
    grid = dict.fromkeys(paper_grid()[:33], 0.1) | {"mr5": 0.2, "popular": 0.4}
    sweep = {"ask": ["informative", "random"]}
    studies = [
        make_results(folder / "index", content, sizes=range(1, 46), users=AWKWARD, sweep=sweep),
        make_results(folder / "claims", grid, protocol="given_n", sizes=[2, 5]),
    ]
    copy = tmp_path_factory.mktemp("copied alone") / "reports"
    shutil.copytree(build_report(folder / "reports", *studies), copy)
    shutil.rmtree(folder)
    return copy
