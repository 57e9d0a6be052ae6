"""What the training ratings say about a profile and each item that might suit it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firstrate.collaborative.catalogue import Indices
from firstrate.collaborative.profile import Profile
from firstrate.collaborative.stacking.links import Links
from firstrate.collaborative.stacking.network import Network
from firstrate.collaborative.stacking.personas import Personas
from firstrate.collaborative.stacking.residuals import Floats, Residuals, logit
from firstrate.seeds import generator

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_PERSONAS = 1000
MIN_RANK, MAX_RANK = 24, 64
TARGET_RATERS, OUTPUT_RATERS = 10, 40
MIN_REACH, MAX_OUTPUTS = 400, 3000
CANDIDATES = 80
# This share of the candidates is picked for its links to the profile. The rest are the likeliest.
LINKED_SHARE = 1 / 8


class Reach(NamedTuple):
    """How many of the most rated items can be candidates, and how many the network predicts."""

    targets: int
    outputs: int

    @classmethod
    def of(cls, raters: Indices) -> "Reach":
        def enough(ratings: int) -> int:
            return min(max(int((raters >= ratings).sum()), MIN_REACH), len(raters))

        return cls(enough(TARGET_RATERS), min(enough(OUTPUT_RATERS), MAX_OUTPUTS))

    @property
    def candidates(self) -> int:
        return min(CANDIDATES, (self.targets + 1) // 2)


class Opinion(NamedTuple):
    """The experts' reading of one profile."""

    profile: Profile
    surprises: Floats
    posteriors: Floats
    chances: Floats
    """For each item, the chance that the user rates and likes it."""


class Experts:
    """Items are the columns of `ratings`, which run from the most rated down."""

    def __init__(self, ratings: "csr_array", relevant: float, reach: Reach, seed: int) -> None:
        from firstrate.collaborative.stacking.grouping import group_users, user_factors

        random, data = generator(seed, "experts"), Residuals(ratings, relevant)
        self.norms, self.relevant, self.reach = data.norms, relevant, reach
        rank = min(max(int(ratings.nnz**0.5 / 16), MIN_RANK), MAX_RANK)
        factors = user_factors(data, data.rated, rank, random)
        self.personas = Personas(data, group_users(data, factors, MAX_PERSONAS, random))
        self.network = Network(data, factors, reach.outputs, random)
        self.links = Links(data, reach.targets)
        self.traits = np.array(
            [
                logit(self.personas.rated @ self.personas.prior),
                logit(self.personas.liked @ self.personas.prior),
                logit((data.liked.sum(axis=0) + 2) / (data.raters + 4)),
                data.norms.biases,
                np.log(data.activity) @ data.rated / np.maximum(data.raters, 1),
            ]
        )

    def consult(self, profile: Profile, limit: int | None = None) -> Opinion:
        """An opinion on the first `limit` items, or on all."""
        surprises = self.norms.surprises(*profile[:2])
        posteriors = self.personas.posteriors(profile.items, surprises)
        chances = self.personas.liked[:limit] @ posteriors[0]
        head = chances[: self.reach.outputs]
        head[:] = (head + self.network.chances(profile.items, surprises)) / 2
        return Opinion(profile, surprises, posteriors, chances)

    def candidates(self, opinion: Opinion) -> Indices:
        """The items outside the profile that deserve a closer look."""
        shown, chances = opinion.profile.items, opinion.chances[: self.reach.targets]
        unseen = np.ones(len(chances), bool)
        unseen[shown[shown < len(chances)]] = False
        pool = np.flatnonzero(unseen)
        count = self.reach.candidates
        if len(pool) <= count:
            return pool
        merit = (self.links.strength(shown) * np.sqrt(chances))[pool]
        likely = count - int(LINKED_SHARE * count)
        merit[np.argpartition(-chances[pool], likely)[:likely]] = np.inf
        return np.sort(pool[np.argpartition(-merit, count)[:count]])

    def features(self, opinion: Opinion, items: Indices) -> Floats:
        """Items x features. The first is the log-odds of the opinion's chance."""
        (shown, ratings, _), surprises, posteriors, chances = opinion
        personas, count = self.personas, max(len(shown), 1)
        leniency = surprises.sum() / (count + 1.5)
        likes = (ratings >= self.relevant).astype(np.float32)
        tables = personas.liked, personas.rated, personas.expected, personas.taste
        liked, rated, expected, taste = (posteriors @ table[items].T for table in tables)
        user = [
            np.log(count),
            leniency,
            (likes.sum() + 0.5) / (count + 1),
            self.traits[0, shown].sum() / count,
            posteriors[0] @ np.log(personas.activity),
            posteriors[0] @ personas.leniency,
            np.log(posteriors[0] @ posteriors[0]),
        ]
        liked_if_rated = (liked + 0.005) / (rated + 0.01)
        rows = [
            logit(np.vstack([chances[items], liked, rated, expected, liked_if_rated])),
            taste,
            *self.links.features(shown, surprises - leniency, likes, items),
            self.traits[:, items],
            np.repeat(np.array(user)[:, None], len(items), axis=1),
        ]
        return np.vstack(rows, dtype=np.float32).T
