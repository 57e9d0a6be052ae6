import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstrate import HypercubeRegressor
from firstrate.content.hypercube.resolving import resolves, resolving_set
from firstrate.content.hypercube.span import farthest_from_span
from firstrate.errors import InputError
from tests.hypercube.instances import all_vertices, random_problem


def cube(width):
    return (all_vertices(width, dont_care=False) == 1).astype(int)


def tells_all_apart(rows):
    vertices = cube(rows.shape[1])
    return len({tuple(row) for row in (vertices[:, None] != rows).sum(axis=2)}) == len(vertices)


@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(-3, 2))
def test_agrees_with_brute_force(seed, width, spare):
    rows = random_problem(seed, max(width + spare, 0), width, density=0.5)[0]
    assert resolves(rows) == ("yes" if tells_all_apart(rows) else "no")


@pytest.mark.parametrize(("width", "size"), list(enumerate([1, 2, 3, 4, 4, 5, 6, 6], start=1)))
def test_reaches_the_smallest_known_sizes(width, size):
    found = resolving_set(cube(width))
    assert (found.verdict, len(found.items), found.inseparable) == ("yes", size, [])
    assert tells_all_apart(cube(width)[found.items])


def test_a_hard_case_is_unknown_and_full_rank_needs_no_search():
    assert resolves(random_problem(0, 30, 60, density=0.5)[0], nodes=1) == "unknown"
    assert resolves(random_problem(0, 220, 200)[0], nodes=0) == "yes"


def test_noise_free_answers_recover_the_planted_vertex():
    width = 14
    catalogue = random_problem(0, 200, width, density=0.4)[0]
    asked = catalogue[resolving_set(catalogue, checks=20).items]
    assert len(asked) < width
    for planted in random_problem(1, 20, width, density=0.5)[0]:
        ratings = width - (asked != planted).sum(axis=1)
        model = HypercubeRegressor(scale=(0, width, 1)).fit(asked, ratings)
        assert np.array_equal(model.vertex_ == 1, planted)


def test_names_the_attributes_that_a_catalogue_cannot_separate():
    a, b, c, d, e = cube(5).T
    # Columns 0 and 5 are opposite. Columns 2 + 3 always equal columns 4 + 6.
    catalogue = np.column_stack([a, b, c, d, c & d, 1 - a, c | d, e])
    found = resolving_set(catalogue)
    assert (found.verdict, found.inseparable) == ("no", [[0, 5], [2, 3, 4, 6]])


def test_refuses_other_values_than_0_and_1():
    with pytest.raises(InputError, match="0 or 1"):
        resolves([[1, -1]])


def test_distances_from_the_span_are_least_squares_residuals():
    candidates = random_problem(0, 30, 9)[0]
    asked = candidates[[0, 1, 2, 2]]
    rows, basis = 1 - 2.0 * candidates, 1 - 2.0 * asked
    residuals = rows.T - basis.T @ np.linalg.lstsq(basis.T, rows.T)[0]
    found = farthest_from_span(candidates, asked)
    assert found == pytest.approx(np.linalg.norm(residuals, axis=0), abs=1e-6)
    assert found[:3].tolist() == [0, 0, 0]
    assert farthest_from_span(candidates, asked[:0]).tolist() == [3] * 30
