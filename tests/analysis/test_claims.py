import pytest
from scipy import stats

from benchmarks.made_up_results import make_results
from firstrate.analysis.claims import hope_claims, hypercube_claims
from firstrate.analysis.claims.study_claims import judge_study, write_claims
from firstrate.analysis.claims.verdicts import CONTRADICTED, INCONCLUSIVE, NOT_TESTED, SUPPORTED
from firstrate.analysis.scores import Scores
from firstrate.files import read_json

SEVEN = ["algo1", "algo2", "nb", "rf", "svr", "dt", "nn"]
PAIR = "mr2>ig2"


def only_at(sizes, inside, outside):
    """A mean that would give the opposite verdict if other sizes were counted."""
    return lambda variant, size, metric: inside if size in sizes else outside


def others(mean):
    return dict.fromkeys(SEVEN, mean)


# For each claim, written from the papers: its method's mean where the claim is true, where it is
# false and on the boundary, then everything else that the run needs.
HYPERCUBE = {
    "algo2-cold-start": ("algo2", range(1, 11), (0.7, 0.9, 0.8), others(0.8)),
    "algo1-cold-start": ("algo1", range(1, 11), (0.7, 0.9, 0.8), others(0.8)),
    "one-rating": ("algo2", [1], (0.7, 0.9, 0.8), others(0.8)),
    "one-restaurant": ("algo1", [1], (0.7, 0.9, 0.8), others(0.8) | {"algo2": 0.7}),
    "beats-weak-baselines": ("algo2", range(46), (0.7, 0.9, 0.8), others(0.8)),
    "beats-svr": ("algo2", range(4, 46), (0.7, 0.9, 0.8), {"svr": 0.8}),
    "dont-care-helps": ("algo2", range(4, 21), (0.7, 0.9, 0.8), {"algo1": 0.8}),
    "level-with-rf": ("algo2", range(2, 11), (0.8, 0.7, 0.8 * 0.97), {"rf": 0.8}),
    "competitive-later": ("algo2", range(11, 451), (0.8, 0.9, 0.8 * 1.03), {"rf": 0.8}),
    "dont-care-is-neutral": ("algo2", range(451), (0.8, 0.9, 0.8 * 1.03), {"algo1": 0.8}),
    "svr-wins-late": ("svr", range(133, 451), (0.7, 0.9, 0.8), {"algo1": 0.8, "algo2": 0.8}),
    "levels-off": ("algo1", [50], (0.8, 0.9, 0.8 * 1.03), {}),
}
RESTAURANTS = {"one-restaurant", "dont-care-is-neutral", "svr-wins-late", "levels-off"}
HOPE = {
    "expansion-helps": ("mr5", [2], (0.3, 0.1, 0.2), {"knn": 0.2}),
    "gain-over-none": (PAIR, [2], (0.42, 0.3, 0.2 * 1.88), {"knn": 0.2}),
    "serial-beats-single": (PAIR, [2], (0.3, 0.1, 0.2), {"mr5": 0.2}),
    "gain-over-single": ("mr2>lc2", [2], (0.23, 0.205, 0.2 * 1.08), {"mr5": 0.2}),
    "mr-with-any": ("ln2>mr2", [2], (0.3, 0.1, 0.2), {"mr5": 0.2, "knn": 0.05}),
    "serial-best-at-two": (PAIR, [2], (0.3, 0.1, 0.2), {"mr5>ig5": 0.2, "mr15>ig15": 0.05}),
    "serial-beats-parallel": (PAIR, [2], (0.3, 0.1, 0.2), {"mr2 | ig2": 0.2, "ig100&mr5": 0.2}),
    "no-union-beats-mr": ("mr5", [2], (0.2, 0.1, 0.2 * 0.97), {"(mr2|lc2)": 0.2}),
    "ig-smaller": ("ig5", [2], (0.3, 0.1, 0.2), {"ig2": 0.3, "ig10": 0.2, "ig15": 0.1}),
    "ig-second": (PAIR, [2], (0.3, 0.1, 0.2), {"ig2>mr2": 0.2}),
    "ig-lifts-map": (PAIR, [2], (0.3, 0.1, 0.2), {"mr5": 0.2}),
    "ln-first": ("ln2>mr2", [2], (0.3, 0.1, 0.2), {"mr2>ln2": 0.2}),
    "twice-helps": ("lc2>lc2", [2], (0.3, 0.1, 0.2), {"lc5": 0.2}),
    "twice-fails-ln": ("ln5", [2], (0.2, 0.1, 0.2 * 0.97), {"ln2>ln2": 0.2}),
    "local-alike": ("mr5", [2], (0.2, 0.3, 0.2 * 1.03), {"ln5": 0.2, "lc5": 0.2}),
    "gain-fades": ("knn", [10], (0.2, 0.1, 0.2 * 0.97), {PAIR: 0.2}),
    "local-pairs-last": ("mr2>lc2", [10], (0.2, 0.1, 0.2 * 0.97), {"knn": 0.2}),
}


