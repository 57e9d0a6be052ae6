"""A short, true reason for each listed item.

Scores of different lists do not compare, and any like may raise them all. So an item counts as
lifted only by its rank, against its rank on a visitor's list.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns
from firstrate.content.inference.liking import to_rating
from firstrate.core.privacy import MIN_RATERS
from firstrate.core.profiles import VISITOR, Profile, Profiles
from firstrate.methods.content_ranker import ContentRanker
from firstrate.serving.listing import Lister
from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.text import listed
from firstrate.serving.titles import short

# A lift at least halves the rank, and gains this many places, or a quarter of a short catalogue.
PLACES = 25
# Testing a liked item costs two more lists, so only the highest ratings are tried.
TRIED_RATINGS = 12
# This share of the items, from the most rated down, is popular.
POPULAR_SHARE = 0.1
NAMED_ATTRIBUTES = 2


def reasons(lister: Lister, user: int, rows: Columns) -> list[str]:
    """A reason for each of the items `rows` on one person's list."""
    catalogue, recommender, own = lister.catalogue, lister.recommender, slice(user, user + 1)
    [profile], [is_open] = lister.profiles.part(own), lister.open_to(lister.hidden.part(own))

    def ranks(*profiles: Profile) -> NDArray[np.float64]:
        return _ranks(catalogue, lister.score_many(Profiles.of(profiles)), is_open, rows)

    [theirs], [visitors] = ranks(profile), ranks(VISITOR)

    def lifts(ranks: NDArray[np.float64]) -> NDArray[np.bool_]:
        return ranks <= np.minimum(visitors / 2, visitors - min(PLACES, is_open.sum() / 4))

    best_first = np.argsort(-profile.ratings, kind="stable")
    liked = best_first[profile.ratings[best_first] >= catalogue.scale.typical]
    is_lifted, texts = lifts(theirs), [""] * len(rows)
    if isinstance(recommender, ContentRanker) and is_lifted.any():
        likes = taste_of(recommender, profile)[:1]
        texts = _by_attributes(catalogue, profile.items[liked], rows, *likes)
    elif is_lifted.any() and len(tried := liked[:TRIED_RATINGS]):
        places = np.arange(len(profile.items))
        alone = ranks(*(profile.keeping(places == at) for at in tried))
        without = ranks(*(profile.keeping(places != at) for at in tried))
        # Other likes may lift an item just as far, so it need not fall without this one.
        counts = lifts(alone) & (without >= theirs)
        causes = np.lexsort((alone, without == theirs, ~counts), axis=0)[0]
        titles = catalogue.titles[profile.items[tried[causes]]]
        texts = [
            f"Because you liked {short(title)}" if is_cause else ""
            for title, is_cause in zip(titles, counts.any(axis=0), strict=True)
        ]
    averages = recommender.prior_.table[:, :1] if isinstance(recommender, ContentRanker) else None
    return [
        _worded(catalogue, row, reason, lifted, None if averages is None else averages[row])
        for row, reason, lifted in zip(rows, texts, is_lifted, strict=True)
    ]


def _ranks(
    catalogue: ServedCatalogue, scores: Any, is_open: NDArray[np.bool_], rows: Columns
) -> Any:
    """Lists x `rows`, from 1, with ties as on a served list. An item without a score is last."""
    order = catalogue.most_rated[is_open[catalogue.most_rated]]
    ranks = np.empty((len(scores), len(is_open)))
    for own, rank in zip(scores, ranks, strict=True):
        rank[order[np.argsort(-own[order], kind="stable")]] = np.arange(1, len(order) + 1)
        rank[np.isnan(own)] = len(order)
    return ranks[:, rows]


def _worded(
    catalogue: ServedCatalogue, row: int, reason: str, is_lifted: bool, average: Any
) -> str:
    """`average` holds the crowd's liking, if the method starts from that."""
    count, verb = catalogue.counts[row], "chose" if catalogue.is_events else "rated"
    crowd = f"{count:,} {'person' if count == 1 else 'people'} {verb} it"
    if average is not None and len(average) and count >= MIN_RATERS:
        crowd += f", about {to_rating(catalogue.scale, average[0]):.1f} on average"
        # Acclaim lifts an item whoever asks, so it is told first.
        reason, is_lifted = f"{crowd}. {reason}", is_lifted and bool(reason)
    if is_lifted and reason:
        return reason
    if count >= MIN_RATERS and catalogue.places[row] < POPULAR_SHARE * len(catalogue.items):
        return f"Popular: {crowd}"
    if is_lifted:
        return "Fits your answers taken together"
    return crowd if count else "New: nobody has met it yet"


def taste_of(ranker: ContentRanker, profile: Profile) -> tuple[list[int], ...]:
    """For a hypercube method, the attributes that the ratings show to be liked, and disliked."""
    fitted = ranker.regressor(profile)
    solved: Any = getattr(fitted, "chosen_", fitted)
    # By name, so that other methods need not import the solver.
    if type(solved).__name__ != "HypercubeRegressor":
        return ()
    from firstrate.content.hypercube.taste import taste

    order = np.argsort(profile.items)
    used = order[ranker.usable_[profile.items[order]]]
    sides = taste(solved, ranker.attributes_[profile.items[used]], profile.ratings[used])
    return tuple([opinion.attribute for opinion in side] for side in sides)


def _by_attributes(
    catalogue: ServedCatalogue, liked: Columns, rows: Columns, likes: list[int] | None = None
) -> list[str]:
    """The supported `likes` that each item has, or else what it shares with a liked item."""
    theirs, rarity = catalogue.attributes[liked] == 1, catalogue.attributes.sum(axis=0)
    is_liked = np.isin(np.arange(len(rarity)), likes or [])

    def named(among: NDArray[np.bool_]) -> str:
        """The most telling of some attributes: those that the fewest items have."""
        columns = np.flatnonzero(among)
        rarest = columns[np.argsort(rarity[columns], kind="stable")[:NAMED_ATTRIBUTES]]
        names = (catalogue.attribute_names[column] for column in rarest)
        return listed([f"the {name}" if re.fullmatch(r"\d{4}s", name) else name for name in names])

    def reason(own: NDArray[np.bool_]) -> str:
        if (own & is_liked).any():
            return f"You like {named(own & is_liked)}"
        shared = theirs & own
        if not shared.any():
            return ""
        nearest = (shared.sum(axis=1) / np.sqrt(np.maximum(theirs.sum(axis=1), 1))).argmax()
        return f"Shares {named(shared[nearest])} with {short(catalogue.titles[liked[nearest]])}"

    return [reason(catalogue.attributes[row] == 1) for row in rows]
