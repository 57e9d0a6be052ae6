"""The main directions of taste, and groups of users who lie close along them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Floats32
from firstrate.collaborative.stacking.history import SHRINKAGE, History
from firstrate.core.privacy import MIN_GROUP

POWER_STEPS = 4
TASTE_RANK = 8
# How much ratings and activity count in a user's position, beside which items they rated.
SIDE_WEIGHT = 0.4
ROUNDS = 5
BLOCK_USERS = 8192
CENTRING_USERS = 50_000


def item_weights(history: History, width: int) -> Floats32:
    """A column that keeps the most rated items from deciding alone which users are alike."""
    return (history.raters[:width, None] + SHRINKAGE) ** -0.25


def user_factors(
    history: History, matrix: csr_array, rank: int, random: np.random.Generator
) -> Floats32:
    """The users' coordinates along the leading singular vectors, by power iteration."""
    weights = item_weights(history, matrix.shape[1])
    basis = random.standard_normal((matrix.shape[1], rank), np.float32)
    for _ in range(POWER_STEPS):
        users = matrix @ (weights * basis) / history.activity[:, None]
        basis = np.linalg.svd(weights * (matrix.T @ users), full_matrices=False).U
    return matrix @ (weights * basis)


def group_users(
    history: History, factors: Floats32, taste: csr_array, limit: int, random: np.random.Generator
) -> csr_array:
    """A 0/1 matrix of at most `limit` groups x users. No group has under `MIN_GROUP` members."""
    leanings = unit_rows(user_factors(history, taste, TASTE_RANK, random))
    side = np.column_stack([leanings, np.log(history.activity), history.leniency])
    points = np.hstack([unit_rows(factors), SIDE_WEIGHT * side])
    labels = np.arange(len(points))
    if len(points) > limit * MIN_GROUP:
        labels = _k_means(points, history.activity, limit, random)
    return _membership(_without_small_groups(labels, points, history.activity))


def _k_means(
    points: Floats32, activity: Floats32, count: int, random: np.random.Generator
) -> NDArray[np.int64]:
    # Active users tell more about taste, so more of the groups start at them.
    chances = activity / activity.sum(dtype=np.float64)
    centres = points[random.choice(len(points), count, replace=False, p=chances)]
    some = points[:CENTRING_USERS]
    for _ in range(ROUNDS - 1):
        members = _membership(_nearest(some, centres))
        centres = members @ some / members.sum(axis=1)[:, None]
    return _nearest(points, centres)


def _without_small_groups(
    labels: NDArray[np.int64], points: Floats32, activity: Floats32
) -> NDArray[np.int64]:
    """Microaggregation: the most active user who lacks a full group takes the nearest such users.

    The last few then join the group of the user nearest to each.
    """
    labels = labels.copy()
    loose = np.flatnonzero(np.bincount(labels)[labels] < MIN_GROUP)
    loose = loose[np.argsort(-activity[loose], kind="stable")]
    lengths = (points**2).sum(axis=1)
    while len(loose) >= MIN_GROUP:
        distances = lengths[loose] - 2 * (points[loose] @ points[loose[0]])
        distances[0] = -np.inf
        group = np.argpartition(distances, MIN_GROUP - 1)[:MIN_GROUP]
        labels[loose[group]] = len(labels) + loose[0]
        loose = np.delete(loose, group)
    settled = np.setdiff1d(np.arange(len(labels)), loose)
    if len(settled) and len(loose):
        labels[loose] = labels[settled[_nearest(points[loose], points[settled])]]
    return labels if len(settled) else np.zeros_like(labels)


def unit_rows(rows: Floats32) -> Floats32:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _nearest(points: Floats32, centres: Floats32) -> NDArray[np.int64]:
    halves = (centres**2).sum(axis=1) / 2
    blocks = np.split(points, range(BLOCK_USERS, len(points), BLOCK_USERS))
    return np.concatenate([(block @ centres.T - halves).argmax(axis=1) for block in blocks])


def _membership(labels: NDArray[np.int64]) -> csr_array:
    # With int64 indices here, SciPy would copy those of the ratings in every product.
    groups = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    users = np.arange(len(labels), dtype=np.int32)
    return csr_array((np.ones(len(labels), np.float32), (groups, users)))
