"""Small made-up communities whose right recommendations are known."""

import numpy as np

from tests.collaborative.examples import described, rehearsing, training_of, with_times

GENRE = 20


def random_table(users, items, seed=0, density=0.4):
    random = np.random.default_rng(seed)
    stars = random.integers(1, 6, (users, items))
    return np.where(random.random((users, items)) < density, stars, np.nan)


def separate_audiences(users=240):
    """Three genres. Each user rates about 70% of one, and little else."""
    random = np.random.default_rng(0)
    own = np.arange(users)[:, None] % 3 == np.arange(3 * GENRE) // GENRE
    rated = random.random(own.shape) < np.where(own, 0.7, 0.03)
    return training_of(np.where(rated, random.integers(3, 6, own.shape), np.nan))


def opposed_camps(users=240):
    """Two genres. Everyone watches both, loves one and hates the other."""
    own = np.arange(users)[:, None] % 2 == np.arange(2 * GENRE) // GENRE
    rated = np.random.default_rng(0).random(own.shape) < 0.6
    return training_of(np.where(rated, np.where(own, 5, 1), np.nan))


def log_of(histories, items, refresh="1h", **fields):
    """Users arrive one after another, and like the items of their history in that order."""
    times = np.full((len(histories), items), np.nan)
    for user, history in enumerate(histories):
        times[user, history] = 10_000.0 * user + np.arange(len(history))
    training, times = training_of(times * 0 + 5), times[~np.isnan(times)]
    return rehearsing(described(with_times(training, times), **fields), "arrivals", [2, 5], refresh)


def some_of(random, genre, count):
    return genre * GENRE + random.choice(GENRE, count, replace=False)


def top(model, profile, count=5):
    scores = model.score(profile)
    scores[profile.items] = -np.inf
    return np.argsort(-scores)[:count]
