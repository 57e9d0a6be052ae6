import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from firstrate.analysis.leaders import contenders
from firstrate.analysis.statistics import Sample, holm, ratio_interval, unpaired

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(2, 60))
def test_the_paired_test_and_interval_agree_with_scipy(seed, users):
    a, b = np.random.default_rng(seed).normal(size=(2, users))
    paired, expected = Sample.of(np.append(a - b, np.nan)), stats.ttest_rel(a, b)
    assert paired.users == users
    assert paired.p() == pytest.approx(expected.pvalue)
    assert paired.interval() == pytest.approx(tuple(expected.confidence_interval()))
    assert paired.effect_size() == pytest.approx(expected.statistic / np.sqrt(users))
    for direction, side in ((1, "greater"), (-1, "less")):
        one_sided = stats.ttest_rel(a, b, alternative=side).pvalue
        assert paired.p_better(direction) == pytest.approx(one_sided)


@given(seeds, st.integers(2, 60), st.sampled_from([1, 4]))
def test_the_f_test_chooses_between_student_and_welch(seed, users, spread):
    a, b = np.random.default_rng(seed).normal(0, [[1], [spread]], (2, users))
    below = stats.f.cdf(a.var() / b.var(), users - 1, users - 1)
    p_f = 2 * min(below, 1 - below)
    expected = p_f, stats.ttest_ind(a, b, equal_var=bool(p_f >= 0.05)).pvalue
    assert unpaired(Sample.of(a), Sample.of(b)) == pytest.approx(expected)


@pytest.mark.parametrize("family", [1, 2, 7, 128])
def test_holm_corrects_each_family_by_its_definition(family):
    p = (np.random.default_rng(family).uniform(size=(3, family)) ** 4).round(3)
    expected = [
        [min(1, max(q * (row >= q).sum() for q in row[row <= own])) for own in row] for row in p
    ]
    np.testing.assert_allclose(holm(p), expected)


def test_equal_scores_give_p_of_one_despite_rounding_noise():
    paired = Sample.of(np.full(50, 0.1 + 0.2 - 0.3))
    assert (paired.p(), paired.p_better(1), paired.effect_size()) == (1, 1, 0)


@pytest.mark.parametrize("users", [1, 2, 6, 30])
def test_a_constant_difference_gets_the_sign_test(users):
    scores = np.linspace(0.1, 0.9, users)
    paired = Sample.of(scores + 0.2 - scores)
    assert paired.p() == pytest.approx(stats.binomtest(users, users).pvalue)


def test_fiellers_interval_ends_where_the_t_test_turns():
    a, b = np.random.default_rng(0).normal([[2], [1]], 0.5, (2, 25))
    for end in ratio_interval(a, b):
        assert stats.ttest_1samp(a - end * b, 0).pvalue == pytest.approx(0.05)
    assert ratio_interval(a, b - b.mean()) is None


@pytest.mark.parametrize(("equal", "worse"), [(2, 0), (8, 0), (129, 0), (2, 127), (5, 20)])
def test_picking_the_leader_after_the_fact_keeps_the_error_rate(equal, worse):
    random, studies = np.random.default_rng(equal), 1_000
    truth = np.append(np.zeros(equal), np.linspace(-1, -0.05, worse))[:, None]
    dropped = falsely_clear = clear = 0
    for _ in range(studies):
        merit = truth + random.normal(size=40) + random.normal(0, 0.1, (len(truth), 40))
        order, tied = contenders(merit)
        dropped += 0 not in [order[0], *tied]
        falsely_clear += not tied
        merit[0] += 0.15
        order, tied = contenders(merit)
        clear += order[0] == 0 and not tied
    assert dropped / studies < 0.05
    assert falsely_clear / studies < 0.065
    assert clear / studies > 0.95
