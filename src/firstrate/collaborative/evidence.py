"""What the training ratings say about a profile and each item that might suit it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.personas import Personas
from firstrate.collaborative.profile import Profile
from firstrate.collaborative.residuals import Floats, Residuals

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_PERSONAS = 1000
LIKELY = 70
LINKED = 10
NAMES = "base r.l m.l m2.l m3.l r.x m.x m2.x m3.x r.s m.s m2.s m3.s m.rate r.e m.e m2.e m3.e c.mean c.pow c.z ce.z ce.x cr.x cr.p cr.l i.n i.l i.b i.rate i.m u.N u.z u.like u.pop u.m u.len u.ess".split()


def logit(chances: NDArray[np.floating]) -> Floats:
    chances = np.clip(chances, 1e-3, 0.995)
    return np.log(chances / (1 - chances))


class Evidence:
    def __init__(
        self, ratings: "csr_array", relevant: float, targets: int, random: np.random.Generator
    ) -> None:
        from firstrate.collaborative.gram import gram
        from firstrate.collaborative.grouping import group_users

        data = Residuals(ratings, relevant)
        self.norms, self.relevant, self.targets = data.norms, relevant, targets
        self.personas = personas = Personas(data, group_users(data, MAX_PERSONAS, random))
        roots = np.sqrt(data.raters + 5)
        self.together = (
            gram(data.rated, targets).astype(np.float32) / roots / roots[:targets, None]
        ).T.copy()
        self.lean = (data.rated.T @ data.activity) / roots / np.sqrt(data.activity @ data.activity)
        roots = np.sqrt(data.raters + 20)
        self.alike = (
            gram(data.taste, targets).astype(np.float32) / roots / roots[:targets, None]
        ).T.copy()
        self.traits = np.stack(
            [
                logit(personas.rated @ personas.prior),
                logit(personas.liked @ personas.prior),
                data.norms.biases,
                logit((data.liked.sum(axis=0) + 2) / (data.raters + 4)),
                data.rated.T @ np.log(data.activity) / (data.raters + 1e-3),
            ]
        )

    def weigh(self, profile: Profile) -> Floats:
        return self.personas.weights(profile.items, self.norms.surprises(*profile))

    def chances(self, weights: Floats, items: int | None = None) -> Floats:
        return self.personas.liked[:items] @ (weights[:2].mean(axis=0))

    def candidates(self, profile: Profile, chances: Floats) -> NDArray[np.int64]:
        shown = profile.items[profile.items < self.targets]
        likely = chances[: self.targets].copy()
        likely[shown] = -np.inf
        count = min(LIKELY + LINKED, self.targets - len(shown))
        excess = self.together[profile.items] - np.outer(
            self.lean[profile.items], self.lean[: self.targets]
        )
        linked = (np.maximum(excess, 0) ** 2).sum(axis=0) * np.sqrt(
            np.maximum(chances[: self.targets], 0)
        )
        linked[np.argpartition(-likely, min(LIKELY, len(likely) - 1))[:LIKELY]] = np.inf
        linked[shown] = -np.inf
        return np.argpartition(-linked, count - 1)[:count]

    def features(self, profile: Profile, weights: Floats, items: NDArray[np.int64]) -> Floats:
        personas, count = self.personas, max(len(profile.items), 1)
        surprises = self.norms.surprises(*profile)
        leniency = surprises.sum() / (count + 1.5)
        taste = (surprises - leniency) / count**0.5
        likes = (profile.ratings >= self.relevant).astype(np.float32)
        liked, rated, smooth, fond = (
            weights @ table[items].T
            for table in (personas.liked, personas.rated, personas.smooth, personas.taste)
        )
        pairs = np.ix_(profile.items, items)
        together, alike = self.together[pairs], self.alike[pairs]
        excess = together - np.outer(self.lean[profile.items], self.lean[items])
        strong = np.maximum(excess, 0) ** 2
        person = np.float32(
            [
                np.log(count),
                leniency,
                (likes.sum() + 0.5) / (count + 1),
                self.traits[0, profile.items].sum() / count,
                weights[1] @ np.log(personas.activity),
                weights[1] @ personas.leniency,
                np.log(weights[1] @ weights[1]),
            ]
        )
        return np.vstack(
            [
                logit(
                    np.vstack(
                        [
                            liked[:2].mean(axis=0),
                            liked,
                            rated,
                            smooth,
                            (liked[1] + 0.005) / (rated[1] + 0.01),
                        ]
                    )
                ),
                fond,
                together.sum(axis=0) / count,
                (together**6).sum(axis=0) ** (1 / 6),
                taste @ together**2,
                taste @ alike,
                alike.sum(axis=0) / count**0.5,
                excess.sum(axis=0) / count**0.5,
                np.sqrt(strong.sum(axis=0)),
                np.sqrt(likes @ strong),
                self.traits[:, items],
                np.broadcast_to(person[:, None], (len(person), len(items))),
            ]
        ).T
