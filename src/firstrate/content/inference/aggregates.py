"""The numerical steps that reduce everyone's ratings to a few numbers an item."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from firstrate.arrays import Floats
from firstrate.content.inference.belief import NOISE, UNSEEN_ATTRIBUTES

# Each of these is a number of imaginary ratings that pull an estimate towards what is expected.
ITEM_SHRINKAGE = 6
USER_SHRINKAGE = 4
NOISE_SHRINKAGE = 15
FACTOR_SHRINKAGE = 60
ROUNDS = 8


class Observed(NamedTuple):
    """Two users x items matrices with the same entries. Every user has at least one."""

    rated: sparse.csr_array
    likings: sparse.csr_array

    def every(self, stride: int) -> "Observed":
        return Observed(self.rated[::stride], self.likings[::stride])


class Biases(NamedTuple):
    item: Floats
    """The liking of an average user."""
    item_variance: Floats
    user: Floats
    user_weight: Floats
    """Above 1 for users whose ratings are less noisy than most."""
    noise: float


def item_features(attributes: NDArray[np.uint8], popularity: Floats) -> sparse.csr_array:
    """What predicts an item's bias, each column scaled by how much it may matter."""
    tags = sparse.csr_array(attributes).astype(np.float64)
    counts = np.diff(tags.indptr)
    tags.data *= np.repeat(0.18 / np.sqrt(counts + UNSEEN_ATTRIBUTES), counts)
    richness = np.log(np.hypot(counts, 25) / 25)
    general = np.column_stack([np.full(len(counts), 3.0), 0.5 * popularity, 0.1 * popularity**2])
    return sparse.hstack([sparse.csr_array(np.c_[general, richness]), tags], format="csr")


def _ridge(columns: sparse.csr_array, weights: Floats) -> Callable[[Floats], Floats]:
    """A function from weighted targets to the fitted values of a weighted ridge regression.

    Conjugate gradients cost what `columns` has entries. An inverse would cost its width cubed.
    """
    rows, shape = columns.T, (columns.shape[1],) * 2
    gram = LinearOperator(shape, lambda x: rows @ (weights * (columns @ x)) + x, dtype=np.float64)
    scaling = sparse.diags_array(1 / (rows.power(2) @ weights + 1))
    return lambda targets: columns @ cg(gram, rows @ targets, rtol=1e-13, M=scaling)[0]


def fit_biases(data: Observed, features: sparse.csr_array, start: float) -> Biases:
    """Alternate between users and items. An item with few ratings leans on its features."""
    rated, likings = data
    per_user, per_item = rated.sum(axis=1), rated.sum(axis=0)
    sums, squares = likings.sum(axis=1), likings.power(2).sum(axis=1)
    leaning = ITEM_SHRINKAGE / (per_item + ITEM_SHRINKAGE)
    smoothed = _ridge(features, per_item * leaning)
    item = np.full(rated.shape[1], start)
    for _ in range(ROUNDS):
        excess = sums - rated @ item
        user = excess / (per_user + USER_SHRINKAGE)
        errors = squares - 2 * (likings @ item) + rated @ item**2
        errors += user * (per_user * user - 2 * excess)
        noise = (errors.sum() + NOISE_SHRINKAGE * NOISE**2) / (rated.nnz + NOISE_SHRINKAGE)
        weight = (per_user + NOISE_SHRINKAGE) / (errors / noise + NOISE_SHRINKAGE)
        weight *= rated.nnz / (weight @ per_user)
        # Centred over users, not ratings: a newcomer is an average user, not a prolific one.
        user -= user.mean()

        mass = weight @ rated
        total = weight @ likings - (weight * user) @ rated - start * mass
        targets = total / np.maximum(mass, 1e-12) * per_item * leaning
        expected = smoothed(targets)
        item = start + (total + ITEM_SHRINKAGE * expected) / (mass + ITEM_SHRINKAGE)
    return Biases(item, noise / (mass + ITEM_SHRINKAGE), user, weight, noise)


def audiences(rated: sparse.csr_array, count: int, random: np.random.Generator) -> Floats:
    """Items x `count`, at most unit long: items that the same people rate point the same way."""
    per_item = rated.sum(axis=0)
    by_user, by_item = 1 / rated.sum(axis=1)[:, None], 1 / np.sqrt(per_item + 5)[:, None]

    def co_rated(vectors: Floats) -> Floats:
        return by_item * (rated.T @ (by_user * (rated @ (by_item * vectors))))

    basis = random.normal(size=(rated.shape[1], count + 7))
    for _ in range(5):
        basis = np.linalg.qr(co_rated(basis))[0]
    strengths, directions = np.linalg.eigh(basis.T @ co_rated(basis))
    scaled = basis @ directions * np.sqrt(np.maximum(strengths, 0)) * by_item
    # The strongest direction is mere popularity.
    found = scaled[:, ::-1][:, 1 : count + 1] * (per_item > 0)[:, None]
    squares = np.square(found).sum(axis=1)
    found /= np.sqrt(squares + 0.3 * np.average(squares, weights=per_item) + 1e-9)[:, None]
    return np.pad(found, ((0, 0), (0, count - found.shape[1])))


def taste_factors(
    data: Observed, biases: Biases, features: Floats, count: int, random: np.random.Generator
) -> Floats:
    """Items x `count`, whose products are the covariances of what the biases leave unexplained.

    Probabilistic PCA by expectation-maximisation, with loadings that lean on `features`.
    """
    rated, residuals = data.rated, data.likings.copy()
    residuals.data -= biases.item[rated.indices] + np.repeat(biases.user, np.diff(rated.indptr))
    weight = biases.user_weight[:, None, None]
    mass = (biases.user_weight @ rated)[:, None]
    leaning = FACTOR_SHRINKAGE / (mass + FACTOR_SHRINKAGE)
    gram = features.T @ (mass * leaning * features)
    smoother = np.linalg.inv(gram + np.eye(len(gram)))
    identity = np.eye(count)

    def summed(matrix: sparse.sparray, blocks: Floats) -> Floats:
        return (matrix @ blocks.reshape(len(blocks), -1)).reshape(-1, count, count)

    loadings = random.normal(scale=0.02, size=(rated.shape[1], count, 1))
    for _ in range(ROUNDS + 2):
        seen = summed(rated, loadings * loadings.swapaxes(1, 2))
        doubts = np.linalg.inv(seen * weight / biases.noise + identity)
        tastes = doubts @ (residuals @ loadings[..., 0])[..., None] * weight / biases.noise
        moments = summed(rated.T, weight * (doubts + tastes * tastes.swapaxes(1, 2)))
        totals = residuals.T @ (weight * tastes)[..., 0]
        targets = totals - (moments @ loadings)[..., 0] + mass * loadings[..., 0]
        expected = features @ (smoother @ (features.T @ (targets * leaning)))
        loadings = np.linalg.solve(
            moments + FACTOR_SHRINKAGE * identity, (totals + FACTOR_SHRINKAGE * expected)[..., None]
        )
    return loadings[..., 0]
