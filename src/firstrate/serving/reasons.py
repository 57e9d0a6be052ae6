"""A short, true reason for each recommended item."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from firstrate.collaborative.profile import Profile
from firstrate.content.inference.liking import Floats, to_rating
from firstrate.content.prior import MIN_RATERS
from firstrate.serving.catalogue import Catalogue
from firstrate.serving.text import listed
from firstrate.serving.titles import short

Rows = NDArray[np.intp]
NAMED_ATTRIBUTES = 2
# Finding an influence costs one more list, so only the highest ratings are tried.
TRIED_RATINGS = 12


def crowd(catalogue: Catalogue, row: int) -> str:
    count = catalogue.prior.counts[row]
    if count < MIN_RATERS:
        return "Few people have rated it"
    usual = to_rating(catalogue.scale, catalogue.prior.table[row, 0])
    return f"{count:,} people rate it about {usual:.1f}"


def _named(catalogue: Catalogue, among: NDArray[np.bool_], rarity: NDArray[np.integer]) -> str:
    """The most telling of some attributes: those that the fewest items have."""
    columns = np.flatnonzero(among)
    rarest = columns[np.argsort(rarity[columns], kind="stable")[:NAMED_ATTRIBUTES]]
    names = (catalogue.attribute_names[column] for column in rarest)
    return listed([f"the {name}" if re.fullmatch(r"\d{4}s", name) else name for name in names])


def _liked(catalogue: Catalogue, profile: Profile) -> Rows:
    """Places in the profile, the highest rating first."""
    best_first = np.argsort(-profile.ratings, kind="stable")
    return best_first[profile.ratings[best_first] >= catalogue.scale.typical]


def by_attributes(
    catalogue: Catalogue, profile: Profile, rows: Rows, likes: NDArray[np.bool_] | None = None
) -> list[str]:
    """The supported `likes` that each item has, or else what it shares with a liked item."""
    liked = profile.items[_liked(catalogue, profile)]
    theirs, rarity = catalogue.attributes[liked] == 1, catalogue.attributes.sum(axis=0)

    def reason(own: NDArray[np.bool_]) -> str:
        if likes is not None and (own & likes).any():
            return f"You like {_named(catalogue, own & likes, rarity)}"
        shared = theirs & own
        if not shared.any():
            return ""
        nearest = (shared.sum(axis=1) / np.sqrt(np.maximum(theirs.sum(axis=1), 1))).argmax()
        title = short(catalogue.titles[liked[nearest]])
        return f"Shares {_named(catalogue, shared[nearest], rarity)} with {title}"

    return [reason(catalogue.attributes[row] == 1) for row in rows]


def by_influence(
    catalogue: Catalogue,
    profile: Profile,
    rows: Rows,
    scores: Floats,
    score: Callable[[Profile], Floats],
) -> list[str]:
    """The liked item without which each item's score would fall the most."""
    # No study shows a method an empty profile, so a plug-in need not accept one.
    tried = _liked(catalogue, profile)[: TRIED_RATINGS if len(profile.items) > 1 else 0]
    falls = np.zeros((len(tried) + 1, len(rows)))
    for fall, place in zip(falls[1:], tried, strict=True):
        rest = Profile(np.delete(profile.items, place), np.delete(profile.ratings, place))
        without = score(rest)[rows]
        fall[:] = np.where(np.isnan(without), np.inf, np.round(scores[rows] - without, 9))
    return [
        f"Because you liked {short(catalogue.titles[profile.items[tried[best - 1]]])}"
        if best
        else ""
        for best in falls.argmax(axis=0)
    ]
