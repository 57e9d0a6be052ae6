"""What a caller asks of a list: its length, and which items may be on it."""

from collections.abc import Iterable
from copy import copy
from functools import reduce
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firstrate.arrays import Mask
from firstrate.datasets.tabular.raw_table import cell_text
from firstrate.errors import InputError
from firstrate.ranking.lists import mask
from firstrate.serving.served_catalogue import ServedCatalogue

Names = str | Iterable[str]


class ListRules(NamedTuple):
    length: int = 10
    have: Names = ()
    lack: Names = ()
    novelty: float | None = None
    """By default, what the model was fitted with."""
    among: int | None = None
    """Rank only this many of the most rated items that a person has not met."""
    only: Any = None
    """The ids of the items that may be listed. None is all."""
    exclude: Any = None

    def check(self) -> None:
        check_count("n", self.length)
        if self.among is not None:
            check_count("among", self.among)
        novelty = self.novelty or 0
        if not (isinstance(novelty, int | float | np.number) and 0 <= novelty <= 1):
            raise InputError(f"novelty runs from 0 to 1, so it cannot be {novelty!r}.")

    def allowed(self, catalogue: ServedCatalogue) -> Mask | None:
        """The items that may be listed, or None if all may."""
        masks = []
        if self.only is not None:
            masks.append(_named(catalogue, "only", self.only))
        if self.exclude is not None:
            masks.append(~_named(catalogue, "exclude", self.exclude))
        if any(not isinstance(names, tuple) or names for names in (self.have, self.lack)):
            masks.append(catalogue.having(self.have, self.lack))
        return reduce(np.logical_and, masks) if masks else None


def check_count(name: str, count: Any) -> None:
    if not isinstance(count, Integral) or int(count) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {count!r}.")


def _named(catalogue: ServedCatalogue, argument: str, ids: Any) -> Mask:
    """A site passes the same stock at each call, so the last one is remembered."""
    if hasattr(ids, "columns") or isinstance(ids, Path):
        raise InputError(f"`{argument}` takes item ids, such as a list or one column of a frame.")
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        ids = [ids]
    elif not isinstance(ids, list | tuple | set | frozenset):
        ids = list(ids)
    last, named = catalogue.remembered.get(argument, (None, None))
    if named is not None and (last is ids or last == ids):
        return named
    rows = catalogue.rows_of([cell_text(item).strip() for item in ids], f" of `{argument}`")
    if argument == "only" and not (rows >= 0).any():
        problem = "names no item that the model knows" if len(rows) else "is empty"
        raise InputError(
            f"`only` {problem}, so nothing could be listed. Leave it out to allow all."
        )
    named = mask(rows[rows >= 0], len(catalogue.items))
    # A copy, since the caller may change a list or a set. The others are their own copies.
    catalogue.remembered[argument] = copy(ids), named
    return named
