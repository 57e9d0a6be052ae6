"""Checking ratings and packing them, so that one sort undoes the order they came in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.datasets.cells import MISSING, Batch, Vocabulary, look_up, number, quoted
from firstrate.errors import InputError
from firstrate.scale import Scale

Keys = NDArray[np.int64]
CHUNK = 1 << 19
_NO_RATING = -1


@dataclass
class Collected:
    """Each rating is one integer, with bits for user, item and level, so sorting is quick."""

    users: pa.Array
    items: pa.Array
    scale: Scale
    keys: Keys
    empty_rows: int

    @property
    def level_bits(self) -> int:
        return (self.scale.levels - 1).bit_length()

    @property
    def item_bits(self) -> int:
        return len(self.items).bit_length()

    def pair(self, user: Keys, item: Keys) -> Keys:
        return (user << self.item_bits) | item

    def user_of(self, keys: Keys) -> Keys:
        return keys >> (self.level_bits + self.item_bits)

    def item_of(self, keys: Keys) -> Keys:
        return (keys >> self.level_bits) & ((1 << self.item_bits) - 1)

    def level_of(self, keys: Keys) -> Keys:
        return keys & ((1 << self.level_bits) - 1)

    def per_item(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.items), np.int64)
        for _, keys in self.chunks():
            counts += np.bincount(self.item_of(keys), minlength=len(counts))
        return counts

    def chunks(self) -> Iterator[tuple[int, Keys]]:
        """The keys in pieces, each with its offset, which keeps temporary arrays small."""
        for start in range(0, len(self.keys), CHUNK):
            yield start, self.keys[start : start + CHUNK]


def collect(batches: Iterable[Batch], scale: Scale, label: str) -> Collected:
    users, items = Vocabulary(), Vocabulary()
    levels, empty_rows = [], 0
    for batch in batches:
        rated, level, empty = checked(batch, scale)
        users.add(rated.columns[0])
        items.add(rated.columns[1])
        levels.append(level)
        empty_rows += empty
    count = sum(map(len, levels))
    if not count:
        raise InputError(f"{label} holds no ratings. It needs rows of user, item and rating.")
    (user_ids, user_parts), (item_ids, item_parts) = users.finish(), items.finish()
    ratings = Collected(user_ids, item_ids, scale, np.empty(count, np.int64), empty_rows)
    if len(user_ids).bit_length() + ratings.item_bits + ratings.level_bits > 63:
        raise InputError(f"{label}: the scale has too many levels. Set a larger `step`.")
    start = 0
    while levels:  # Popping frees each part as the keys fill.
        level = levels.pop()
        keys = ratings.keys[start : start + len(level)]
        keys[:] = level
        user_parts.pop().merge_into(keys, ratings.item_bits + ratings.level_bits)
        item_parts.pop().merge_into(keys, ratings.level_bits)
        start += len(level)
    return ratings


def checked(batch: Batch, scale: Scale) -> tuple[Batch, NDArray[np.signedinteger], int]:
    """The rows that hold a rating, its level in each, and the number of rows with an empty one."""
    user, item, rating = batch.columns[:3]
    by_text = np.empty(len(rating.texts), np.min_scalar_type(-scale.levels))
    for code, text in enumerate(rating.texts.to_pylist()):
        try:
            by_text[code] = _level(text, scale)
        except ValueError as problem:
            place = batch.place(int(np.argmax(rating.codes == code)))
            raise InputError(f"{place}: the rating {quoted(text)} {problem}") from None
    levels = look_up(by_text, rating.codes)
    no_user, no_item, unrated = user.empty(), item.empty(), levels == _NO_RATING
    blank = no_user & no_item & unrated
    if (nameless := (no_user | no_item) & ~blank).any():
        row = int(np.argmax(nameless))
        lacks, has = ("user", item) if no_user[row] else ("item", user)
        raise InputError(
            f"{batch.place(row)}: the row with {quoted(has.text(row) or rating.text(row))} has "
            f"no {lacks} id. Fill it in, or remove the row."
        )
    if not unrated.any():
        return batch, levels, 0
    return batch.take(~unrated), levels[~unrated], int(unrated.sum() - blank.sum())


def _level(text: str, scale: Scale) -> int:
    if text.lower() in MISSING:
        return _NO_RATING
    value = number(text)
    if value is None:
        raise ValueError(f"is not a number. Write one from {scale.min:g} to {scale.max:g}.")
    if scale.max >= 1000 and text[-4:-3] == ",":
        raise ValueError("may have a decimal or a thousands comma. Write it without one.")
    steps = (value - scale.min) / scale.step
    if not -1e-3 < steps < scale.levels - 1 + 1e-3:
        raise ValueError(
            f"is outside the scale of {scale.min:g} to {scale.max:g}. Correct it, or set `scale`."
        )
    if abs(steps - round(steps)) > 1e-3:
        raise ValueError(
            f"lies between the scale's steps of {scale.step:g}. Correct it, or set a finer "
            "`step` in `scale`."
        )
    return round(steps)