def judged(folder, methods, **options):
    write_claims(make_results(folder, methods, **{"noise": 0.002} | options))
    return read_json(folder / "claims.json")


def by_id(found, group="claims", variant=0):
    return {claim["id"]: claim for claim in found["variants"][variant][group]}


def test_every_claim_has_a_case():
    assert list(HYPERCUBE) == [claim.id for claim in hypercube_claims.CLAIMS]
    assert list(HOPE) == [claim.id for claim in hope_claims.CLAIMS]


@pytest.mark.parametrize("claim", [*HYPERCUBE, *HOPE])
def test_made_up_scores_flip_each_verdict(tmp_path, claim):
    method, sizes, (true, false, boundary), rest = (HYPERCUBE | HOPE)[claim]
    layout = "yelp" if claim in RESTAURANTS else "movielens"
    options = {"sizes": [1, 2, 5, 10, 20, 50, 450], "card": {"format": layout}, "noise": 0}
    options["protocol"] = "content" if claim in HYPERCUBE else "given_n"
    verdicts = []
    for mean, elsewhere in ((true, false), (false, true), (boundary, true)):
        outside = 0.8 if claim == "levels-off" else elsewhere
        methods = rest | {method: only_at(sizes, mean, outside)}
        verdicts.append(by_id(judged(tmp_path, methods, **options))[claim]["verdict"])
    without = {name: mean for name, mean in rest.items() if name != method} | {"other": 0.5}
    verdicts.append(by_id(judged(tmp_path, without, **options))[claim]["verdict"])
    assert verdicts == [SUPPORTED, CONTRADICTED, INCONCLUSIVE, NOT_TESTED]


def test_no_significant_difference_is_no_proof_of_equality(tmp_path):
    found = judged(tmp_path, {"algo2": 0.8, "rf": 0.8}, users=4, noise=0.1)
    claim = by_id(found)["level-with-rf"]
    assert (claim["verdict"], claim["paper_verdict"]) == (INCONCLUSIVE, SUPPORTED)


@pytest.mark.parametrize(
    ("protocol", "claim", "methods", "one_sided_p", "verdicts", "finding"),
    [
        (
            "given_n",
            "serial-beats-single",
            ("mr2>lc2", "mr5"),
            0.04,
            (INCONCLUSIVE, SUPPORTED),
            "better",
        ),
        (
            "given_n",
            "serial-beats-single",
            ("mr2>lc2", "mr5"),
            0.96,
            (INCONCLUSIVE, CONTRADICTED),
            "worse",
        ),
        (
            "given_n",
            "gain-over-none",
            ("mr2>lc2", "knn"),
            0.04,
            (CONTRADICTED, INCONCLUSIVE),
            "better, but by less than claimed",
        ),
        (
            "content",
            "beats-svr",
            ("svr", "algo2"),
            0.04,
            (INCONCLUSIVE, INCONCLUSIVE),
            "not shown to be better",
        ),
        ("content", "beats-svr", ("svr", "algo2"), 0.02, (SUPPORTED, SUPPORTED), "better"),
        ("content", "level-with-rf", ("rf", "algo2"), 0.02, (INCONCLUSIVE, CONTRADICTED), "better"),
    ],
)
def test_the_papers_own_test_stands_beside_ours(
    tmp_path, protocol, claim, methods, one_sided_p, verdicts, finding
):
    scores = Scores(make_results(tmp_path, dict.fromkeys(methods, 0.5), protocol=protocol))
    users = len(scores.users)
    gaps = 0.05 * (
        stats.zscore(range(users), ddof=1) + stats.t.isf(one_sided_p, users - 1) / users**0.5
    )
    scores.values[:] = 0.5
    scores.values[..., 0, :] += gaps
    found = by_id(judge_study(scores))[claim]
    assert (found["verdict"], found["paper_verdict"]) == verdicts
    # The p is that of the direction in which the data points.
    sides = "two-sided" if protocol == "content" else "greater" if one_sided_p < 0.5 else "less"
    expected = stats.ttest_1samp(gaps, 0, alternative=sides).pvalue
    assert found["comparisons"][0]["paper_p"] == pytest.approx(expected)
    assert found["comparisons"][0]["paper_finding"] == finding


def test_claims_use_the_papers_metric_or_are_not_tested(tmp_path):
    methods = {"mr5": lambda variant, size, metric: 0.3 if metric == "p@5" else 0.1, "knn": 0.2}
    for metrics, verdict in ((["mrr", "p@5"], SUPPORTED), (["mrr"], NOT_TESTED)):
        found = judged(tmp_path, methods, protocol="given_n", metrics=metrics)
        assert by_id(found)["expansion-helps"]["verdict"] == verdict
    assert "`p@5`" in by_id(found)["expansion-helps"]["note"]


