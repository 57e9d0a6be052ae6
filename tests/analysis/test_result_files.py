import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.made_up_results import AWKWARD, make_results
from firstrate.analysis.comparisons import write_tests
from firstrate.analysis.summary import write_summary


def read(results, name):
    {"summary": write_summary, "tests": write_tests}[name](results)
    return pd.read_csv(results / f"{name}.csv", keep_default_na=False)


@pytest.fixture
def ragged(tmp_path):
    """Shuffled rows in many batches, where some users lack a size and others a fold."""
    results = make_results(
        tmp_path,
        {"knn": 0.2, "mr5": 0.21, "popular": 0.4},
        protocol="given_n",
        sizes=[2, 10],
        users=12,
        folds=3,
        repeats=2,
        sweep={"knn.scoring": ["mean", "sum"]},
        baselines=["knn", "popular"],
    )
    scores = pd.read_parquet(results / "scores.parquet")
    scores = scores.query("not (user == 'u3' and size == 10) and not (user == 'u5' and fold == 0)")
    scores = scores.sample(frac=1, random_state=0)
    scores = scores.astype(dict.fromkeys(["user", "variant", "method", "metric"], str))
    scores.to_parquet(results / "scores.parquet", row_group_size=500)
    users = pd.read_parquet(results / "users.parquet")
    users.assign(fold=0).to_parquet(results / "users.parquet")  # So they share one fit.
    by_user = scores.groupby(["variant", "size", "metric", "method", "user"])["value"].mean()
    return results, by_user


def test_the_summary_is_over_users(ragged):
    results, by_user = ragged
    summary = read(results, "summary")
    assert len(summary) == 2 * 2 * 3 * 5
    for row in summary.itertuples():
        values = by_user[row.variant, row.size, row.metric, row.method]
        interval = stats.ttest_1samp(values, 0).confidence_interval()
        assert (row.mean, row.ci_low, row.ci_high) == pytest.approx((values.mean(), *interval))
        assert row.users == {2: 12, 10: 11}[row.size]


def test_each_family_is_one_baseline_variant_size_and_metric(ragged):
    results, by_user = ragged
    families = read(results, "tests").groupby(["variant", "size", "metric", "baseline"])
    assert families.size().tolist() == [2] * (2 * 2 * 5 * 2)
    for (*cell, baseline), family in families:
        rival = by_user[(*cell, baseline)]
        better = "less" if cell[2] == "empty" else "greater"
        for row in family.itertuples():
            values = by_user[(*cell, row.method)]
            assert row.difference == pytest.approx((values - rival).mean())
            assert row.p == pytest.approx(stats.ttest_rel(values, rival).pvalue)
            one_sided = stats.ttest_rel(values, rival, alternative=better).pvalue
            assert row.p_paper == pytest.approx(one_sided)
        if cell[2] == "ap":
            assert family.p_holm.tolist() == pytest.approx(
                multipletests(family.p, method="holm")[1]
            )


def test_corrected_tests_keep_their_error_rate_and_find_a_planted_difference(tmp_path):
    """Each of 1,000 sizes is a study of its own: eight equal methods and a better one."""
    methods = {f"equal{n}": 0.8 for n in range(8)} | {"planted": 0.76}
    results = make_results(tmp_path, methods, sizes=range(1, 1001), folds=3, noise=0.05, spread=0.5)
    tests = read(results, "tests")
    equal = tests.query("method != 'planted'").groupby("size")[["p", "p_holm"]].min()
    planted = tests.query("method == 'planted'")
    assert (equal.p < 0.05).mean() > 0.15
    assert 0.02 < (equal.p_holm < 0.05).mean() < 0.06
    assert (planted.p_holm < 0.05).mean() > 0.95
    assert (planted.p_unpaired < 0.05).mean() < 0.05
    assert planted.difference.mean() == pytest.approx(-0.04, abs=0.005)
    covered = tests.query("method != 'planted'").eval("ci_low < 0 < ci_high").mean()
    assert covered == pytest.approx(0.95, abs=0.015)


def test_equal_methods_have_p_of_one(tmp_path):
    tests = read(make_results(tmp_path, {"rf": 0.8, "svr": 0.8}, noise=0), "tests")
    assert (tests.filter(regex="^p") == 1).all(axis=None)
    assert (tests[["difference", "effect_size"]] == 0).all(axis=None)


def test_one_user_proves_nothing(tmp_path):
    results = make_results(tmp_path, {"rf": 0.8, "svr": 0.2}, users=1)
    summary, tests = read(results, "summary"), read(results, "tests")
    assert set(zip(summary.ci_low, summary.ci_high, strict=True)) == {(0, np.inf)}
    assert (tests.filter(regex="^p") == 1).all(axis=None)
    assert set(zip(tests.ci_low, tests.ci_high, strict=True)) == {(-np.inf, np.inf)}


def test_one_method_has_no_tests(tmp_path):
    tests = read(make_results(tmp_path, {"rf": 0.8}), "tests")
    assert tests.empty
    assert "p_holm" in tests


def test_names_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    tests = read(make_results(tmp_path, {"rf": 0.9} | dict.fromkeys(AWKWARD, 0.5)), "tests")
    assert set(tests.method) == set(AWKWARD) - {"=1+1", "-minus"} | {"'=1+1", "'-minus"}
    assert (tests.difference < 0).all()


def test_scores_that_the_description_does_not_know_are_refused(tmp_path):
    results = make_results(tmp_path / "a", {"rf": 0.8, "svr": 0.7})
    other = make_results(tmp_path / "b", {"rf": 0.8, "dt": 0.7})
    (other / "study.json").replace(results / "study.json")
    with pytest.raises(ValueError, match="invalid entry"):
        write_tests(results)
    assert not (results / "tests.csv").exists()
