import csv
import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.made_up_results import make_results
from firstrate.collaborative.expressions import paper_grid
from firstrate.report.tables.study_tables import write_tables


class Tables:
    def __init__(self, tmp_path, methods, **options):
        self.folder = tmp_path / "tables"
        write_tables(make_results(tmp_path / "results", methods, **options), self.folder)
        self.manifest = next(iter(json.loads((self.folder / "tables.json").read_text()).values()))

    def csv(self, name, keys=0):
        return pd.read_csv(self.folder / f"{name}.csv", index_col=keys)

    def marked(self, name, mark):
        """The (row key, column title) of the cells that carry a mark."""
        table = next(table for table in self.manifest["tables"] if table["name"] == name)
        return {
            (row[0][0], column[0])
            for row in table["rows"]
            for (_, marks), column in zip(row, table["columns"], strict=True)
            if mark in marks
        }


def test_the_best_is_bold_and_real_differences_are_shaded(tmp_path):
    methods = {"algo2": 0.8, "rf": lambda _, size, __: {1: 0.9, 2: 0.8}.get(size, 0.7)}
    tables = Tables(tmp_path, methods, noise=0, spread=0.5)
    best = {("1", "algo2"), ("2", "algo2"), ("2", "rf"), ("5", "rf"), ("10", "rf")}
    assert tables.marked("mae-by-size", "best") == best
    assert tables.marked("mae-by-size", "shaded") == {("1", "rf"), ("5", "rf"), ("10", "rf")}
    assert not tables.marked("mae-by-size-unpaired", "shaded")
    assert tables.marked("pairwise", "starred") == {("algo2", "rf")}
    ranges = tables.csv("ranges", None).fillna("").to_numpy().tolist()
    assert ranges == [
        [1, 1, "algo2", "rf", "", ""],
        [2, 2, "algo2", "rf", "rf", "rf"],
        [5, 10, "rf", "algo2", "", ""],
    ]
    errors = tables.csv("user-errors")
    assert errors.loc["(average)", "rf"] == pytest.approx(tables.csv("mae-by-size").loc[10, "rf"])


def test_the_advice_names_the_best_private_method_and_admits_ties(tmp_path):
    methods = {"rf": 0.9, "bayes": 0.7, "bayes_prior": lambda _, size, __: 0.6 if size < 9 else 0.7}
    advice = Tables(tmp_path, methods, noise=0).manifest["advice"]
    first, *_, last = advice["rows"]
    assert (first["method"], first["tied"]) == ("bayes_prior", "")
    assert first["private"]["method"] == "bayes"
    assert (last["method"], last["tied"], last["private"]) == ("bayes", "bayes_prior", None)
    assert (advice["leader"], advice["leads"], advice["clearly"]) == ("bayes_prior", 3, 3)


def test_every_expansion_lands_in_its_own_cell(tmp_path):
    means = {method: place / 1000 for place, method in enumerate(paper_grid(), 1)}
    tables = Tables(tmp_path, means, protocol="given_n", sizes=[2], users=3, noise=0, spread=0)
    assert tables.csv("expanders").loc["ln", "P@5, l = 10"] == means["ln10"]
    assert tables.csv("serial-5").loc["mr5", "MAP, then ig5"] == means["mr5>ig5"]
    parallel = tables.csv("parallel").loc["ig and mr, l = 5"]
    assert parallel["P@5, union"] == means["mr5|ig5"]
    assert parallel["P@5, intersection"] == means["mr5&ig100"]
    names = ["expanders", "parallel", *(f"serial-{length}" for length in (2, 5, 10, 15))]
    cells = [tables.csv(name).filter(like="P@5").to_numpy().ravel() for name in names]
    assert sorted(np.concatenate(cells)) == list(means.values())[1:]


def test_questions_needed_to_match_ten_random_ones(tmp_path):
    worth = {"ask=random": 1, "ask=informative": 2, "ask=popular": 0.5}
    dip = {3: 0.6}
    methods = {"bayes": lambda variant, size, _: dip.get(size, 0.6 + 1 / (size * worth[variant]))}
    sweep = {"ask": ["informative", "popular", "random"]}
    tables = Tables(tmp_path, methods, sizes=range(1, 16), sweep=sweep, noise=0)
    questions = tables.csv("questions", "Strategy")
    assert questions.loc["informative", "Questions needed"] == 5
    assert np.isnan(questions.loc["popular", "Questions needed"])
    assert questions.loc["informative", "Difference"] < 0 < questions.loc["popular", "Difference"]


def test_the_gain_from_expansion_in_each_variant(tmp_path):
    methods = {"knn": lambda variant, *_: 0.4 if "sum" in variant else 0.1, "mr5": 0.3}
    sweep = {"knn.scoring": ["mean", "sum"]}
    tables = Tables(tmp_path, methods, protocol="given_n", sweep=sweep, noise=0)
    gains = tables.csv("expansion-gain", "Variant")["Gain"]
    assert gains.to_dict() == pytest.approx({"mean": 2, "sum": -0.25})
    assert tables.csv("variant-leaders", [0, 1])["Best"][2].tolist() == ["mr5", "knn"]


def test_cost_counts_the_proofs(tmp_path):
    cost = Tables(tmp_path, {"algo2": 0.8, "rf": 0.7}, seconds=0.25).csv("cost")
    wanted = ["Cells", "Median ms", "Total s", "Proved optimal", "At work limit"]
    assert cost.loc["algo2", wanted].tolist() == [120, 250, 30, 0.9, 12]
    assert np.isnan(cost.loc["rf", "Proved optimal"])


def test_users_without_scores_are_counted(tmp_path):
    methods = {"knn": lambda _, size, __: np.nan if size == 10 else 0.2}
    left_out = Tables(tmp_path, methods, protocol="given_n", sizes=[2, 10]).csv("left-out")
    assert left_out["Left out"].to_dict() == {2: 0, 10: 30}


def test_no_csv_cell_is_a_formula(reports):
    cells = set()
    for path in reports.rglob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            cells.update(cell for row in csv.reader(file) for cell in row)
    assert {"'=1+1", "'-minus", "_Ёж é 東京"} <= cells
    signed = [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert signed
    assert all(float(cell) <= 0 for cell in signed)
