import numpy as np
from scipy.optimize import approx_fprime

from firstrate.collaborative.stacking.logistic import PENALTIES, LogisticLoss, Ranker, TrainingPairs

LISTS, LENGTH = 200, 40


def lessons_of(true_weights):
    random = np.random.default_rng(0)
    features = random.standard_normal((LISTS * LENGTH, len(true_weights)), np.float32)
    keenness = np.repeat(random.normal(-1, 0.3, LISTS), LENGTH)
    hits = random.logistic(size=len(features)) < features @ true_weights + keenness
    return TrainingPairs(features, hits, np.full(LISTS, LENGTH), np.arange(LISTS))


def test_the_gradient_and_the_hessian_are_those_of_the_loss():
    objective, weights = LogisticLoss(lessons_of([1, -0.5, 0]), 0), np.array([0.2, 0.3, -0.4])
    descent, curvature = objective.slopes(weights)
    np.testing.assert_allclose(approx_fprime(weights, objective.loss, 1e-3), -descent, atol=3e-4)
    numerical = approx_fprime(weights, lambda at: -objective.slopes(at)[0], 1e-3)
    np.testing.assert_allclose(numerical, curvature, atol=3e-4)


def test_evidence_overrules_the_plain_list():
    np.testing.assert_allclose(Ranker(lessons_of([0, 1, -0.5]), 0).weights, [0, 1, -0.5], atol=0.2)


def test_features_that_say_nothing_leave_the_plain_list_alone():
    ranker = Ranker(lessons_of([0.7] + [0] * 30), 0)
    assert ranker.penalty > min(PENALTIES)
    assert abs(ranker.weights[1:]).max() < 0.05
