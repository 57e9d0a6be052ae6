"""The items of a data set: what they are called, what describes them, and how they are rated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.arrays import Mask, Texts, read_only
from firstrate.scale import Scale

# On events, a success is rated 1 and any other event 0.5. A 0 is a "no", which no log holds.
EVENT_SCALE = Scale(0.0, 1.0, 0.5)
SUCCESS, OTHER_EVENT = 1.0, 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue:
    table: pa.Table
    """A row for each item: `item`, `title`, and the items file's other columns as they are."""
    attribute_names: list[str]
    attributes: NDArray[np.uint8]
    """Items x attributes, of 0 and 1. An item that nothing describes has a row of zeros."""
    listed: Mask
    """The items that an items file names, which are known before anybody has met them."""
    scale: Scale
    is_events: bool = False
    is_numbered: bool = False
    """Whether a data frame gave the ids as integers, as which they are then served."""

    @classmethod
    def of(
        cls, items: Sequence[str] | Texts, titles: Sequence[str] | Texts, scale: Scale
    ) -> "Catalogue":
        """Listed items that have no attributes."""
        columns = {"item": pa.array(items, pa.string()), "title": pa.array(titles, pa.string())}
        attributes, listed = np.zeros((len(items), 0), np.uint8), np.ones(len(items), bool)
        return Catalogue(pa.table(columns), [], attributes, listed, scale)

    @cached_property
    def items(self) -> Texts:
        return text_column(self.table, "item")

    @cached_property
    def titles(self) -> Texts:
        return text_column(self.table, "title")

    def keeping(self, items: Mask) -> Self:
        if items.all():
            return self
        table, attributes = self.table.filter(items), self.attributes[items]
        return replace(self, table=table, attributes=attributes, listed=self.listed[items])

    def without_unused_attributes(self) -> Self:
        used = np.flatnonzero(self.attributes.any(axis=0))
        names = [self.attribute_names[column] for column in used]
        return replace(self, attribute_names=names, attributes=self.attributes.take(used, axis=1))


def text_column(table: pa.Table, name: str) -> Texts:
    return read_only(table[name].to_numpy())


def has_attributes(matrix: NDArray[np.uint8]) -> Mask:
    """For each item, whether anything describes it."""
    return np.asarray(matrix.any(axis=1))
