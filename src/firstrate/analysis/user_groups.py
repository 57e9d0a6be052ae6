"""Groups of a study's users, within which the methods are compared again."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.analysis.scores import Scores
from firstrate.core.context import CONTEXT_PREFIX
from firstrate.core.privacy import MIN_GROUP

ACTIVITY_BANDS = 3
MOST_SEGMENTS = 5
OTHERS = "all the others"
Masks = dict[str, NDArray[np.bool_]]


class Grouping(NamedTuple):
    name: str
    """Its part of a file's name."""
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
                yield Grouping(section, section, noun, caption, groups)
    yield from segments(scores, variant)


def segments(scores: Scores, variant: str) -> Iterator[Grouping]:
    """For each context, its commonest values. A rare value could point to a person."""
    columns = [name for name in scores.user_facts if name.startswith(CONTEXT_PREFIX)]
    if not (columns and scores.study.shows("segments")):
        return
    scored = ~np.isnan(scores.at(variant)).all(axis=0)
    for place, column in enumerate(columns, 1):
        values, noun = (
            scores.user_column(variant, column, object),
            column.removeprefix(CONTEXT_PREFIX),
        )
        counts = Counter(filter(None, values[scored].tolist()))
        masks = {
            value: scored & (values == value) for value, _ in counts.most_common(MOST_SEGMENTS)
        }
        groups = {v: mask for v, mask in masks.items() if scores.count_users(mask) >= MIN_GROUP}
        if groups and (rest := scored & ~np.any(list(groups.values()), axis=0)).any():
            groups[OTHERS] = rest
        if len(groups) > 1:
            caption = f"Users by their {noun} on arrival, averaged over all sizes."
            yield Grouping(f"segments-{place}", "segments", noun, caption, groups)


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
