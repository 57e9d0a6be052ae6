import numpy as np
import pytest
from statsmodels.stats.power import NormalIndPower

from benchmarks.made_up_results import AWKWARD, make_results
from firstrate.analysis.decision import users_an_arm
from firstrate.analysis.scores import Scores
from firstrate.report.answer import as_lines, full_answer
from firstrate.report.findings import Findings


@pytest.fixture
def answer(tmp_path):
    def lines(methods, protocol="arrivals", sizes=(0, 2, 10), **options):
        results = make_results(tmp_path, methods, protocol=protocol, sizes=sizes, **options)
        scores = Scores(results)
        found = full_answer(Findings(scores, scores.study.main_variant))
        assert f"`{found['method']}`" in found["headline"]
        return [found["headline"], *(line.strip() for line in as_lines(found, []))]

    return lines


def by_size(means):
    return lambda variant, size, metric: means[size]


def test_a_clear_winner_comes_with_its_lift_over_the_plain_list_at_each_size(answer):
    newcomer = by_size({0: 0.3, 2: 0.4, 10: 0.5})
    lines = answer({"popular": 0.2, "ease": 0.3, "newcomer": newcomer}, noise=0, spread=0)
    assert lines[:3] == [
        "Use `newcomer` for new users.",
        "Averaged over N = 0, 2, 10, `newcomer` has P@5 0.400. Its lift over the best plain list, "
        "`popular`, is 0.200 (95% interval 0.200 to 0.200), or 100%. Its lift over the runner-up, "
        "`ease`, is 0.100 (95% interval 0.100 to 0.100), or 33%.",
        "Show a visitor the list of `newcomer` too.",
    ]
    assert lines[4].startswith("For a visitor: yes. The lift of `newcomer` over `popular` is 0.100")
    assert lines[6].startswith("At N = 10: yes.") and lines[6].endswith("or 150%.")


def test_a_lead_that_could_be_chance_does_not_beat_the_plain_list(answer):
    methods = {"popular": 0.1, "trending": 0.4, "newcomer": 0.405}
    headline, margin, *_ = answer(methods, noise=0.1, seed=1)
    assert headline.startswith("Use `trending` for new users: no personal method is shown to beat")
    assert "`newcomer` is ahead by" in margin


def test_a_plain_list_that_holds_on_average_may_lose_at_one_size(answer):
    lines = answer({"trending": 0.4, "ease": by_size({0: 0.2, 2: 0.3, 10: 0.5})})
    assert lines[0].endswith("is shown to beat this plain list on average.")
    assert lines[2].endswith("At N = 10, `ease` is better than `trending`.")
    assert [line.partition(".")[0] for line in lines[5:7]] == ["At N = 2: no", "At N = 10: yes"]


def test_a_visitor_may_be_better_served_by_another_method(answer):
    lines = answer({"trending": 0.3, "ease": by_size({0: 0.2, 2: 0.5, 10: 0.6})})
    assert lines[0] == "Use `ease` for new users."
    assert lines[2].startswith("For a visitor, `trending` is better than `ease`, by 0.")


@pytest.mark.parametrize(
    ("methods", "incumbent", "expected"),
    [
        ({"newcomer": 0.4, "ease": 0.4, "popular": 0.1}, None, "Use `ease` for new users: it is"),
        ({"mine": 0.4, "ease": 0.4, "knn": 0.4}, None, "Use `knn` for new users: it is simpler"),
        ({"random": 0.4, "ease": 0.4}, None, "Use `ease`"),
        ({"random": 0.4, "popular": 0.4, "ease": 0.4}, None, "Use `popular`"),
        ({"random": 0.4, "ease": 0.1}, None, "Use `random` for new users, or better check"),
        ({"trending": 0.4, "popular": 0.4, "ease": 0.4}, "popular", "Keep `popular`: no other"),
        ({"popular": 0.2, "trending": 0.4}, "popular", "Use `trending` for new users."),
    ],
)
def test_a_tie_goes_to_the_incumbent_and_then_to_the_simpler(answer, methods, incumbent, expected):
    assert answer(methods, incumbent=incumbent, noise=0)[0].startswith(expected)