def test_events_contradict_nothing(tmp_path):
    methods = {"mr5": 0.1, "knn": 0.2, "popular": 0.4}
    scores = Scores(make_results(tmp_path, methods, protocol="given_n"))
    scores.study.data("")["is_events"] = True
    [variant] = judge_study(scores)["variants"]
    assert {claim["verdict"] for claim in variant["claims"] + variant["yardsticks"]} == {NOT_TESTED}


def test_each_swept_data_set_is_judged_as_what_it_is(tmp_path):
    sweep = {"dataset": ["films", "diners"]}
    scores = Scores(make_results(tmp_path, {"algo1": 0.8, "algo2": 0.7}, sweep=sweep))
    diners = scores.study.data("dataset=diners")
    diners["card"] = diners["card"] | {"format": "yelp"}
    found = judge_study(scores)
    verdicts = [by_id(found, variant=place)["dont-care-helps"]["verdict"] for place in (0, 1)]
    assert verdicts == [SUPPORTED, NOT_TESTED]
    assert len(found["data_differences"]) == 2


def test_one_failed_comparison_contradicts_and_a_partial_run_says_so(tmp_path):
    claim = by_id(judged(tmp_path, {"algo2": 0.7, "rf": 0.8, "svr": 0.6}))["algo2-cold-start"]
    assert claim["verdict"] == CONTRADICTED
    assert [row["verdict"] for row in claim["comparisons"]] == [SUPPORTED, CONTRADICTED]
    assert "algo2 against nn" in claim["note"]
    low, high = claim["comparisons"][0]["gain_interval"]
    assert 0.12 < low < claim["comparisons"][0]["gain"] < high < 0.13


def test_beating_only_a_weak_baseline_does_not_test_the_headline(tmp_path):
    claims = by_id(judged(tmp_path, {"algo2": 0.7, "dt": 0.9}))
    assert claims["algo2-cold-start"]["verdict"] == NOT_TESTED
    assert claims["beats-weak-baselines"]["verdict"] == SUPPORTED


def test_a_claim_about_films_is_not_judged_on_restaurants(tmp_path):
    claims = by_id(judged(tmp_path, {"algo1": 0.8, "algo2": 0.8}, card={"format": "yelp"}))
    assert claims["dont-care-helps"]["verdict"] == NOT_TESTED
    assert claims["dont-care-is-neutral"]["verdict"] == SUPPORTED


def test_a_claim_about_one_kind_of_item_is_not_judged_on_unknown_items(tmp_path):
    claims = by_id(judged(tmp_path, {"algo1": 0.8, "algo2": 0.8}, card={"format": "table"}))
    assert claims["dont-care-helps"]["verdict"] == NOT_TESTED
    assert claims["dont-care-is-neutral"]["verdict"] == NOT_TESTED


def test_the_map_claim_reads_map(tmp_path):
    lifted = dict.fromkeys(
        ["mr2>ig2", "ln2>ig2", "lc2>ig2"],
        lambda variant, size, metric: 0.1 + 0.2 * (metric == "ap"),
    )
    methods = dict.fromkeys(["mr5", "ln5", "lc5"], 0.2) | lifted
    claims = by_id(judged(tmp_path, methods, protocol="given_n"))
    assert claims["ig-lifts-map"]["verdict"] == SUPPORTED
    assert claims["serial-beats-single"]["verdict"] == CONTRADICTED


@pytest.mark.parametrize(("seconds", "verdict"), [(0.01, SUPPORTED), (5, CONTRADICTED)])
def test_the_cost_claim_follows_the_fits(tmp_path, seconds, verdict):
    found = judged(tmp_path, {"algo2": 0.7}, seconds=seconds)
    assert by_id(found)["cheap-training"]["verdict"] == verdict


def test_each_variant_faces_the_yardsticks_with_the_method_named_in_advance(tmp_path):
    methods = {"lc5": 0.9, PAIR: lambda variant, *_: 0.5 if "sum" in variant else 0.1}
    sweep = {"knn.scoring": ["sum", "mean"], "knn.neighbors": [5]}
    found = judged(tmp_path, methods | {"popular": 0.4}, protocol="given_n", sweep=sweep)
    assert found["variants"][0]["variant"] == "knn.scoring=mean, knn.neighbors=5"
    assert found["variants"][0]["departures"] == ["knn.neighbors is 5 (the paper: 25)"]
    verdicts = [
        by_id(found, "yardsticks", place)[f"yardsticks-{PAIR}"]["verdict"] for place in (0, 1)
    ]
    assert verdicts == [CONTRADICTED, SUPPORTED]
    assert "2 of the 6 combinations" in found["caveats"][0]


@pytest.mark.parametrize(
    ("card", "differs"),
    [({}, True), ({"release": "netflix"}, True), ({"release": "netflix", "items": 8362}, False)],
)
def test_other_data_is_named(tmp_path, card, differs):
    assert judged(tmp_path, {"knn": 0.1}, protocol="given_n", card=card)["data_differs"] is differs
