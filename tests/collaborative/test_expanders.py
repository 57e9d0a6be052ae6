"""Each expander and combination against cases worked out on paper, and users' own expanders."""

from math import nan, sqrt
from types import SimpleNamespace

import numpy as np
import pytest

from firstrate.collaborative.expansion import ExpandedKNN
from firstrate.collaborative.knn import expanders
from firstrate.collaborative.knn.item_similarity import ItemSimilarity
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.errors import InputError
from tests.collaborative.examples import (
    PEARSON,
    SHOWN,
    TABLE,
    A,
    C,
    D,
    E,
    F,
    added_by,
    methods_of,
    profile_of,
    training_of,
)

# The neighbours are the first two users, with the similarities 1 and sqrt(1/2).
NEIGHBOURS_MEAN = {C: (5 + 2 * sqrt(0.5)) / (1 + sqrt(0.5)), E: 3, D: 1}
# Each candidate's cosine with A and with B, whose squared norms are 42 and 35.
COSINES = {
    C: (33 / sqrt(42 * 45), 11 / sqrt(35 * 45)),
    E: (12 / sqrt(42 * 9), 9 / sqrt(35 * 9)),
    F: (3 / sqrt(42 * 18), 15 / sqrt(35 * 18)),
    D: (5 / sqrt(42 * 5), 1 / sqrt(35 * 5)),
}
IG_SCORE = {item: 5 * a + 3 * b for item, (a, b) in COSINES.items()}
IG_RATING = {item: IG_SCORE[item] / sum(COSINES[item]) for item in COSINES}


@pytest.mark.parametrize(
    ("text", "order", "ratings"),
    [
        ("ig9", [C, E, F, D], IG_RATING),
        ("ig2", [C, E], IG_RATING),
        ("mr1", [C], NEIGHBOURS_MEAN),
        ("ln9", [C, E, D], NEIGHBOURS_MEAN),
        ("lc9", [C, E, D], NEIGHBOURS_MEAN),
    ],
)
def test_single_expanders(text, order, ratings):
    added = added_by(text)
    assert list(added) == order
    assert added == pytest.approx({item: ratings[item] for item in order})


def test_the_scores_that_rank_the_candidates():
    training, profile = training_of(TABLE), profile_of(SHOWN)
    near = UserKNN(**PEARSON).fit(training).neighbourhood(profile, 0)
    sums = expanders.affinity(training, ItemSimilarity().fit(training), profile)
    # Over the two neighbours, c(A,A) = 41, c(B,B) = 10, c(C,C) = 29, c(D,D) = 1 and c(E,E) = 9.
    clustering = {C: 33 / 37 + 11 / 28, D: 5 / 37 + 1 / 10, E: 12 / 38 + 9 / 10}
    for candidates, expected in (
        (expanders.item_global(training, sums), IG_SCORE),
        (expanders.most_rated(near), {C: 2, D: 1, E: 1}),
        (expanders.local_neighbours(near, sums), {item: IG_SCORE[item] for item in (C, D, E)}),
        (expanders.local_clustering(training, near, profile), clustering),
    ):
        scores = {item: score for item, score, _ in zip(*candidates, strict=True) if item >= C}
        assert scores == pytest.approx(expected)


def test_union_and_intersection_average_the_ratings():
    both = {item: (IG_RATING[item] + NEIGHBOURS_MEAN[item]) / 2 for item in (C, E)}
    assert added_by("ig3&ln3") == pytest.approx(both)
    assert added_by("ig3|ln3") == pytest.approx(both | {F: IG_RATING[F], D: 1})
    of_three = (IG_RATING[C] + 2 * NEIGHBOURS_MEAN[C]) / 3
    assert added_by("ig3&ln3&mr1") == pytest.approx({C: of_three})


def test_a_serial_step_expands_the_output_of_the_one_before():
    first = added_by("mr1")
    second = added_by("ig1", SHOWN | first)
    assert added_by("mr1>ig1") == pytest.approx(first | second)
    assert added_by("mr1>(ig1&ig2)") == pytest.approx(first | second)
    assert added_by("mr1>ig1") != pytest.approx(added_by("ig1>mr1"))


def test_the_neighbourhood_is_found_again_after_expansion():
    training = training_of(TABLE)
    scores = ExpandedKNN(methods_of(["ig4"])["ig4"], PEARSON).fit(training).score(profile_of(SHOWN))
    plain = UserKNN(**PEARSON).fit(training)
    np.testing.assert_allclose(scores, plain.score(profile_of(SHOWN | IG_RATING)))
    assert not np.allclose(scores, plain.score(profile_of(SHOWN)), equal_nan=True)


def test_item_global_on_a_negative_scale_turns_an_opposite_item_round():
    training = training_of([[2, -2], [-1, 1]], scale=(-2, 2, 1))
    assert added_by("ig1", {0: -2}, training) == pytest.approx({1: 2})


def test_a_scoring_method_adds_its_best_unseen_items():
    own = SimpleNamespace(score=lambda profile: [9, 9, 1, 3, 2, nan, nan])
    assert added_by("own2", own=own) == {D: 5, E: 5}
    assert added_by("own9", own=own) == {D: 5, E: 5, C: 5}
    own.predict_ratings = lambda profile, items: np.where(items == D, 2.5, 5.4)
    assert added_by("own2", own=own) == {D: 2.5, E: 5}
    own.predict_ratings = lambda profile, items: [3, 77]
    with pytest.raises(InputError, match="gave the rating 77"):
        added_by("own2", own=own)
    own.predict_ratings = lambda profile, items: [3]
    with pytest.raises(InputError, match=r"'own': predict_ratings.*2 items"):
        added_by("own2", own=own)


def test_an_expander_is_asked_again_for_each_count():
    answers = {1: ([F], [2]), 2: ([C, D], [3, 4]), 3: None}
    own = SimpleNamespace(expand=lambda profile, count: answers[count])
    assert added_by("own2|own1|own3", own=own) == {C: 3, D: 4, F: 2}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (([C, D, E], [1, 1, 1]), "3 items, but 2"),
        (([A], [1]), "repeats an item"),
        (([C, C], [1, 2]), "different columns"),
        (([99], [1]), "from 0 to 6"),
        (([C], [nan]), "finite rating"),
        (([C], [1, 2]), "finite rating"),
        ((["i2"], [1]), "not ids"),
        (([C], [400]), "the rating 400, but ratings run from 1 to 5"),
        ([C, D], "whole column numbers"),
        (7, "no Profile"),
    ],
)
def test_a_wrong_expansion_is_refused(answer, reason):
    with pytest.raises(InputError, match=f"'own'.*{reason}"):
        added_by("own2", own=SimpleNamespace(expand=lambda profile, count: answer))
