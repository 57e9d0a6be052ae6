import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import linprog

from firstrate import HypercubeRegressor
from firstrate.content.hypercube.fast import regions, simplex
from firstrate.content.hypercube.fast import solver as fast
from firstrate.content.hypercube.fast.relaxation import Relaxation, dual_bound, staircases
from firstrate.errors import InputError
from tests.hypercube.instances import (
    HALF_STARS,
    all_vertices,
    errors,
    random_problem,
    small_problems,
)

both_algorithms = pytest.mark.parametrize("dont_care", [False, True])


def least_error(X, y, scale, dont_care):
    return errors(all_vertices(X.shape[1], dont_care), X, y, scale).min()


def check_answer(model, X, y, scale):
    assert set(model.vertex_) <= ({-1, 0, 1} if model.dont_care else {-1, 1})
    assert model.objective_ == pytest.approx(errors(model.vertex_, X, y, scale)[0], abs=1e-3)
    assert 0 <= model.lower_bound_ <= model.objective_
    assert model.optimal_ == (model.status_ == "optimal")


@both_algorithms
@pytest.mark.parametrize("solver", ["fast", "scip"])
@given(problem=small_problems())
def test_finds_and_proves_the_optimum(problem, solver, dont_care):
    X, y, scale = problem
    model = HypercubeRegressor(scale, dont_care, solver).fit(X, y)
    check_answer(model, X, y, scale)
    assert model.optimal_
    assert model.objective_ == pytest.approx(least_error(X, y, scale, dont_care), abs=1e-3)


@both_algorithms
@pytest.mark.parametrize("stage", ["none", "unfinished relaxation", "tabu", "branching", "scip"])
def test_each_stage_alone_is_sound(stage, dont_care, monkeypatch):
    """No later stage may hide a wrong bound or a false proof, and the exact ones need no help."""
    monkeypatch.setattr(fast, "QUICK_ROUNDS", ())
    monkeypatch.setattr(fast, "LAST_ROUND", (3 * (stage == "tabu"), 10**9 * (stage == "branching")))
    monkeypatch.setattr(fast, "MOST_ITEMS_FOR_SCIP", 99 * (stage == "scip"))
    if stage == "unfinished relaxation":
        monkeypatch.setattr(regions, "LP_WORK", 0)
        monkeypatch.setattr(regions, "slice_for", lambda basis: 3000)
    proofs = []
    for seed in range(40):
        X, y = random_problem(seed, 4 + seed, 8, density=0.5)
        if seed % 4 == 0:
            y = y * 0.9 + 0.1 * np.pi  # Off any grid.
        model = HypercubeRegressor(HALF_STARS, dont_care).fit(X, y)
        check_answer(model, X, y, HALF_STARS)
        assert model.lower_bound_ <= least_error(X, y, HALF_STARS, dont_care) + 1e-6
        proofs.append(model.optimal_)
    assert all(proofs) == (stage in ("branching", "scip"))


@both_algorithms
@pytest.mark.parametrize("shape", [(6, 120), (12, 40), (60, 18)])
def test_agrees_with_the_textbook_model_beyond_enumeration(shape, dont_care):
    for seed in range(2):
        X, y = random_problem(seed, *shape, density=0.2)
        ours = HypercubeRegressor(HALF_STARS, dont_care).fit(X, y)
        textbook = HypercubeRegressor(HALF_STARS, dont_care, "scip").fit(X, y)
        assert ours.optimal_
        assert ours.objective_ == pytest.approx(textbook.objective_)


