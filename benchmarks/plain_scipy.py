"""The kNN, its expansions and the metrics in plain SciPy: the tests' oracle and the speed baseline.

It prepares its matrices once and caches item similarities, but shares nothing between methods.
"""

import numpy as np
from scipy.sparse import csr_array

from firstrate.collaborative.expressions import SERIAL, UNION, Addition
from firstrate.seeds import name_keys


def as_dictionary(profile):
    return dict(zip(profile.items.tolist(), profile.ratings.tolist(), strict=True))


def ratio(top, bottom, defined):
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=defined)


def with_values(matrix, values):
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def best_first(candidates, scores, ties, count=None):
    """The candidates by score to nine decimals, then by `ties(candidates)`."""
    rounded = np.round(scores[candidates], 9)
    if count is not None and count < len(candidates):
        near_top = rounded >= np.partition(rounded, -count)[-count]
        candidates, rounded = candidates[near_top], rounded[near_top]
    keys = ties(candidates)
    if count is not None and count < len(candidates):
        # Thousands of users may tie for the last places, and they need no full sort.
        last = rounded == rounded.min()
        places = count - (~last).sum()
        needed = ~last | (keys <= np.partition(keys[last], places - 1)[places - 1])
        candidates, rounded, keys = candidates[needed], rounded[needed], keys[needed]
    return candidates[np.lexsort((keys, -rounded))]


class PlainScipy:
    """Profiles are dictionaries from item column to rating."""

    def __init__(self, training, neighbors, similarity, scoring):
        self.neighbors, self.similarity, self.scoring = neighbors, similarity, scoring
        self.scale = training.scale
        self.by_user = training.matrix
        self.by_item = self.by_user.T.tocsr()
        squares = with_values(self.by_item, self.by_item.data**2)
        self.user_norm, self.item_norm = np.sqrt(squares.sum(0)), np.sqrt(squares.sum(1))
        del squares
        self.compared = self.by_item
        if similarity == "pearson":
            means = self.by_user.sum(1) / np.maximum(np.diff(self.by_user.indptr), 1)
            centred = self.by_item.data - means[self.by_item.indices]
            self.compared = with_values(self.by_item, centred)
        if similarity == "cosine":
            shrink = ratio(np.ones(len(self.user_norm)), self.user_norm, self.user_norm > 0)
            unit_length = self.by_item.data * shrink[self.by_item.indices]
            self.compared = with_values(self.by_item, unit_length)
        self.seat = name_keys(training.seed, "neighbour ties", training.users).argsort().argsort()
        self.item_keys = name_keys(training.seed, "item ties", training.items)
        self.item_rows = {}

    def recommend(self, shown, expression=None, count=None):
        """The list, best first, and every item's score."""
        if not shown:  # A visitor gets the most rated items.
            counts = np.diff(self.by_item.indptr).astype(float)
            return self.top(counts >= 0, counts, shown, 0, count), counts
        salt = sum(int(self.item_keys[item]) for item in shown) % 2**64
        profile = shown if expression is None else self.expand(shown, expression, salt)
        _, raters, sums, means = self.votes(profile, salt)
        scores = means if self.scoring == "mean" else sums
        return self.top(raters > 0, scores, shown, salt, count), scores

    def votes(self, profile, salt):
        similarities = self.user_similarities(profile)
        first, users = salt % len(self.seat), len(self.seat)
        neighbours = best_first(
            np.flatnonzero(similarities > 0.5e-9),
            similarities,
            lambda tied: (self.seat[tied] - first) % users,
            self.neighbors,
        )
        rows, weights = self.by_user[neighbours], similarities[neighbours]
        raters = np.bincount(rows.indices, minlength=rows.shape[1])
        sums = weights @ rows
        total_weights = weights @ with_values(rows, np.ones(rows.nnz))
        return rows, raters, sums, ratio(sums, total_weights, raters > 0)

    def user_similarities(self, profile):
        items = np.array(sorted(profile), int)
        own = np.array([profile[item] for item in items], float)
        if self.similarity == "pearson" and len(own):
            own -= own.mean()
        theirs = self.compared[items]
        if self.similarity == "cosine":
            return ratio(own, np.sqrt(own @ own), own @ own > 1e-18) @ theirs
        products = own @ theirs
        theirs.data **= 2
        their_squares = np.ones(len(own)) @ theirs
        theirs.data[:] = 1
        own_squares = own**2 @ theirs
        defined = np.flatnonzero((products > 0) & (own_squares > 1e-18) & (their_squares > 1e-18))
        similarities = np.zeros(len(products))
        norms = np.sqrt(own_squares[defined] * their_squares[defined])
        similarities[defined] = products[defined] / norms
        return similarities

    def item_row(self, item):
        if item not in self.item_rows:
            products = (self.by_item[[item]] @ self.by_user).toarray()[0]
            norms = self.item_norm[item] * self.item_norm
            self.item_rows[item] = ratio(products, norms, norms > 0)
        return self.item_rows[item]

    def top(self, allowed, scores, profile, salt, count):
        allowed[list(profile)] = False
        factor = np.uint64(salt | 1)
        return best_first(
            np.flatnonzero(allowed), scores, lambda tied: self.item_keys[tied] * factor, count
        )

    def expand(self, profile, expression, salt):
        if isinstance(expression, Addition):
            return profile | self.step(profile, *expression, salt)
        if expression.operator == SERIAL:
            for part in expression.parts:
                profile = self.expand(profile, part, salt)
            return profile
        results = [self.expand(profile, part, salt) for part in expression.parts]
        combine = set.union if expression.operator == UNION else set.intersection
        added = combine(*map(set, results)) - set(profile)
        return profile | {i: np.mean([r[i] for r in results if i in r]) for i in added}

    def step(self, profile, name, count, salt):
        items = sorted(profile)
        if name in ("ig", "ln"):
            similar = np.array([self.item_row(item) for item in items])
            similar = similar.reshape(len(items), len(self.item_norm))
            scores = np.array([profile[item] for item in items]) @ similar
        if name == "ig":
            weights = abs(similar).sum(0)
            allowed = weights > 1e-12
            ratings = ratio(scores, weights, allowed).clip(self.scale.min, self.scale.max)
        else:
            rows, raters, _, ratings = self.votes(profile, salt)
            allowed = raters > 0
        if name == "mr":
            scores = raters
        if name == "lc":
            products = (rows[:, items].T @ rows).toarray()
            squares = rows.power(2).sum(0)
            union = squares[items, None] + squares - products
            scores = ratio(products, union, union > 0).sum(0)
        return {int(i): ratings[i] for i in self.top(allowed, scores, profile, salt, count)}


def list_metrics(ranked, relevant):
    """P@5, AP, nDCG@10, recall@20 and whether the list is empty."""
    ranks = 1 + np.flatnonzero(np.isin(ranked, relevant))
    ideal = np.arange(1, min(len(relevant), 10) + 1)
    return (
        (ranks <= 5).sum() / 5,
        (np.arange(1, len(ranks) + 1) / ranks).sum() / len(relevant),
        (1 / np.log2(ranks[ranks <= 10] + 1)).sum() / (1 / np.log2(ideal + 1)).sum(),
        (ranks <= 20).sum() / len(relevant),
        float(len(ranked) == 0),
    )
