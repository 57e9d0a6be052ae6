"""Groups of like users, so that a model of each group can stand in for a model of each user."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.collaborative.residuals import SHRINKAGE, Floats, Residuals

RANK = 32
POWER_STEPS = 2
ROUNDS = 5
BLOCK_USERS = 8192


def group_users(data: Residuals, limit: int, random: np.random.Generator) -> csr_array:
    """A 0/1 matrix of at most `limit` groups x users. Few enough users each get their own."""
    users = len(data.activity)
    labels = np.arange(users)
    if users > limit:
        points = np.column_stack(
            [
                _directions(data, data.rated, RANK, random),
                0.4 * _directions(data, data.taste, RANK // 4, random),
                0.4 * np.log(data.activity),
                0.4 * data.leniency,
            ]
        )
        # Active users tell more about taste, so more of the groups start at them.
        chances = data.activity / data.activity.sum(dtype=np.float64)
        centres = points[random.choice(users, limit, replace=False, p=chances)]
        for _ in range(ROUNDS):
            labels = _nearest(points, centres)
            members = _membership(labels)
            centres = members @ points / members.sum(axis=1)[:, None]
    return _membership(labels)


def _directions(
    data: Residuals, matrix: csr_array, rank: int, random: np.random.Generator
) -> Floats:
    """Each user's unit vector in the leading singular subspace, by power iteration."""
    item_weights = (data.raters[:, None] + SHRINKAGE) ** -0.25
    basis = random.standard_normal((matrix.shape[1], rank), np.float32)
    for _ in range(POWER_STEPS + 1):
        users = matrix @ (item_weights * basis) / data.activity[:, None]
        basis = np.linalg.qr(item_weights * (matrix.T @ users)).Q
    users = matrix @ (item_weights * basis)
    return users / (np.linalg.norm(users, axis=1, keepdims=True) + 1e-9)


def _nearest(points: Floats, centres: Floats) -> NDArray[np.int64]:
    halves = (centres**2).sum(axis=1) / 2
    blocks = np.split(points, range(BLOCK_USERS, len(points), BLOCK_USERS))
    return np.concatenate([(block @ centres.T - halves).argmax(axis=1) for block in blocks])


def _membership(labels: NDArray[np.int64]) -> csr_array:
    groups = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    return csr_array(
        (np.ones(len(labels), np.float32), (groups, np.indices(labels.shape, np.int32)[0]))
    )
