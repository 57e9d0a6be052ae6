"""From the ratings that people wrote to ratings on the data's scale."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from firstrate.datasets.own_ratings import OwnRatings
from firstrate.datasets.tabular.cells import MISSING, NO, YES, number, quoted
from firstrate.errors import InputError
from firstrate.scale import Scale

TEN_POINTS = (1.0, 10.0)


def written_rating(text: str, scale: Scale, is_events: bool) -> float:
    """NaN for none. The text of a `ValueError` ends a sentence about the rating."""
    word, value = text.strip().lower(), number(text.strip())
    if word in MISSING:
        return math.nan
    if (is_events or scale.levels == 2) and word in YES | NO | {"y", "n"}:
        return scale.max if word in YES | {"y"} else scale.min
    if value is None:
        raise ValueError(f"is not a number. {advice(scale, is_events)}")
    return value


def advice(scale: Scale, is_events: bool) -> str:
    return "Answer yes or no." if is_events else f"Rate from {scale.min:g} to {scale.max:g}."


def on_scale(
    own: OwnRatings,
    scale: Scale,
    is_events: bool,
    stated: tuple[float, float] | None,
    note: Callable[[str], None],
) -> NDArray[np.float64]:
    """Each row's rating, or NaN for a row to skip. `stated` is the scale that the file uses."""
    if "rating" not in own.roles:
        return _all_liked(own, scale, is_events, note)
    codes, texts = own.rows["rating"].factorize()

    def refusal(row: int, problem: object) -> InputError:
        text, item = (quoted(own.rows[name].iloc[row]) for name in ("rating", "item"))
        return InputError(f"{own.place(row)}: the rating {text} of {item} {problem}")

    by_text = np.empty(len(texts))
    for code, text in enumerate(texts):
        try:
            by_text[code] = written_rating(text, scale, is_events)
        except ValueError as problem:
            raise refusal(int(np.argmax(codes == code)), problem) from None
    values = by_text[codes]
    given = values[values > 0]
    # A slip such as one 6 among stars is no other scale.
    is_ten = (
        scale.max == 5 and (given > 5).sum() >= max(2, len(given) / 3) and 8 <= given.max() <= 10
    )
    low, high = stated or (TEN_POINTS if is_ten else scale[:2])
    if not low < high:
        raise InputError(f"The scale {low:g} to {high:g} must start with its lowest rating.")
    if (unrated := (values < low) & np.isin(values, (0, -1))).any():
        marker = values[unrated][0]
        note(f"{own.label}: took {marker:g} as 'not rated', and skipped {unrated.sum():,} rows.")
        values[unrated] = np.nan
    if (outside := (values < low) | (values > high)).any():
        fix = advice(Scale(low, high, 1), is_events and not stated)
        other = "For a file on another scale, give it, as in `--scale 1-10`."
        raise refusal(int(np.argmax(outside)), f"is off the scale. {fix} {other}")
    if (low, high) != scale[:2]:
        note(
            f"{own.label}: converted ratings of {low:g} to {high:g} "
            f"to the scale of {scale.min:g} to {scale.max:g}."
        )
        return np.round(scale.min + (values - low) / (high - low) * scale.span, 9)
    if not stated and high >= 10 and len(given) >= 5 and given.max() <= 5:
        note(
            f"{own.label}: no rating is above 5 of {high:g}. If they are stars, add `--scale 1-5`."
        )
    return values


def refuse_unnamed_ratings(own: OwnRatings, is_events: bool) -> None:
    """A table without ratings is a list of likes, unless it seems to have them by another name."""
    if own.spare and not is_events:
        raise InputError(
            f"{own.label}: the header names no rating. If {' or '.join(map(quoted, own.spare))} "
            "is one, call it `rating`. For a list of liked items, remove such columns."
        )


def _all_liked(
    own: OwnRatings, scale: Scale, is_events: bool, note: Callable[[str], None]
) -> NDArray[np.float64]:
    refuse_unnamed_ratings(own, is_events)
    if len(own.rows) and not is_events:
        note(f"{own.label} has no ratings, so each item counts as rated {scale.max:g}.")
    return np.where(own.rows["item"] == "", np.nan, scale.max)