def test_random_items_are_no_plain_list_to_measure_a_lift_by(answer):
    assert "plain list" not in " ".join(answer({"random": 0.01, "ease": 0.4}))


def test_the_lift_over_the_incumbent_and_the_size_of_its_live_test(answer, tmp_path):
    lines = answer({"popular": 0.2, "trending": 0.21, "ease": 0.25}, incumbent="popular", spread=1)
    assert "Its lift over what is shown today, `popular`, is 0.05" in lines[1]
    scores = Scores(tmp_path)
    ours, theirs = (scores.pooled("", method, scores.sizes) for method in ("ease", "popular"))
    effect = (ours - theirs).mean() / np.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / 2)
    expected = NormalIndPower().solve_power(effect, alpha=0.05, power=0.8)
    assert users_an_arm(scores, "", "ease", "popular") == pytest.approx(expected, abs=1)
    [test] = [line for line in lines if "A/B test" in line]
    assert "`ease` over `popular`" in test and "80% power" in test


def test_freshness_is_told_in_the_order_of_the_intervals(answer):
    means = {"1d": 0.2, "never": 0.1, "10min": 0.4, "1h": 0.3}
    trending = {"trending": lambda variant, *_: means[variant.removeprefix("refresh=")]}
    lines = answer(trending, sweep={"refresh": list(means)}, noise=0, spread=0)
    assert (
        "What freshness is worth: tuned for each, `trending` has P@5 0.400 if updated every 10min, "
        "0.300 if updated every 1h, 0.200 if updated every 1d and 0.100 if never updated. The "
        "first is 4 times the last."
    ) in lines


def test_the_direction_comes_from_the_description(answer):
    lines = answer({"rf": 0.9, "bayes": 0.7, "bayes_prior": 0.6}, "content", [1], noise=0, spread=0)
    assert lines[0] == "Under the paper's protocol, `bayes_prior` wins."
    assert "is `bayes`. That privacy costs 0.100" in lines[2]


def interview(answer, curves, plain=0.1):
    def mean(variant, size, metric):
        return curves[variant.removeprefix("ask=")][[0, 5, 10, 20].index(size)]

    sweep = {"ask": list(curves)}
    methods = {"popular": plain, "newcomer": mean}
    return answer(methods, "interview", [0, 5, 10, 20], sweep=sweep, noise=0, spread=0)


def test_an_interview_names_the_strategy_the_items_and_when_to_stop(answer):
    curves = {"popular": [0.2, 0.21, 0.22, 0.23], "designed": [0.2, 0.3, 0.35, 0.355]}
    headline, gain, strategy, stop, known, items, *_ = interview(answer, curves)
    assert headline == "Ask 10 questions by the strategy “designed”, and use `newcomer`."
    assert gain.endswith("goes from 0.200 to 0.350, which is 75% better.")
    assert "Its margin over “popular” is 0.115" in strategy
    assert stop == "More than 10 are not shown to be worth asking."
    assert known == "A typical user knows 2.5 of the 10 items."
    assert items.startswith(f"The items to show: {'; '.join(AWKWARD[1:])}")


def test_an_interview_lists_its_whole_set(answer):
    lines = interview(answer, {"popular": [0.2, 0.2, 0.2, 0.4]})
    [items] = [line for line in lines if line.startswith("The items to show")]
    assert len(items.split("; ")) == 20


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([0.2, 0.2, 0.2, 0.2], "Ask nothing, and use `newcomer`: questions are not shown to pay."),
        ([0.2, 0.2, 0.2, 0.4], "The questions up to 20 still pay, and the study tried no more."),
    ],
)
def test_an_interview_may_be_useless_or_too_short(answer, curve, expected):
    assert expected in interview(answer, {"popular": curve})


def test_questions_that_only_catch_up_with_a_plain_list_are_not_advised(answer):
    curves = {"popular": [0.2, 0.21, 0.22, 0.23], "designed": [0.2, 0.3, 0.35, 0.355]}
    headline, _, strategy, *_ = interview(answer, curves, plain=0.4)
    assert headline == "Ask nothing, and use `popular`: no personal method beats this plain list."
    assert strategy.startswith("“designed” is the best strategy for `newcomer`.")
