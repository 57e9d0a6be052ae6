"""The most rated items, which a model covers, and their place among all the items."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Profile
from firstrate.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from firstrate.collaborative.training import Training

Indices = NDArray[np.int64]


def checked_cap(max_items: int) -> int:
    if not isinstance(max_items, int | np.integer) or max_items < 1:
        raise InputError(f"max_items must be a whole number from 1, not {max_items!r}.")
    return max_items


class Catalogue:
    """Numbers the modelled items from the most rated down. Those numbers are called columns."""

    def __init__(self, training: "Training", max_items: int) -> None:
        rated, rows = training.item_counts, training.rows
        self.items = np.lexsort((training.item_keys, -rated))[:max_items]
        self.columns = np.full(len(rated), -1)
        self.columns[self.items] = np.arange(len(self.items))
        self.raters = rated[self.items]
        likes = np.zeros(len(rated))
        np.add.at(likes, rows.items[(rows.levels >= training.relevant)[rows.codes]], 1.0)
        # The share of users who like each item. Among equals, the more rated comes first.
        self.popularity = (likes + rated / (1 + rated) / 2) / (1 + len(training.users))

    def known(self, profile: Profile) -> Profile:
        """The modelled part of a profile, as columns in order."""
        columns = self.columns[profile.items]
        order = np.argsort(columns)[np.count_nonzero(columns < 0) :]
        return Profile(columns[order], profile.ratings[order])

    def ratings(
        self, training: "Training", users: Indices, limit: int | None = None
    ) -> "csr_array":
        """Those of `users` who rated any of the first `limit` columns x those columns."""
        matrix = training.matrix[users]
        matrix.data = matrix.data.astype(np.float32)
        matrix = matrix[:, self.items[:limit]]
        matrix = matrix[np.diff(matrix.indptr) > 0]
        matrix.sort_indices()
        return matrix
