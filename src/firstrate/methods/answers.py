"""Reading what a method returns: as its author meant it, or not at all."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from firstrate.arrays import Columns, Floats, Texts
from firstrate.core.profiles import Profile
from firstrate.errors import InputError
from firstrate.scale import Scale


def _numbers(answer: Any, call: str) -> Floats:
    """A copy. What a mask hides is NaN."""
    try:
        return np.ma.filled(np.ma.array(answer, dtype=np.float64, copy=True), np.nan).view(
            np.ndarray
        )
    except (TypeError, ValueError):
        raise InputError(
            f"{call} returned a {type(answer).__name__} that is no array of numbers."
        ) from None


def read_scores(answer: Any, items: pd.Index) -> Floats:
    """One score an item, from an array, None, or a Series or mapping by id or by column."""
    scores = np.full(len(items), np.nan)
    if isinstance(answer, Mapping | pd.Series):
        series = pd.Series(answer)
        scores[_columns(series.index, items)] = _numbers(series, "score()")
    elif answer is not None:
        scores = _numbers(answer, "score()")
    if scores.shape != items.shape:
        raise InputError(
            f"score() returned an array of shape {scores.shape}. Return one number for each of "
            f"the {len(items)} items, in the order of training.items, with NaN for those to leave "
            "out."
        )
    return scores


def _columns(labels: pd.Index, items: pd.Index) -> Columns:
    advice = "Label the scores with the ids of training.items, which are text."
    if labels.has_duplicates:
        raise InputError(f"score() gave '{labels[labels.duplicated()][0]}' two scores.")
    if labels.dtype.kind not in "iu":
        columns = items.get_indexer(labels)
        if (columns < 0).any():
            raise InputError(f"score() named {labels[columns < 0][0]!r}, no known item. {advice}")
        return columns
    columns = labels.to_numpy()
    if labels.equals(pd.RangeIndex(len(items))):
        return columns
    by_id = items.get_indexer(labels.astype(str))
    are_columns, are_ids = ((columns >= 0) & (columns < len(items))).all(), (by_id >= 0).all()
    if are_columns == are_ids and not np.array_equal(columns, by_id):
        which = "could be ids or columns" if are_ids else "are neither ids nor columns"
        raise InputError(f"score() labelled its scores with numbers that {which}. {advice}")
    return by_id if are_ids else columns


def read_predictions(answer: Any, count: int, call: str = "predict()") -> Floats:
    """A finite number for each of `count` items."""
    if isinstance(answer, pd.Series) and set(answer.index) == set(range(count)):
        answer = answer.sort_index()
    predictions = _numbers(answer, call).ravel()
    if len(predictions) != count or not np.isfinite(predictions).all():
        raise InputError(
            f"{call} must return a finite rating for each of the {count} items, but returned "
            f"{np.array2string(predictions, threshold=10)}."
        )
    return predictions


def on_scale(ratings: Floats, scale: Scale, call: str, slack: float = 1e-6) -> Floats:
    """`slack` is the share of the scale by which a rating may overshoot and be clipped."""
    clipped = ratings.clip(scale.min, scale.max)
    if (off := np.abs(ratings - clipped) > slack * scale.span).any():
        raise InputError(
            f"{call} gave the rating {ratings[off][0]:g}, but ratings run from {scale.min:g} to "
            f"{scale.max:g}. Return the rating to assume, not a score."
        )
    return clipped


def read_items(answer: Any, taken: Columns, count: int, items: Texts, call: str) -> Columns:
    """At most `count` different columns, none of them `taken`."""
    chosen = np.asarray(() if answer is None else answer)
    if chosen.ndim != 1 or (len(chosen) and chosen.dtype.kind not in "iu"):
        problem = "items are a list of whole column numbers, not ids"
    elif len(np.unique(chosen)) < len(chosen) or ((chosen < 0) | (chosen >= len(items))).any():
        problem = f"items must be different columns from 0 to {len(items) - 1}"
    elif len(chosen) > count:
        problem = f"it has {len(chosen)} items, but {count} were asked for"
    elif np.isin(chosen, taken).any():
        problem = "it repeats an item of the profile"
    else:
        return chosen.astype(np.int64)
    raise InputError(f"{call} gave a wrong answer: {problem}.")


def read_expansion(
    answer: Any, profile: Profile, count: int, items: Texts, scale: Scale
) -> Profile:
    """What `expand` returned. None adds nothing."""
    answer = ((), ()) if answer is None else answer
    if not isinstance(answer, tuple | list) or len(answer) not in (2, 3, len(Profile._fields)):
        raise InputError("expand() gave a wrong answer: it is no Profile(items, ratings).")
    added = read_items(answer[0], profile.items, count, items, "expand()")
    ratings = read_predictions(np.asanyarray(answer[1]), len(added), "expand()")
    return Profile(added, on_scale(ratings, scale, "expand()"))
