"""The table of aggregates that `bayes_prior` starts from, and its cross-fitting."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from firstrate.arrays import Floats
from firstrate.content.inference.aggregates import (
    Observed,
    audiences,
    fit_biases,
    item_features,
    taste_factors,
)
from firstrate.content.inference.belief import GENEROSITY
from firstrate.content.inference.liking import to_liking
from firstrate.core.data import Data, Ratings
from firstrate.core.privacy import MIN_RATERS
from firstrate.core.training import Training
from firstrate.scale import Scale
from firstrate.seeds import generator, name_keys

# The mean of one rating is that rating, and the mean of two tells each rater the other's.
AUDIENCES = 12
TASTE_FACTORS = 6
# How far one user may depart from the crowd in their regard for acclaim, popularity and audience.
ACCLAIM_DOUBT = 0.27
POPULARITY_DOUBT = 0.016
AUDIENCE_DOUBT = 0.058
# Biases use every rating. Factors gain little beyond this many.
FACTOR_RATINGS = 5_000_000
# Leaving a group out costs accuracy where users are few, and time where they are many.
GROUPS, GROUPS_OF_MANY, MANY_USERS = 20, 5, 20_000


@dataclass(frozen=True)
class Prior:
    table: NDArray[np.float32]
    """One row an item: an average user's liking, its variance, then factors."""
    counts: NDArray[np.int32]
    """How many users rated each item."""

    def rows(self, items: ArrayLike) -> Floats:
        """What `bayes_prior` takes as `prior` for these rows of the catalogue."""
        return self.table[np.asarray(items, np.intp)].astype(np.float64)


def learn_prior(ratings: Ratings, attributes: NDArray[np.uint8], scale: Scale, seed: int) -> Prior:
    """Aggregate `ratings`. Those of an item with under `MIN_RATERS` are counted but never read."""
    counts = np.bincount(ratings.item, minlength=len(attributes)).astype(np.int32)
    data = _observed(ratings, counts >= MIN_RATERS, scale)
    typical = float(to_liking(scale, scale.typical))
    table = np.zeros((len(counts), 4 + AUDIENCES + TASTE_FACTORS), np.float32)
    if data.rated.nnz == 0:
        table[:, :2] = typical, GENEROSITY**2
        return Prior(table, counts)

    # One thread, because the order of a sum would otherwise follow the machine.
    with threadpool_limits(1):
        popularity = np.log(counts + 2.0)
        popularity -= np.average(popularity, weights=counts)
        features = item_features(attributes, popularity)
        biases = fit_biases(data, features, typical)
        acclaim = biases.item - np.average(biases.item, weights=counts)

        stride = -(-data.rated.nnz // FACTOR_RATINGS)
        data = data.every(stride)
        sampled = biases._replace(
            user=biases.user[::stride], user_weight=biases.user_weight[::stride]
        )
        random = generator(seed, "prior")
        audience = audiences(data.rated, AUDIENCES, random)
        hints = np.column_stack([0.1 * audience, 0.5 * acclaim, 0.03 * popularity])
        tastes = taste_factors(data, sampled, hints, TASTE_FACTORS, random)
    factors = [ACCLAIM_DOUBT * acclaim, POPULARITY_DOUBT * popularity, AUDIENCE_DOUBT * audience]
    table[:] = np.column_stack([biases.item, biases.item_variance, *factors, tastes])
    return Prior(table, counts)


def prior_of(training: Training) -> Prior:
    return learn_prior(training.data.ratings, training.attributes, training.scale, training.seed)


def _observed(ratings: Ratings, readable: NDArray[np.bool_], scale: Scale) -> Observed:
    kept = readable[ratings.item]
    users = ratings.user[kept]
    present = np.bincount(users) > 0
    rows = (np.cumsum(present, dtype=np.int32) - 1)[users]
    shape = int(present.sum()), len(readable)
    entries = to_liking(scale, ratings.value[kept]), (rows, ratings.item[kept])
    likings = sparse.csr_array(entries, shape)
    rated = sparse.csr_array((np.ones(likings.nnz), likings.indices, likings.indptr), shape)
    return Observed(rated, likings)


def _groups(seed: int, users: Iterable[str], count: int) -> NDArray[np.uint8]:
    return (name_keys(seed, "prior group", users) % np.uint64(count)).astype(np.uint8)


@dataclass(frozen=True)
class CrossFitted:
    """A prior for each group of users, learned from the other groups alone."""

    seed: int
    priors: list[Prior]

    def for_user(self, user: str) -> Prior:
        """A prior to which this user contributed nothing."""
        return self.priors[_groups(self.seed, [user], len(self.priors))[0]]


def cross_fit(data: Data, seed: int) -> CrossFitted:
    data = data.established()
    count = GROUPS if len(data.users) < MANY_USERS else GROUPS_OF_MANY
    groups = _groups(seed, data.users, count)[data.ratings.user]
    others = (
        Ratings(*(column[groups != group] for column in data.ratings)) for group in range(count)
    )
    return CrossFitted(
        seed, [learn_prior(ratings, data.attributes.matrix, data.scale, seed) for ratings in others]
    )
