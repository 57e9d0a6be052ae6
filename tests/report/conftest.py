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
        make_results(
            folder / "real",
            {"trending": 0.4, "popular": 0.3, "mr5": 0.2, "bayes": 0.1},
            protocol="arrivals",
            sizes=[0, 2, 5],
            folds=2,
            metrics=["p@5", "novelty@10", "empty"],
            sweep={"novelty": [0, 0.5]},
            tuning=[
                {
                    "variant": "novelty=0",
                    "fold": 0,
                    "repeat": 0,
                    "method": "trending",
                    "parameter": "half_life_in_days",
                    "value": 3,
                    "at_edge": True,
                }
            ],
        ),
        make_results(
            folder / "screen",
            {"newcomer": lambda _, size, __: 0.2 + size / 100},
            protocol="interview",
            sizes=[0, 5],
            metrics=["p@5", "empty"],
            sweep={"ask": ["popular", "designed"]},
        ),
    ]
    copy = tmp_path_factory.mktemp("copied alone") / "reports"
    shutil.copytree(build_report(folder / "reports", *studies), copy)
    shutil.rmtree(folder)
    return copy
