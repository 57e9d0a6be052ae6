"""What a model knows of its items. It holds nothing about any user."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.arrays import Integers, Mask
from firstrate.core.catalogue import Catalogue
from firstrate.core.profiles import Profiles
from firstrate.core.update import Update
from firstrate.errors import InputError, suggest, warn
from firstrate.scale import Scale
from firstrate.seeds import Keys

NAMED_IDS = 5


@dataclass(frozen=True, eq=False, repr=False)
class ServedCatalogue(Catalogue):
    counts: NDArray[np.integer] = field(kw_only=True)
    """How many users have met each item."""

    @classmethod
    def counted(cls, catalogue: Catalogue, counts: NDArray[np.integer]) -> "ServedCatalogue":
        """Add the counts, and drop the items' raw descriptions, which only fitting needs."""
        fields = {name: getattr(catalogue, name) for name in Catalogue.__dataclass_fields__}
        return cls(**fields | {"table": catalogue.table.select(["item", "title"])}, counts=counts)

    def state(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "titles": self.titles,
            "counts": self.counts,
            "attribute_names": self.attribute_names,
            "attributes": self.attributes,
            "scale": list(self.scale),
            "is_events": self.is_events,
            "is_numbered": self.is_numbered,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "ServedCatalogue":
        bare = Catalogue.of(state["items"], state["titles"], Scale(*state["scale"]))
        rest = ("attribute_names", "attributes", "is_events", "is_numbered")
        return cls.counted(replace(bare, **{name: state[name] for name in rest}), state["counts"])

    def updated(self, update: Update) -> "ServedCatalogue":
        """With the new items, which have no attributes, and the new counts."""
        more = len(update.new_items)
        counts = np.pad(self.counts, (0, more))
        np.add.at(counts, update.items[update.is_first], 1)
        if not more:
            later = replace(self, counts=counts)
        else:
            new = Catalogue.of(update.new_items, update.new_titles, self.scale)
            later = replace(
                self,
                table=pa.concat_tables([self.table, new.table]),
                attributes=np.pad(self.attributes, ((0, more), (0, 0))),
                listed=np.pad(self.listed, (0, more)),
                counts=counts,
            )
        # Carried over, since making them anew would take most of an update's time.
        vars(later).update(
            items=np.append(self.items, update.new_items) if more else self.items,
            titles=np.append(self.titles, update.new_titles) if more else self.titles,
            rows=self.rows
            | {item: row for row, item in enumerate(update.new_items, len(self.items))}
            if more
            else self.rows,
        )
        return later

    def for_methods(self, profiles: Profiles) -> Profiles:
        """People's answers as methods and strategies take them.

        No log holds a refusal. So a "no" is told as an interview tells it: the user was asked
        about the item and did not choose it.
        """
        return profiles.with_unknown(profiles.ratings <= 0) if self.is_events else profiles

    @cached_property
    def most_rated(self) -> NDArray[np.intp]:
        """Every row, the best known item first."""
        return np.argsort(-self.counts, kind="stable")

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Where each row stands in `most_rated`."""
        return np.argsort(self.most_rated)

    @cached_property
    def tie_keys(self) -> Keys:
        """In the order of `most_rated`, without the cost of sorting."""
        rarity = (self.counts.max(initial=0) - self.counts).astype(np.uint64)
        return rarity << np.uint64(32) | np.arange(len(rarity), dtype=np.uint64)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.items)}

    @cached_property
    def numbers(self) -> NDArray[Any]:
        """The ids as integers, unless that would change one, as it would 007."""
        try:
            numbers = self.items.astype(np.int64)
        except (ValueError, OverflowError):
            return self.items
        return numbers if (numbers.astype(str) == self.items).all() else self.items

    def rows_of(self, ids: list[str], role: str = "") -> Integers:
        """Each id's row, or -1. Those that the model does not know are named in a warning."""
        rows = np.fromiter(map(self.rows.get, ids, repeat(-1)), np.int64, len(ids))
        if lost := [ids[place] for place in (rows < 0).nonzero()[0] if ids[place]]:
            some = ", ".join(map(repr, lost[:NAMED_IDS])) + (", ..." if lost[NAMED_IDS:] else "")
            text = f"Skipped {len(lost):,} of {len(ids):,} items{role} that the model does not know"
            warn(f"{text}: {some}.")
        return rows

    @cached_property
    def remembered(self) -> dict[str, tuple[Any, Mask]]:
        """For `only` and `exclude`, the last ids that were given, and their items."""
        return {}

    def having(self, have: str | Iterable[str], lack: str | Iterable[str]) -> NDArray[np.bool_]:
        """The items with all the attributes of `have`, and with none of `lack`."""
        wanted, unwanted = (self.attributes[:, self._columns(names)] for names in (have, lack))
        return np.asarray(wanted.all(axis=1) & ~unwanted.any(axis=1))

    def _columns(self, names: str | Iterable[str]) -> list[int]:
        return [self._column(str(name)) for name in ([names] if isinstance(names, str) else names)]

    def _column(self, name: str) -> int:
        """`genres=Horror` also answers to `horror`, if no other attribute does."""
        known = self.attribute_names
        if name in known:
            return known.index(name)
        if not known:
            raise InputError(f"'{name}' cannot restrict the list: the items have no attributes.")
        spellings = [
            (attribute.casefold(), attribute.casefold().partition("=")[2]) for attribute in known
        ]
        found = [column for column, pair in enumerate(spellings) if name.casefold() in pair]
        if len(found) > 1:
            raise InputError(
                f"'{name}' may be {' or '.join(known[at] for at in found)}. Say which."
            )
        if not found:
            raise InputError(f"No item has the attribute '{name}'. {suggest(name, known)}")
        return found[0]
