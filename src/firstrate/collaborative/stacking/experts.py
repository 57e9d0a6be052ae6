"""What the ratings until the fit say about a profile and each item that might suit it."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from firstrate.arrays import Columns, Floats32, Integers, Sparse
from firstrate.collaborative.item_sums import EMPTY
from firstrate.collaborative.stacking import item_features
from firstrate.collaborative.stacking.candidates import Guesses, best_guesses, first_guesses
from firstrate.collaborative.stacking.history import History, Norms
from firstrate.collaborative.stacking.likeness import Likeness, attribute_matrix
from firstrate.collaborative.stacking.links import Links
from firstrate.collaborative.stacking.personas import Personas
from firstrate.collaborative.stacking.weighted_answers import FULL_SIZE, LIKED, Answers, answers_of
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.storable import Storable
from firstrate.core.training import Training
from firstrate.seeds import generator

# Of the candidates, some lead a plain list and some are new. The first guess picks the rest.
CANDIDATES, LEADERS, NEWEST = 100, 35, 8


class _Index(NamedTuple):
    """The experts' tables in the order in which a list reads them."""

    columns: Columns
    """For each rank."""
    links: Sparse
    base: Floats32
    always: Integers
    by_base: Integers
    features: Floats32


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
        "reads_times": "reads_times",
    }
    reads_times = False
    """Whether items of one time count as equally late. In files of format 1, their order counts."""

    def __init__(self, training: Training, max_items: int) -> None:
        history, self.reads_times = History(training), True
        self.popularity_rank, self.norms = history.popularity_rank, history.norms
        self.item_features = item_features.item_features_of(history)
        self.usual = self.item_features[:, :-1] @ history.raters / len(history.items)
        self.links = Links(history)
        self.personas = Personas(history, max_items, generator(training.seed, "personas"))
        matrix = attribute_matrix(training.attributes, history)
        trend, ages = (
            np.exp(self.item_features[item_features.TREND, :-1]),
            self.item_features[item_features.AGE, :-1],
        )
        self.likeness = Likeness(matrix, history, trend, ages)
        self.lists = np.argsort(
            -self.item_features[: item_features.PLAIN_LISTS, :-1], kind="stable"
        )[:, :LEADERS]

    def state(self) -> dict[str, Any]:
        return super().state() | {"rating_norms": self.norms._asdict()}

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        norms = Norms(**state["rating_norms"])
        self.norms = norms._replace(relevant=float(norms.relevant))

    @property
    def width(self) -> int:
        """How many items the fit knew. A later one has its column as its rank."""
        return len(self.popularity_rank)

    def ranks(self, columns: Columns) -> Integers:
        return np.where(
            columns < self.width, self.popularity_rank.take(columns, mode="clip"), columns
        )

    def plain_hits(self, relevant: ItemSets) -> np.ndarray:
        """For each plain list, the hits among its first ten. A higher rank counts for more."""
        hits = np.bincount(self.ranks(relevant.items), minlength=self.width)[self.lists[:, :10]]
        return hits @ (1 / np.log2(2 + np.arange(hits.shape[1])))

    def follow(self, plain: int) -> None:
        """Draw the candidates from near this plain list."""
        fitted = self.item_features[:, : self.width]
        self.freshness = np.exp(fitted[plain] - fitted[item_features.LIKES])
        leaders = dict.fromkeys([*self.lists[plain, : LEADERS // 2], *self.lists.T.flat])
        self.leaders = np.array(list(leaders)[:LEADERS])

    def answers(self, profiles: Profiles) -> Answers:
        profiles = profiles if self.reads_times else replace(profiles, times=None)
        return answers_of(profiles, self.popularity_rank, self.norms)

    def propose(self, answers: Answers, hidden: ItemSets) -> tuple[Columns, Guesses]:
        """Users x candidates, and the guesses by which they were chosen."""
        guesses, newest = (
            self._first_guesses(answers, CANDIDATES + hidden.sizes),
            self.likeness.newest,
        )
        matches = np.empty((len(answers.sizes), 0), np.float32)
        if len(newest):
            [matches] = self.likeness.match(answers, (LIKED,), np.tile(newest, (len(matches), 1)))
            matches += self.likeness.trend_match[newest]
            guesses.chances[guesses.start[:-1, None] + np.arange(len(newest))] *= np.exp(
                matches / 4
            )
        hidden, count = (
            ItemSets(hidden.start, self.ranks(hidden.items)),
            min(CANDIDATES, self.width),
        )
        ranks = best_guesses(guesses, matches, NEWEST, self.leaders, hidden, count)
        return self._index.columns[ranks], guesses

    def all_guesses(self, guesses: Guesses) -> Floats32:
        """Users x columns."""
        chances = np.tile(self._index.base * self.freshness, (len(guesses.start) - 1, 1))
        chances[ItemSets(guesses.start, guesses.items).owners, guesses.items] = guesses.chances
        return chances.take(self.popularity_rank, axis=1)

    def adjust(self, log_odds: Floats32, answers: Answers, candidates: Columns) -> None:
        """A last say on the ranker's scores, which only the experts of earlier files take."""

    @cached_property
    def _index(self) -> "_Index":
        links, base = self.links, 0.3 * self.links.chances
        always = np.concatenate([self.likeness.newest, self.leaders])
        by_base = np.argsort(-(base * self.freshness), kind="stable")
        return _Index(
            np.argsort(self.popularity_rank),
            (links.start, links.targets, links.gains),
            base,
            always,
            by_base[~np.isin(by_base, always)],
            np.ascontiguousarray(self.item_features.T),
        )

    def _first_guesses(self, answers: Answers, depths: Integers) -> Guesses:
        _, links, base, always, by_base, _ = self._index
        return Guesses(
            *first_guesses(answers, links, base, self.freshness, always, by_base, depths)
        )

    def features(self, answers: Answers, columns: Columns) -> list[Floats32]:
        """Blocks of features x users x candidates. The items' own features come first."""
        candidates = np.where(columns == EMPTY, EMPTY, self.ranks(columns))
        raw = self._index.features.take(candidates, axis=0, mode="clip").transpose(2, 0, 1)
        own = raw - self.usual[:, None, None]
        closeness, links = self.links.features(answers, candidates)
        moves, activity = self.personas.features(answers, candidates)
        likeness = self.likeness.features(answers, candidates)
        size = np.log1p(np.minimum(answers.sizes, FULL_SIZE))[:, None] - 1.5
        unmet = raw[item_features.UNMET]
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
        return [own, np.array([*closeness, *links]), moves, np.array([*likeness, *products])]
