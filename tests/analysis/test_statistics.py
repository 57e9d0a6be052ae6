import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from firstrate.analysis.leaders import contenders
from firstrate.analysis.statistics import ONE_FIT, Fits, Sample, holm, ratio_interval, unpaired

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
        order, tied = contenders(merit, ONE_FIT)
        dropped += 0 not in [order[0], *tied]
        falsely_clear += not tied
        merit[0] += 0.15
        order, tied = contenders(merit, ONE_FIT)
        clear += order[0] == 0 and not tied
    assert dropped / studies < 0.05
    assert falsely_clear / studies < 0.065
    assert clear / studies > 0.95


FOUR_FOLDS = Fits(np.repeat(np.arange(4.0), 50))


def test_equal_folds_give_the_t_test_of_their_means_where_that_is_stricter():
    random = np.random.default_rng(0)
    values = np.repeat([0.1, 0.9, 0.2, 0.6], 50) + random.normal(0, 0.1, 200)
    sample, by_fold = (
        Sample.of(values, FOUR_FOLDS),
        stats.ttest_1samp(values.reshape(4, 50).mean(1), 0),
    )
    assert sample.p() == pytest.approx(by_fold.pvalue)
    assert sample.interval() == pytest.approx(tuple(by_fold.confidence_interval()))


def test_folds_that_agree_or_a_single_fold_leave_the_test_over_users():
    values = np.tile(np.random.default_rng(0).normal(0.1, 1, 50), 4)
    first_fold = np.where(FOUR_FOLDS.folds == 0, values, np.nan)
    for some in (values, first_fold):
        assert Sample.of(some, FOUR_FOLDS).p() == pytest.approx(Sample.of(some).p())
        assert Sample.of(some, FOUR_FOLDS).interval() == pytest.approx(Sample.of(some).interval())


@pytest.mark.parametrize("luck", [0, 0.1, 0.3, 2])
@pytest.mark.parametrize("design", ["folds", "uneven folds", "repeats"])
def test_the_luck_of_a_fit_is_called_a_difference_in_one_study_of_twenty(design, luck):
    random, studies = np.random.default_rng(1), 3000
    sizes = [20, 30, 50, 100] if design == "uneven folds" else [50] * 4
    fit_of = np.repeat(np.arange(4), sizes)
    values = random.normal(size=(studies, 200)) + random.normal(0, luck, (studies, 4))[:, fit_of]
    fits = Fits(fit_of.astype(float))
    if design == "repeats":
        values, fits = values + np.tile(random.normal(size=(studies, 50)), 4), Fits(repeats=4)
    assert (Sample.of(values, fits).p() < 0.05).mean() < 0.075
    assert (Sample.of(values + 1 + 5 * luck, fits).p() < 0.05).mean() > 0.95


def test_fiellers_interval_covers_the_fits_too():
    random = np.random.default_rng(0)
    b = random.normal(5, 0.5, 200)
    a = b + np.repeat([0.1, 0.9, 0.2, 0.6], 50) + random.normal(0, 0.1, 200)
    for end in ratio_interval(a, b, FOUR_FOLDS):
        assert Sample.of(a - end * b, FOUR_FOLDS).p() == pytest.approx(0.05)
