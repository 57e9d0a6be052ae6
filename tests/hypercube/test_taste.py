import numpy as np
import pytest
from hypothesis import given

from firstrate import HypercubeRegressor
from firstrate.content.hypercube.taste import taste
from firstrate.errors import InputError
from tests.hypercube.instances import (
    HALF_STARS,
    all_vertices,
    errors,
    random_problem,
    small_problems,
)


@pytest.mark.parametrize("dont_care", [False, True])
@given(problem=small_problems(most_attributes=7))
def test_every_optimal_vertex_shares_what_is_shown(problem, dont_care):
    X, y, scale = problem
    vertices = all_vertices(X.shape[1], dont_care)
    all_errors = errors(vertices, X, y, scale)
    optima = vertices[all_errors < all_errors.min() + 1e-9]
    found = taste(HypercubeRegressor(scale, dont_care).fit(X, y), X, y)
    for opinions, coordinate in ((found.likes, 1), (found.dislikes, -1)):
        for attribute, strength in opinions:
            assert (optima[:, attribute] == coordinate).all()
            assert X[:, attribute].any()
            assert strength > 0


@pytest.mark.parametrize("dont_care", [False, True])
def test_finds_a_planted_taste_among_many_attributes(dont_care):
    X = random_problem(0, 24, 1128, density=0.15)[0]
    y = np.tile([5.0, 1.0], 12)
    X[:, 700], X[:, 300] = y == 5, y == 1
    model = HypercubeRegressor(HALF_STARS, dont_care).fit(X, y)
    found = taste(model, X, y, limit=3)
    assert (found.likes[0].attribute, found.dislikes[0].attribute) == (700, 300)
    assert len(found.likes) == len(found.dislikes) == 3
    assert found.likes == sorted(found.likes, key=lambda like: -like.strength)


def test_shows_nothing_when_the_vertex_is_arbitrary():
    X, y = random_problem(0, 1, 40, density=0.5)[0], np.array([4.0])
    assert taste(HypercubeRegressor().fit(X, y), X, y) == ([], [])


def test_needs_the_training_data():
    X, y = random_problem(0, 5, 9)
    with pytest.raises(InputError, match="fitted to"):
        taste(HypercubeRegressor(HALF_STARS).fit(X, y), X[:, 1:], y)
