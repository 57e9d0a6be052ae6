"""What the training ratings say about a profile and each item that might suit it."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from firstrate.arrays import Floats32, Integers
from firstrate.collaborative.stacking import item_features
from firstrate.collaborative.stacking.history import History, Norms
from firstrate.collaborative.stacking.likeness import Likeness, attribute_matrix
from firstrate.collaborative.stacking.links import Links
from firstrate.collaborative.stacking.logistic import Ranker
from firstrate.collaborative.stacking.personas import Personas
from firstrate.collaborative.stacking.weighted_answers import FULL_SIZE, Answers
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.storable import Storable
from firstrate.core.training import Training
from firstrate.jit import kernel
from firstrate.ranking.shortlist import replace_worst, shortlist
from firstrate.seeds import generator

# Of the candidates, some lead a plain list and some are new. The first guess picks the rest.
CANDIDATES, LEADERS, NEWEST = 100, 35, 8
BATCH_USERS = 64
KINDS = 3


class Assessment(NamedTuple):
    """What the experts say of a batch of profiles. Items are numbered by `popularity_rank`."""

    answers: Answers
    guess: Floats32
    """Users x items, in proportion to a rough chance of a like."""
    candidates: Integers
    features: Floats32
    """Features x users x candidates. The items' own features come first."""


class Experts(Storable):
    KIND = "newcomer experts"
    STATE: ClassVar = {
        "popularity_rank": "popularity_rank",
        "item_features": "item_features",
        "mean_item_features": "usual",
        "freshness": "freshness",
        "leaders": "leaders",
        "links": "links",
        "personas": "personas",
        "attributes": "likeness",
    }

    def __init__(self, training: Training, max_items: int) -> None:
        history = History(training)
        self.popularity_rank, self.norms = history.popularity_rank, history.norms
        self.item_features = item_features.item_features_of(history)
        self.usual = self.item_features @ history.raters / len(history.items)
        self.links = Links(history)
        self.personas = Personas(history, max_items, generator(training.seed, "personas"))
        matrix = attribute_matrix(training.attributes, history)
        trend, ages = (
            np.exp(self.item_features[item_features.TREND]),
            self.item_features[item_features.AGE],
        )
        self.likeness = Likeness(matrix, history, trend, ages)
        self.lists = np.argsort(-self.item_features[: item_features.PLAIN_LISTS], kind="stable")[
            :, :LEADERS
        ]

    def state(self) -> dict[str, Any]:
        return super().state() | {"rating_norms": self.norms._asdict()}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        self.norms = Norms(**state["rating_norms"])

    def plain_hits(self, relevant: ItemSets) -> np.ndarray:
        """For each plain list, the hits among its first ten. A higher rank counts for more."""
        hits = np.bincount(
            self.popularity_rank[relevant.items], minlength=len(self.popularity_rank)
        )[self.lists[:, :10]]
        return hits @ (1 / np.log2(2 + np.arange(hits.shape[1])))

    def follow(self, plain: int) -> None:
        """Draw the candidates from near this plain list."""
        self.freshness = np.exp(self.item_features[plain] - self.item_features[item_features.LIKES])
        leaders = dict.fromkeys([*self.lists[plain, : LEADERS // 2], *self.lists.T.flat])
        self.leaders = np.array(list(leaders)[:LEADERS])

    def consult(self, profiles: Profiles, hidden: ItemSets) -> Assessment:
        """Items that are `hidden` become candidates only if there are too few others."""
        answers = Answers(profiles, self.popularity_rank, self.norms)
        guess = self._first_guess(answers)
        newest = np.tile(self.likeness.newest, (len(profiles), 1))
        match = (
            self.likeness.match(answers, answers.liked, newest) + self.likeness.trend_match[newest]
        )
        guess[:, self.likeness.newest] *= np.exp(match / 4)

        merit = guess.copy()
        np.put_along_axis(merit, np.take_along_axis(newest, _best(match, NEWEST), 1), np.inf, 1)
        merit[:, self.leaders] = np.inf
        merit[hidden.owners, self.popularity_rank[hidden.items]] = 0
        candidates = _best(merit, CANDIDATES)
        return Assessment(answers, guess, candidates, self._features(answers, candidates))

    def log_odds(self, assessment: Assessment, rankers: list[Ranker]) -> Floats32:
        """Users x candidates, by the ranker for each user's kind of profile."""
        log_odds = np.zeros(assessment.candidates.shape, np.float32)
        for kind, ranker in enumerate(rankers):
            if (users := kinds(assessment.answers) == kind).any():
                log_odds[users] = ranker.log_odds(assessment.features)[users]
        return log_odds

    def _first_guess(self, answers: Answers) -> Floats32:
        guess = self.links.first_guess(answers)
        guess *= self.freshness
        return guess

    def _features(self, answers: Answers, candidates: Integers) -> Floats32:
        own = self.item_features[:, candidates] - self.usual[:, None, None]
        closeness, links = self.links.features(answers, candidates)
        moves, activity = self.personas.features(answers, candidates)
        likeness = self.likeness.features(answers, candidates)
        size = np.log1p(np.minimum(answers.sizes, FULL_SIZE))[:, None] - 1.5
        unmet = self.item_features[item_features.UNMET, candidates]
        # The ranker is linear, so it can only weigh one thing by another if given their product.
        products = [
            size * own[item_features.LIKES],
            size * own[item_features.TREND],
            size * closeness[0],
            *(link * own[item_features.LIKES] for link in closeness),
            answers.leniency[:, None] * own[item_features.LIKE_RATE],
            activity[:, None] * own[item_features.ACTIVITY],
            unmet * likeness[0],
            unmet * likeness[-1],
        ]
        return np.array([*own, *closeness, *links, *moves, *likeness, *products], np.float32)


def kinds(answers: Answers) -> Integers:
    """0 for a visitor, 1 for someone who showed items, and 2 for someone who was asked."""
    return np.where(answers.misses > 0, 2, np.where(answers.sizes > 0, 1, 0))


@kernel()
def _best(merit: Floats32, count: int) -> Integers:
    """The columns of each row's highest values. `np.argpartition` is slow where many are equal."""
    count = min(count, merit.shape[1])
    best = np.empty((len(merit), count), np.int64)
    for row in range(len(merit) if count else 0):
        heap = shortlist(count, -np.inf, np.uint64(0))
        for column in range(merit.shape[1]):
            grade = np.float64(merit[row, column])
            if grade > heap.grades[0]:
                replace_worst(heap, count, grade, np.uint64(column), column, 0.0)
        for slot in range(count):
            best[row, slot] = heap.entries[slot]
    return best
