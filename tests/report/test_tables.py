import codecs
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
            for (_, marks), column in zip(row, table["header"], strict=True)
            if mark in marks
        }


def test_the_best_is_bold_and_better_and_worse_look_different(tmp_path):
    methods = {"algo2": 0.8, "rf": lambda _, size, __: {1: 0.9, 2: 0.8}.get(size, 0.7)}
    tables = Tables(tmp_path, methods, noise=0, spread=0.5)
    best = {("1", "algo2"), ("2", "algo2"), ("2", "rf"), ("5", "rf"), ("10", "rf")}
    assert tables.marked("mae-by-size", "best") == best
    for mark in ("better", "up"):
        assert tables.marked("mae-by-size", mark) == {("5", "rf"), ("10", "rf")}
    for mark in ("worse", "down"):
        assert tables.marked("mae-by-size", mark) == {("1", "rf")}
    assert not tables.marked("mae-by-size-unpaired", "better")
    assert tables.marked("pairwise", "down") == {("algo2", "rf")}
    ranges = tables.csv("ranges", None).fillna("").to_numpy().tolist()
    assert ranges == [
        [1, 1, "algo2", "rf", "clear", "", ""],
        [2, 2, "algo2", "rf", "tied", "rf", "rf"],
        [5, 10, "rf", "algo2", "clear", "", ""],
    ]
    errors = tables.csv("user-errors")
    assert errors.loc["(average)", "rf"] == pytest.approx(tables.csv("mae-by-size").loc[10, "rf"])


def test_a_range_never_mixes_clear_and_tied_sizes(tmp_path):
    methods = {"a": 0.5, "b": lambda _, size, __: 0.5 if size == 10 else 0.3}
    tables = Tables(tmp_path, methods, protocol="given_n", sizes=[2, 5, 10], noise=0)
    ranges = tables.csv("ranges", None)[["From", "To", "Verdict"]].to_numpy().tolist()
    assert ranges == [[2, 5, "clear"], [10, 10, "tied"]]
    assert [row["verdict"] for row in tables.manifest["answer"]["rows"]] == [
        "clear",
        "clear",
        "tied",
    ]
    assert tables.marked("ranking", "shaded") == {("b", "N = 10")}


def test_the_price_of_privacy_in_a_ranking_study(tmp_path):
    methods = {"algo2": 0.05, "bayes": 0.1, "ease": 0.4}
    tables = Tables(tmp_path, methods, protocol="arrivals", sizes=[2], noise=0, spread=0)
    price = tables.csv("best-private-methods").loc[2]
    assert (price["Best"], price["Best of all"]) == ("bayes", "ease")
    assert price["Cost"] == pytest.approx(0.3)
    assert tables.marked("ranking", "sharing") == {("ease", "Method")}


def test_results_by_period_and_by_later_activity(tmp_path):
    results = make_results(
        tmp_path / "s", {"a": 0.5, "b": 0.4}, protocol="arrivals", folds=3, users=12
    )
    users = pd.read_parquet(results / "users.parquet")
    scores = pd.read_parquet(results / "scores.parquet").query("metric == 'p@5'")
    merged = scores.drop(columns="fold").astype({"user": str}).merge(users, on="user")
    write_tables(results, tmp_path / "tables")
    for name, groups in (("periods", merged.fold), ("activity", pd.qcut(merged.ratings, 3))):
        expected = merged.groupby(["method", groups], observed=True).value.mean().unstack()
        found = pd.read_csv(tmp_path / "tables" / f"by-{name}.csv", index_col=0)
        np.testing.assert_allclose(found, expected)
    assert found.columns.tolist() == ["20 to 29 items", "32 to 41 items", "44 to 53 items"]


def test_ranks_and_gaps_across_data_sets_whose_users_never_pair_up(tmp_path):
    means = {"a": (0.4, 0.1), "b": (0.3, 0.2), "c": (0.1, 0.15)}
    methods = {name: lambda variant, *_, it=it: it["shop" in variant] for name, it in means.items()}
    sweep = {"dataset": ["films", "shop"]}
    tables = Tables(tmp_path, methods, protocol="arrivals", sweep=sweep, noise=0)
    across = tables.csv("across-datasets")
    assert across.index.tolist() == ["b", "a", "c"]
    np.testing.assert_allclose(across.loc["a"], [2, 1, 0, 3, -0.5])
    np.testing.assert_allclose(across.loc["b"], [1.5, 2, -0.25, 1, 0])
    assert not (tables.folder / "variant-tests.csv").exists()
    rankings = {path.name for path in tables.folder.glob("ranking*.csv")}
    assert rankings == {"ranking-on-films.csv", "ranking-on-shop.csv"}


