"""What the training ratings say about a profile and each item that might suit it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firstrate.collaborative.profile import ItemSets, Profiles
from firstrate.collaborative.stacking import traits
from firstrate.collaborative.stacking.history import Floats, History, Indices
from firstrate.collaborative.stacking.likeness import Likeness, attribute_matrix
from firstrate.collaborative.stacking.links import Links
from firstrate.collaborative.stacking.personas import Personas
from firstrate.collaborative.stacking.themes import Themes, lifts
from firstrate.collaborative.stacking.weighted_answers import FULL_SIZE, Answers
from firstrate.jit import kernel
from firstrate.ranking.shortlist import replace_worst, shortlist
from firstrate.seeds import generator

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training

# Of the candidates, some lead a plain list and some are new. The first guess picks the rest.
CANDIDATES, LEADERS, NEWEST = 100, 35, 8
BATCH_USERS = 64
KINDS = 3


class Assessment(NamedTuple):
    """On a batch of profiles. Items are numbered by fame."""

    answers: Answers
    guess: Floats
    """Users x items, in proportion to a rough chance of a like."""
    candidates: Indices
    features: Floats
    """Features x users x candidates. The items' traits come first."""


class Experts:
    def __init__(self, training: "Training", max_items: int) -> None:
        history = History(training)
        self.fame, self.norms = history.fame, history.norms
        self.traits = traits.item_traits(history)
        self.usual = self.traits @ history.raters / len(history.items)
        self.links = Links(history)
        self.personas = Personas(history, max_items, generator(training.seed, "personas"))
        matrix = attribute_matrix(training.attributes, history)
        trend, ages = np.exp(self.traits[traits.TREND]), self.traits[traits.AGE]
        self.likeness, self.themes = Likeness(matrix, history, trend, ages), Themes(matrix, history)
        self.lists = np.argsort(-self.traits[: traits.PLAIN_LISTS], kind="stable")[:, :LEADERS]

    def plain_hits(self, relevant: ItemSets) -> np.ndarray:
        """For each plain list, the hits among its first ten. A higher rank counts for more."""
        hits = np.bincount(self.fame[relevant.items], minlength=len(self.fame))[self.lists[:, :10]]
        return hits @ (1 / np.log2(2 + np.arange(hits.shape[1])))

    def follow(self, plain: int) -> None:
        """Draw the candidates from near this plain list."""
        self.freshness = np.exp(self.traits[plain] - self.traits[traits.LIKES])
        leaders = dict.fromkeys([*self.lists[plain, : LEADERS // 2], *self.lists.T.flat])
        self.leaders = np.array(list(leaders)[:LEADERS])

    def consult(self, profiles: Profiles, hidden: ItemSets) -> Assessment:
        """Items that are `hidden` become candidates only if there are too few others."""
        answers = Answers(profiles, self.fame, self.norms)
        guess = self.links.first_guess(answers)
        guess *= self.freshness
        for user, fits, weight in self.themes.found(answers):
            guess[user] *= lifts(guess[user], fits, weight)
        newest = np.tile(self.likeness.newest, (len(profiles), 1))
        match = self.likeness.match(answers, answers.liked, newest) + self.likeness.vogue[newest]
        guess[:, self.likeness.newest] *= np.exp(match / 4)

        merit = guess.copy()
        np.put_along_axis(merit, np.take_along_axis(newest, _best(match, NEWEST), 1), np.inf, 1)
        merit[:, self.leaders] = np.inf
        merit[hidden.owners, self.fame[hidden.items]] = 0
        candidates = _best(merit, CANDIDATES)
        return Assessment(answers, guess, candidates, self._features(answers, candidates))

    def _features(self, answers: Answers, candidates: Indices) -> Floats:
        own = self.traits[:, candidates] - self.usual[:, None, None]
        closeness, links = self.links.features(answers, candidates)
        moves, activity = self.personas.features(answers, candidates)
        likeness = self.likeness.features(answers, candidates)
        size = np.log1p(np.minimum(answers.sizes, FULL_SIZE))[:, None] - 1.5
        unmet = self.traits[traits.UNMET, candidates]
        # The ranker is linear, so it can only weigh one thing by another if given their product.
        products = [
            size * own[traits.LIKES],
            size * own[traits.TREND],
            size * closeness[0],
            *(link * own[traits.LIKES] for link in closeness),
            answers.leniency[:, None] * own[traits.LIKE_RATE],
            activity[:, None] * own[traits.ACTIVITY],
            unmet * likeness[0],
            unmet * likeness[-1],
        ]
        return np.array([*own, *closeness, *links, *moves, *likeness, *products], np.float32)


def kinds(answers: Answers) -> Indices:
    """0 for a visitor, 1 for someone who showed items, and 2 for someone who was asked."""
    return np.where(answers.misses > 0, 2, np.where(answers.sizes > 0, 1, 0))


@kernel()
def _best(merit: Floats, count: int) -> Indices:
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
