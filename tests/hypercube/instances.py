"""Problems to solve, and their answers by enumeration."""

from itertools import product

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

HALF_STARS = (0.5, 5, 0.5)


def all_vertices(width, dont_care):
    return np.array(list(product((-1, 0, 1) if dont_care else (-1, 1), repeat=width)))


def errors(vertices, X, y, scale):
    """The paper's objective for each vertex, straight from its definition."""
    X, vertices = np.asarray(X, dtype=int), np.atleast_2d(vertices)
    apart = (vertices == -1) @ X.T + (vertices == 1) @ (1 - X).T
    return np.abs(apart - X.shape[1] * (scale[1] - y) / (scale[1] - scale[0])).sum(axis=1)


@st.composite
def small_problems(draw, most_attributes=10):
    height, width = draw(st.integers(1, 14)), draw(st.integers(1, most_attributes))
    X = draw(arrays(np.uint8, (height, width), elements=st.integers(0, 1), fill=st.nothing()))
    scale = low, high, step = draw(st.sampled_from([(1, 5, 1), HALF_STARS, (0, 10, 1), (0, 1, 1)]))
    on_grid = st.sampled_from(np.arange(low, high + step / 2, step).tolist())
    ratings = draw(st.sampled_from([on_grid, on_grid, st.floats(low, high)]))
    return X, draw(arrays(float, height, elements=ratings, fill=st.nothing())), scale


def random_problem(seed, height, width, density=0.3, mean=3.3, spread=0.8):
    random = np.random.default_rng(seed)
    X = (random.random((height, width)) < density).astype(np.uint8)
    return X, np.clip(np.round(2 * random.normal(mean, spread, height)) / 2, 0.5, 5)