@pytest.mark.parametrize("shape", [(8, 50), (50, 8), (20, 20)])
def test_simplex_matches_another_lp_solver_in_both_orientations(shape):
    random = np.random.default_rng(0)
    height, width = shape
    matrix = random.integers(-1, 2, shape).astype(float)
    upper, wanted = random.integers(1, 4, width).astype(float), random.integers(-20, 20, height)
    knots = np.column_stack([wanted, wanted + 1.0])
    relaxation = Relaxation(matrix, upper, knots, np.tile([0.0, 1.0], (height, 1)))
    basis = simplex.start(matrix)
    basis.stairs[:] = staircases(relaxation)
    simplex.optimise(basis, 10**9)
    expected = linprog(
        np.r_[np.zeros(width), np.ones(2 * height)],
        A_eq=np.hstack([matrix, np.eye(height), -np.eye(height)]),
        b_eq=wanted,
        bounds=[(0, limit) for limit in upper] + [(0, None)] * (2 * height),
    ).fun
    box = np.zeros(width), upper, np.empty(width)
    assert np.abs(matrix @ basis.values[:width] - wanted).sum() == pytest.approx(expected, abs=1e-4)
    assert dual_bound(relaxation, basis.prices, *box) == pytest.approx(expected, abs=1e-4)
    for wrong in (random.normal(0, 5, height + width), np.full(height + width, np.nan)):
        assert dual_bound(relaxation, wrong, *box) <= expected


@both_algorithms
@pytest.mark.parametrize("solver", ["fast", "scip"])
def test_a_tiny_time_limit_still_gives_an_answer(solver, dont_care):
    X, y = random_problem(0, 40, 200, density=0.5, mean=2.75, spread=0.3)
    model = HypercubeRegressor(HALF_STARS, dont_care, solver, time_limit=1e-9).fit(X, y)
    check_answer(model, X, y, HALF_STARS)
    assert model.status_ == "time_limit"


def test_a_time_limit_replaces_the_work_limit(monkeypatch):
    monkeypatch.setattr(fast, "QUICK_ROUNDS", ())
    monkeypatch.setattr(fast, "LAST_ROUND", (1, 1))
    X, y = random_problem(1, 100, 16, density=0.5)
    limited, again = (HypercubeRegressor(HALF_STARS).fit(X, y) for _ in range(2))
    assert limited.status_ == "work_limit"
    assert np.array_equal(limited.vertex_, again.vertex_)
    assert HypercubeRegressor(HALF_STARS, time_limit=600).fit(X, y).optimal_


def test_focused_walks_improve_on_dense_attributes(monkeypatch):
    monkeypatch.setattr(fast, "LAST_ROUND", (20, 10**7))
    problems = [random_problem(seed, 45, 600, 0.5, mean=2.75, spread=0.3) for seed in range(3)]

    def errors():
        models = [HypercubeRegressor(HALF_STARS, dont_care=True).fit(*it) for it in problems]
        for model, problem in zip(models, problems, strict=True):
            check_answer(model, *problem, HALF_STARS)
        return np.array([model.objective_ for model in models])

    focused = errors()
    monkeypatch.setattr(fast, "FOCUS", (0, np.inf))
    assert (focused < errors()).all()


def test_refuses_a_problem_beyond_its_limit(monkeypatch):
    monkeypatch.setattr(fast, "LARGEST_PROBLEM", 99)
    with pytest.raises(InputError, match="10 ratings x 10 attributes"):
        HypercubeRegressor(HALF_STARS).fit(*random_problem(0, 10, 10))


@both_algorithms
def test_the_order_of_rows_and_columns_decides_nothing(dont_care):
    X, y = random_problem(3, 12, 80)
    X = np.unique(X, axis=1)
    random = np.random.default_rng(0)
    rows, columns = random.permutation(len(X)), random.permutation(X.shape[1])
    model = HypercubeRegressor(HALF_STARS, dont_care)
    vertex = model.fit(X, y).vertex_
    assert np.array_equal(model.fit(X[rows][:, columns], y[rows]).vertex_, vertex[columns])


def test_identical_columns_get_an_equal_chance():
    X, y = np.ones((1, 8)), np.array([3.0])
    vertices = [HypercubeRegressor(random_state=seed).fit(X, y).vertex_ for seed in range(400)]
    assert np.abs(np.mean(vertices, axis=0)).max() < 0.17


def test_ties_go_to_the_vertex_that_gives_unrated_items_a_typical_rating():
    X, y = random_problem(0, 2, 400)[0], np.array([2.0, 2.0])
    unrated = random_problem(1, 200, 400)[0]
    model = HypercubeRegressor(HALF_STARS, dont_care=True).fit(X, y)
    assert model.predict(unrated).mean() == pytest.approx((2 * 2 + 3 * 3.65) / 5, abs=0.3)
