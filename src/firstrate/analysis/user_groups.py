"""Groups of a study's users, within which the methods are compared again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.analysis.scores import Scores

ACTIVITY_BANDS = 3
Masks = dict[str, NDArray[np.bool_]]


class Grouping(NamedTuple):
    section: str
    noun: str
    caption: str
    groups: Masks
    """For each group's label, which of `Scores.users` belong to it."""


def user_groups(scores: Scores, variant: str) -> Iterator[Grouping]:
    scored = ~np.isnan(scores.at(variant)).all(axis=0)
    for section, noun, criterion, split in (
        ("periods", "period", "the period of their arrival (with its first month)", _by_period),
        ("activity", "later activity", "how many items they had in the end", _by_activity),
    ):
        if scores.study.shows(section):
            masks = {label: mask & scored for label, mask in split(scores, variant).items()}
            groups = {label: mask for label, mask in masks.items() if mask.any()}
            if len(groups) > 1:
                caption = f"Users by {criterion}, averaged over all sizes."
                yield Grouping(section, noun, caption, groups)


def _by_period(scores: Scores, variant: str) -> Masks:
    folds = scores.user_column(variant, "fold")
    return {
        f"{place}: {row['start'][:7]}": folds == int(row["fold"])
        for place, row in enumerate(scores.study.rows("periods.csv", variant), 1)
    }


def _by_activity(scores: Scores, variant: str) -> Masks:
    """Bands of about equally many users. Equally active users stay together."""
    counts = scores.user_column(variant, "ratings")
    cuts = np.nanquantile(counts, np.arange(1, ACTIVITY_BANDS) / ACTIVITY_BANDS)
    bands = np.where(np.isnan(counts), -1, np.searchsorted(cuts, counts))
    masks = [bands == band for band in np.unique(bands[bands >= 0])]
    return {f"{counts[m].min():,.0f} to {counts[m].max():,.0f} items": m for m in masks}
