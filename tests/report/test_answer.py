import pytest

from benchmarks.made_up_results import AWKWARD, make_results
from firstrate.analysis.scores import Scores
from firstrate.report.answer import Findings, as_lines, full_answer


@pytest.fixture
def answer(tmp_path):
    def lines(methods, protocol="arrivals", sizes=(0, 2, 10), **options):
        results = make_results(tmp_path, methods, protocol=protocol, sizes=sizes, **options)
        scores = Scores(results)
        found = full_answer(Findings(scores, scores.study.main_variant))
        return [line.strip() for line in as_lines("study", found)[1:]]

    return lines


def by_size(means):
    return lambda variant, size, metric: means[size]


def test_a_clear_winner_comes_with_its_runner_up_and_margin(answer):
    lines = answer({"popular": 0.2, "ease": 0.3, "newcomer": 0.4}, noise=0, spread=0)
    assert lines == [
        "Use `newcomer` for new users.",
        "Averaged over N = 0, 2, 10, `newcomer` has P@5 0.400. Its margin over the runner-up, "
        "`ease`, is 0.100 (95% interval 0.100 to 0.100).",
        "Its margin over the best plain list, `popular`, is 0.200 (95% interval 0.200 to 0.200).",
    ]


def test_a_lead_that_could_be_chance_does_not_beat_the_plain_list(answer):
    headline, margin = answer(
        {"popular": 0.1, "trending": 0.4, "newcomer": 0.405}, noise=0.1, seed=1
    )[:2]
    assert headline == "No personal method beats the best plain list, `trending`."
    assert "`newcomer` has P@5" in margin


def test_a_plain_list_that_holds_on_average_may_lose_at_one_size(answer):
    lines = answer({"trending": 0.4, "ease": by_size({0: 0.2, 2: 0.3, 10: 0.5})})
    assert lines[0] == "On average no personal method beats the best plain list, `trending`."
    assert lines[2:] == ["At N = 10, the best plain list does lose, to `ease`."]


def test_the_winners_weak_sizes_are_named(answer):
    lines = answer({"trending": 0.3, "ease": by_size({0: 0.2, 2: 0.5, 10: 0.6})})
    assert lines[0] == "Use `ease` for new users."
    assert lines[2:] == ["At N = 0, `trending` is better than `ease`."]


def test_a_tie_is_no_advice(answer):
    headline = answer({"popular": 0.1, "ease": 0.4, "als": 0.4}, noise=0)[0]
    assert headline == "`ease` and `als` are tied."
    headline = answer({"popular": 0.1, "ease": 0.4, "als": 0.4}, seed=1)[0]
    assert headline.endswith("may be as good.")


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
    headline, strategy, gains, stop, known, items = interview(answer, curves)
    assert headline == "Ask 10 questions by the strategy “designed”."
    assert "Its margin over “popular” is 0.115" in strategy
    assert "+0.0100 for questions 6 to 10 and +0.0005 for questions 11 to 20." in gains
    assert stop == "More than 10 are not shown to be worth asking."
    assert known == "A typical user knows 2.5 of the first 10 items."
    assert items.startswith(f"The first items to show: {'; '.join(AWKWARD[1:])}")


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([0.2, 0.2, 0.2, 0.2], "Questions are not shown to be worth asking here."),
        ([0.2, 0.2, 0.2, 0.4], "The questions up to 20 still pay, and the study tried no more."),
    ],
)
def test_an_interview_may_be_useless_or_too_short(answer, curve, expected):
    assert expected in interview(answer, {"popular": curve})


def test_questions_that_only_catch_up_with_a_plain_list_are_not_advised(answer):
    curves = {"popular": [0.2, 0.21, 0.22, 0.23], "designed": [0.2, 0.3, 0.35, 0.355]}
    headline, strategy, *_ = interview(answer, curves, plain=0.4)
    assert (
        headline == "Even with questions, no personal method beats the best plain list, `popular`."
    )
    assert strategy.startswith("“designed” is the best strategy for `newcomer`.")
