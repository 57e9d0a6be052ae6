"""The main directions of taste, and groups of users who lie close along them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.collaborative.stacking.residuals import Floats, Residuals

POWER_STEPS = 4
TASTE_RANK = 8
# How much ratings and activity count in a user's position, beside which items they rated.
SIDE_WEIGHT = 0.4
ROUNDS = 5
BLOCK_USERS = 8192


def user_factors(
    data: Residuals, matrix: csr_array, rank: int, random: np.random.Generator
) -> Floats:
    """The users' coordinates along the leading singular vectors, by power iteration."""
    basis = random.standard_normal((matrix.shape[1], rank), np.float32)
    for _ in range(POWER_STEPS):
        users = matrix @ (data.item_weights * basis) / data.activity[:, None]
        basis = np.linalg.svd(data.item_weights * (matrix.T @ users), full_matrices=False).U
    return matrix @ (data.item_weights * basis)


def group_users(
    data: Residuals, factors: Floats, limit: int, random: np.random.Generator
) -> csr_array:
    """A 0/1 matrix of at most `limit` groups x users, by k-means. Few users each get their own."""
    users = len(data.activity)
    members = _membership(np.arange(users))
    if users <= limit:
        return members
    taste = _unit_rows(user_factors(data, data.taste, TASTE_RANK, random))
    side = np.column_stack([taste, np.log(data.activity), data.leniency])
    points = np.hstack([_unit_rows(factors), SIDE_WEIGHT * side])
    # Active users tell more about taste, so more of the groups start at them.
    chances = data.activity / data.activity.sum(dtype=np.float64)
    centres = points[random.choice(users, limit, replace=False, p=chances)]
    for _ in range(ROUNDS):
        members = _membership(_nearest(points, centres))
        centres = members @ points / members.sum(axis=1)[:, None]
    return members


def _unit_rows(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _nearest(points: Floats, centres: Floats) -> NDArray[np.int64]:
    halves = (centres**2).sum(axis=1) / 2
    blocks = np.split(points, range(BLOCK_USERS, len(points), BLOCK_USERS))
    return np.concatenate([(block @ centres.T - halves).argmax(axis=1) for block in blocks])


def _membership(labels: NDArray[np.int64]) -> csr_array:
    # With int64 indices here, SciPy would copy those of the ratings in every product.
    groups = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    users = np.arange(len(labels), dtype=np.int32)
    return csr_array((np.ones(len(labels), np.float32), (groups, users)))
