"""User-based nearest neighbours."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.arrays import Floats32
from firstrate.collaborative.knn.postings import Postings, postings_of
from firstrate.collaborative.knn.search import Query, rounded, search_corated, search_cosine
from firstrate.collaborative.live.trend import visitors_list
from firstrate.collaborative.profile import in_item_order
from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data
from firstrate.core.log import Log, Rows
from firstrate.core.profiles import Profile
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.errors import InputError, suggest
from firstrate.jit import kernel
from firstrate.ranking.lists import Scored, tie_salt

SIMILARITIES = ("pearson", "corated_cosine", "cosine")
SCORINGS = ("mean", "sum")
MAX_NEIGHBORS = 10_000


class Neighbourhood(NamedTuple):
    users: NDArray[np.int64]
    """Rows of the training matrix, the most similar first."""
    similarities: NDArray[np.float64]
    items: NDArray[np.int64]
    """What they rated. The next three arrays have one entry for each of these."""
    raters: NDArray[np.float64]
    sums: NDArray[np.float64]
    """Similarity times rating, summed over the neighbours who rated the item."""
    means: NDArray[np.float64]


class UserKNN(Recommender):
    """Scores the items that the users most similar to the profile have rated.

    A visitor has no neighbours, and gets the most rated items. With `falls_back`, they and anyone
    else without a neighbour get the trending ones.
    """

    KIND = "user knn"
    STATE: ClassVar = {"neighbors": "neighbors", "similarity": "similarity", "scoring": "scoring"}

    STATE |= {"fallback": "fallback_"}
    holds_histories = True
    falls_back = False
    fallback_: Floats32 | None = None

    def __init__(
        self,
        neighbors: int = 25,
        similarity: str = "cosine",
        scoring: str = "sum",
        falls_back: bool = False,
    ) -> None:
        for value, choices in ((similarity, SIMILARITIES), (scoring, SCORINGS)):
            if value not in choices:
                raise InputError(f"kNN does not know '{value}'. {suggest(value, choices)}")
        if neighbors < 1:
            raise InputError(f"kNN needs at least one neighbour, not {neighbors}.")
        self.neighbors = neighbors
        self.similarity = similarity
        self.scoring = scoring
        self.falls_back = falls_back

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        most = min(max(len(training.users), 6), MAX_NEIGHBORS)
        natural = "both" if most >= len(training.users) else "min"
        usual = {"min": 5, "max": most, "log": True}
        return {"neighbors": usual | {"limits": [1, most], "natural": natural}}

    def fit(self, training: Training, postings: Postings | None = None) -> Self:
        self.training_, self.postings_ = training, postings or postings_of(training)
        if self.falls_back:
            self.fallback_ = visitors_list(training)
        return self

    def state(self) -> dict[str, Any]:
        """With every training rating, but not who gave it or when."""
        ratings = {"ratings": self.training_.rows._asdict(), "index": self.postings_._asdict()}
        return super().state() | ratings | {"seed": self.training_.seed}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        rows = Rows(**state["ratings"])
        nobody = pa.table({"user": pa.repeat("", len(rows.start) - 1)})
        data = Data(nobody, catalogue, Log(rows, None))
        self.fit(Training.of(data, None, state["seed"]), Postings(**state["index"]))

    def score(self, profile: Profile) -> NDArray[np.float64]:
        if not len(profile.items):
            return self.spread(self.for_visitor())
        profile = in_item_order(self.training_, profile)
        neighbourhood = self.neighbourhood(profile, tie_salt(self.training_, profile))
        is_lost = self.fallback_ is not None and not len(neighbourhood.users)
        return self.spread(self.for_visitor() if is_lost else self.scored(neighbourhood))

    def neighbourhood(self, profile: Profile, salt: int) -> Neighbourhood:
        """The neighbours of a profile that is `in_item_order`, and what they rated."""
        training = self.training_
        rows, postings = training.rows, self.postings_
        users = max(len(training.users), 1)
        query = (
            rows,
            postings,
            Query(profile.items, profile.ratings),
            min(self.neighbors, users),
            salt % users,
        )
        if self.similarity == "cosine":
            seats, similarities = search_cosine(*query)
        else:
            seats, similarities = search_corated(*query, self.similarity == "pearson")
        neighbours = postings.user[seats]
        votes = _tally(rows, neighbours, similarities, len(training.items))
        return Neighbourhood(neighbours, similarities, *votes)

    def scored(self, neighbourhood: Neighbourhood) -> Scored:
        scores = neighbourhood.means if self.scoring == "mean" else neighbourhood.sums
        return Scored(neighbourhood.items, rounded(scores))

    def for_visitor(self) -> Scored:
        scores = self.training_.item_counts if self.fallback_ is None else self.fallback_
        return Scored(np.arange(len(scores)), scores.astype(np.float64))

    def spread(self, scored: Scored) -> NDArray[np.float64]:
        """One score an item of the catalogue, with NaN for those that have none."""
        scores = np.full(len(self.training_.items), np.nan)
        scores[scored.items] = scored.scores
        return scores


@kernel(error_model="numpy")
def _tally(
    rows: Rows, users: NDArray[np.int64], similarities: NDArray[np.float64], item_count: int
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    room = 0
    for user in users:
        room += rows.start[user + 1] - rows.start[user]
    room = min(room, item_count)
    items = np.empty(room, np.int64)
    raters, sums, weights = np.zeros(room), np.zeros(room), np.zeros(room)
    slot_after = np.zeros(item_count, np.uint32)
    found = 0
    for place, user in enumerate(users):
        similarity = similarities[place]
        for at in range(np.uint64(rows.start[user]), np.uint64(rows.start[user + 1])):
            item = rows.items[at]
            known = slot_after[item]
            found += known == 0
            slot = np.uint32((known if known else found) - 1)
            slot_after[item] = slot + 1
            items[slot] = item
            raters[slot] += 1
            sums[slot] += similarity * rows.levels[rows.codes[at]]
            weights[slot] += similarity
    return items[:found], raters[:found], sums[:found], sums[:found] / weights[:found]
