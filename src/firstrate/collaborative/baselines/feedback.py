"""What the models of implicit feedback share: their input, and a trend to fall back on."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from firstrate.arrays import Columns, Floats32, batches
from firstrate.collaborative.live.trend import visitors_list
from firstrate.collaborative.sharing import shared
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import Profiles
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.errors import InputError, suggest
from firstrate.jit import kernel
from firstrate.seeds import Keys, name_keys, pair_keys

INPUTS = ("graded", "liked", "rated")
# Popularity at this weight orders the items that a model scores 0, and changes no other score.
FAINT = np.float32(2.0**-80)
# irspack holds several copies of its input, in float64.
MOST_RATINGS = 20_000_000


class Feedback(NamedTuple):
    """Users x items, without empty rows or columns, in an order that the data's own cannot move."""

    matrix: csr_array
    items: Columns
    """Each column's place in the catalogue, from the most met item down."""
    popularity: Floats32
    """For the whole catalogue, the scores of a visitor's list."""

    @property
    def nbytes(self) -> int:
        return 2 * self.matrix.data.nbytes


class FeedbackModel(Recommender):
    """A subclass has `_learn` and `_predict`, and sees only the items with enough feedback."""

    STATE: ClassVar = {
        "input": "input",
        "relevant": "relevant_",
        "items": "items_",
        "popularity": "popularity_",
    }

    input: str
    max_items: int | None = None
    max_ratings: int | None = None
    max_history: int | None = None
    """A user with more items than this counts with a sample of them."""

    def search_space(self, training: Training) -> dict[str, Any]:
        varies = len(training.rows.levels) > 1
        inputs = INPUTS[:2] if training.is_events else INPUTS
        return {"input": list(inputs)} if varies else {}

    def fit(self, training: Training) -> Self:
        self.relevant_ = training.relevant
        self.scale_ = training.scale
        key = training, self.input, self.max_items, self.max_ratings, self.max_history
        matrix, self.items_, self.popularity_ = shared(key, lambda: self._feedback(training))
        self._restore({}, training.data.catalogue)
        if matrix.nnz:
            self._learn(matrix, key)
        return self

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.scale_, self.columns_ = catalogue.scale, np.full(len(catalogue.items), -1)
        self.columns_[self.items_] = np.arange(len(self.items_))

    def score_many(self, profiles: Profiles) -> Floats32:
        columns, values = self.columns_[profiles.rated.items], self._values(profiles.ratings)
        known = (columns >= 0) & (values > 0)
        entries = values[known], (profiles.rated.owners[known], columns[known])
        inputs = csr_array(entries, (len(profiles), len(self.items_)))
        placed = np.diff(inputs.indptr) > 0
        if not placed.any():
            return np.tile(self.popularity_, (len(profiles), 1))
        scores = _spread(self._predict(inputs), self.columns_, FAINT * self.popularity_)
        scores[~placed] = self.popularity_
        return scores

    def _learn(self, matrix: csr_array, key: tuple[Any, ...]) -> None:
        """`key` stands for the matrix, where work is `shared`."""
        raise NotImplementedError

    def _predict(self, inputs: csr_array) -> Floats32:
        """Profiles x columns."""
        raise NotImplementedError

    def _values(self, ratings: NDArray[np.float64]) -> Floats32:
        scale = self.scale_
        if self.input == "graded":
            # Above 0 on any scale, and proportional to the stars on the usual ones.
            return ((ratings - scale.min + scale.step) / (scale.span + scale.step)).astype("f4")
        return (ratings >= (self.relevant_ if self.input == "liked" else -np.inf)).astype("f4")

    def _feedback(self, training: Training) -> Feedback:
        start, _, codes, levels = training.rows
        values = self._values(levels)
        counts = training.item_sums((values > 0)[codes])
        # A rare item's weights would spell out the histories of the few who met it.
        modelled = np.count_nonzero(counts >= training.min_raters)
        items = np.lexsort((training.item_keys, -counts))[:modelled][: self.max_items]
        users = np.argsort(name_keys(training.seed, "feedback order", training.users))
        if self.max_ratings:
            ends = np.cumsum(np.diff(start)[users])
            users = users[: max(np.searchsorted(ends, self.max_ratings, "right"), 1)]
        matrix = training.matrix_of(values)[users][:, items]
        matrix.eliminate_zeros()
        if self.max_history:
            user_keys = name_keys(training.seed, "long histories", training.users[users])
            _thin_long_rows(matrix, self.max_history, user_keys, training.item_keys[items])
        met = np.zeros(len(items), bool)
        for part in batches(matrix.nnz):
            met[matrix.indices[part]] = True
        matrix = matrix[np.diff(matrix.indptr) > 0]
        matrix = matrix if met.all() else matrix[:, met]
        matrix.sort_indices()
        return Feedback(matrix, items[met], visitors_list(training))


def _thin_long_rows(matrix: csr_array, length: int, row_keys: Keys, column_keys: Keys) -> None:
    """Cut each row down to a seeded sample of `length` entries, in place."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > length):
        first, end = matrix.indptr[row : row + 2]
        draws = pair_keys(column_keys[matrix.indices[first:end]], row_keys[row])
        matrix.data[first + np.argsort(draws)[length:]] = 0
    matrix.eliminate_zeros()


@kernel(nogil=True)
def _spread(modelled: Floats32, columns: Columns, base: Floats32) -> Floats32:
    """For the whole catalogue: `base`, plus the score of an item's column if it has one."""
    scores = np.empty((len(modelled), len(base)), np.float32)
    places = np.maximum(columns, 0).astype(np.uint32)
    others = np.flatnonzero(columns < 0)
    for row in range(len(scores)):
        for item in range(len(base)):
            scores[row, item] = modelled[row, places[item]] + base[item]
        for other in others:
            scores[row, other] = base[other]
    return scores


def checked_input(value: str) -> str:
    if value not in INPUTS:
        raise InputError(f"there is no input '{value}'. {suggest(str(value), INPUTS)}")
    return value