def test_the_papers_table_marks_ties_and_differences_in_every_format(tmp_path):
    means = {"a": (0.2, 0.2), "b": (0.4, 0.1), "c": (0.4, 0.3)}
    methods = {name: lambda v, *_, pair=pair: pair["shop" in v] for name, pair in means.items()}
    options = {"sweep": {"dataset": ["films", "shop"]}, "metrics": ["p@5", "ap", "empty"]}
    tables = Tables(tmp_path, methods, protocol="arrivals", noise=0.01, **options)
    table = tables.csv("comparison").fillna("")
    assert table.columns.tolist()[:4] == ["films P@5", "films MAP", "shop P@5", "shop MAP"]
    assert table["shop MAP"].to_dict() == pytest.approx({"a": 0.2, "b": 0.1, "c": 0.3}, abs=0.01)
    assert table["shop P@5 marks"].to_dict() == {"a": "", "b": "worse", "c": "best, better"}
    assert set(table.loc[["b", "c"], "films P@5 marks"]) == {"best, better", "tied, better"}
    assert len(tables.marked("across-datasets", "shaded")) == 2
    assert "\\underline" in (tables.folder / "comparison.tex").read_text()


def test_each_size_has_its_own_rank(tmp_path):
    methods = {"a": 0.3, "b": lambda _, size, __: 0.4 if size == 2 else 0.1}
    ranking = Tables(tmp_path, methods, protocol="given_n", sizes=[2, 5]).csv("ranking")
    assert ranking.loc["b", ["Rank", "N = 2 rank", "N = 5 rank"]].tolist() == [2, 1, 2]


def test_one_comparison_has_one_mark_in_every_table(tmp_path):
    methods = dict.fromkeys(paper_grid()[:17], 0.1) | {"mr5": 0.114}
    tables = Tables(tmp_path, methods, protocol="given_n", sizes=[2])
    gain, against = tables.csv("expansion-gain"), tables.csv("against-baseline-1")
    assert gain["p (Holm)"].to_dict() == pytest.approx(against["p (Holm)"][gain.index].to_dict())


def test_excel_is_told_the_encoding_of_every_file_that_needs_it(reports):
    contents = [path.read_bytes() for path in reports.rglob("*.csv")]
    beyond_ascii = [content for content in contents if not content.isascii()]
    assert beyond_ascii and all(content.startswith(codecs.BOM_UTF8) for content in beyond_ascii)


def test_what_novelty_costs(tmp_path):
    def mean(variant, size, metric):
        return {"p@5": (0.4, 0.3), "novelty@10": (2, 3), "empty": (0, 0)}[metric]["0.5" in variant]

    options = {"metrics": ["p@5", "novelty@10", "empty"], "sweep": {"novelty": [0, 0.5]}}
    tables = Tables(tmp_path, {"a": mean, "popular": 0.2}, protocol="given_n", noise=0, **options)
    trade = tables.csv("trade", [0, 1])
    assert trade.index.tolist() == [("a", 0), ("a", 0.5)]
    assert trade.iloc[1][["P@5 change", "novelty@10 change"]].tolist() == pytest.approx(
        [-0.25, 0.5]
    )


def test_tuned_values_say_when_they_lie_at_the_edge(tmp_path):
    fits = [("penalty", 12.3456, False), ("penalty", 5000.0, True), ("depth", 2, False)]
    tuning = [
        {
            "variant": "",
            "fold": 0,
            "repeat": 0,
            "method": "ease",
            "parameter": name,
            "value": value,
            "at_edge": edge,
            "edge": "max" if edge else "",
            "range": "1 to 5,000",
        }
        for name, value, edge in fits
    ]
    tables = Tables(tmp_path, {"ease": 0.3}, protocol="arrivals", tuning=tuning)
    chosen = tables.csv("tuning", "Parameter")[["Chosen", "At the edge"]].to_numpy().tolist()
    assert set(tables.csv("tuning")["Range"]) == {"1 to 5,000"}
    assert chosen == [["12.3 and 5000", "highest in 1 of 2"], ["2", "no"]]
    assert "edge of its range for `ease`" in " ".join(tables.manifest["answer"]["rests_on"])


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
