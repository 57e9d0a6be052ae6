"""A top list for one profile, by any method of either protocol."""

from typing import NamedTuple

import numpy as np

from firstrate.collaborative.profile import Profile
from firstrate.content.inference.belief import Belief
from firstrate.content.inference.liking import Floats
from firstrate.errors import InputError
from firstrate.methods.building import builder
from firstrate.methods.method import Recipe
from firstrate.seeds import derive_seed
from firstrate.serving import reasons
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.reasons import Rows
from firstrate.serving.setting import Method, Setting

# Attributes cannot tell a classic from a film that nobody saw, so content methods rank only these.
WELL_KNOWN = 1000


class Recommendation(NamedTuple):
    item: str
    title: str
    score: float
    why: str


class Taste(NamedTuple):
    likes: list[str]
    dislikes: list[str]


class Advice(NamedTuple):
    items: list[Recommendation]
    taste: Taste | None = None
    """For the hypercube methods: the attributes on which the ratings leave no doubt."""


def advise(
    setting: Setting, method: Method, profile: Profile, count: int, among: int | None = None
) -> Advice:
    """The best `count` unrated items, chosen `among` that many of the most rated."""
    catalogue = setting.catalogue
    known = catalogue.most_rated()
    unrated = known[~np.isin(known, profile.items)]
    if not method.content:
        return _collaborative(setting, method, profile, unrated[:among], count)
    if method.name != "bayes_prior":
        described = catalogue.attributes.sum(axis=1) > 0
        usable = described[profile.items]
        profile = Profile(profile.items[usable], profile.ratings[usable])
        unrated = unrated[described[unrated]]
        if not len(profile.items):
            raise InputError(
                f"'{method.name}' learns from attributes, and none of the rated items has any. "
                "Rate other items, or use --method bayes_prior."
            )
    candidates = unrated[: among or max(WELL_KNOWN, count)]
    if not len(candidates):
        return Advice([])
    if method.name in ("bayes", "bayes_prior"):
        return _bayesian(catalogue, method.name == "bayes_prior", profile, candidates, count)
    return _regressor(setting, method, profile, candidates, count)


def _top(scores: Floats, count: int, finer: Floats | None = None) -> Rows:
    """Places by score, then by the `finer` score, then as given: the better known item first."""
    keys = [np.round(-key, 9) for key in (finer, scores) if key is not None]
    return np.lexsort(keys)[: min(count, int((~np.isnan(scores)).sum()))]


def _listed(
    catalogue: Catalogue, rows: Rows, scores: Floats, whys: list[str]
) -> list[Recommendation]:
    return [
        Recommendation(
            catalogue.items[row],
            catalogue.titles[row],
            float(f"{score:.6g}"),
            why or reasons.crowd(catalogue, row),
        )
        for row, score, why in zip(rows, np.nan_to_num(scores), whys, strict=True)
    ]


def _collaborative(
    setting: Setting, method: Method, profile: Profile, candidates: Rows, count: int
) -> Advice:
    catalogue, model = setting.catalogue, setting.recommender(method)

    def score(shown: Profile) -> Floats:
        answer = model.score(Profile(shown.items.copy(), shown.ratings.copy()))
        if isinstance(answer, np.ndarray) and answer.shape == (len(catalogue.items),):
            return answer.astype(np.float64)
        from firstrate.ranking.lists import checked_scores  # It imports numba.

        scored = checked_scores(method.name, answer, len(catalogue.items))
        scores = np.full(len(catalogue.items), np.nan)
        scores[scored.items] = scored.scores
        return scores

    scores = score(profile)
    rows = candidates[_top(scores[candidates], count)]
    whys = reasons.by_influence(catalogue, profile, rows, scores, score)
    return Advice(_listed(catalogue, rows, scores[rows], whys))


def _bayesian(
    catalogue: Catalogue, with_prior: bool, profile: Profile, candidates: Rows, count: int
) -> Advice:
    """The regressors' own model, without the second that scikit-learn takes to import."""
    rated, unrated = (
        catalogue.prior.rows(rows) if with_prior else None for rows in (profile.items, candidates)
    )
    belief = Belief(catalogue.scale, catalogue.attributes[profile.items], profile.ratings, rated)
    liking, variance = belief.liking(catalogue.attributes[candidates], unrated)
    scores = belief.habits.median(belief.habits.chances(liking, variance))
    top = _top(scores, count, liking)
    rows = candidates[top]
    whys = reasons.by_attributes(catalogue, profile, rows)
    if with_prior:
        crowds = (reasons.crowd(catalogue, row) for row in rows)
        whys = [
            f"{crowd}. {why}" if why else crowd for crowd, why in zip(crowds, whys, strict=True)
        ]
    return Advice(_listed(catalogue, rows, scores[top], whys))


def _regressor(
    setting: Setting, method: Method, profile: Profile, candidates: Rows, count: int
) -> Advice:
    catalogue, scale = setting.catalogue, setting.catalogue.scale
    assert isinstance(method.definition, Recipe)
    model = builder(method.definition, scale=scale)(derive_seed(setting.seed, "model"))
    rated, unrated = catalogue.attributes[profile.items], catalogue.attributes[candidates]
    model.fit(rated.astype(np.float64), profile.ratings.copy())
    raw = np.asarray(model.predict(unrated.astype(np.float64)), np.float64).ravel()
    if len(raw) != len(candidates) or not np.isfinite(raw).all():
        raise InputError(f"'{method.name}': predict must return a finite rating for each item.")
    scores, finer, taste, likes = np.clip(raw, scale.min, scale.max), raw, None, None
    solved = getattr(model, "chosen_", model)
    # By name, so that other methods need not import the solver.
    if type(solved).__name__ == "HypercubeRegressor":
        from firstrate.content.hypercube.taste import taste as supported

        finer, names = -solved.distances(unrated), catalogue.attribute_names
        opinions = supported(solved, rated, profile.ratings)
        likes = np.isin(np.arange(len(names)), [like.attribute for like in opinions.likes])
        taste = Taste(*([names[opinion.attribute] for opinion in side] for side in opinions))
    top = _top(scores, count, finer)
    rows = candidates[top]
    # A method that scores everything alike has used no attribute.
    whys = (
        reasons.by_attributes(catalogue, profile, rows, likes) if np.ptp(finer) else [""] * len(top)
    )
    return Advice(_listed(catalogue, rows, scores[top], whys), taste)
