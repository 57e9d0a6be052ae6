"""What the rows of a user's own table mean, so that people's rows are read as its were."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from firstrate.config.datasets import Condition
from firstrate.datasets.cleaning.date_ranges import with_dates_read
from firstrate.datasets.tabular.cells import Batch, is_nobody, means_unrated, quoted
from firstrate.datasets.tabular.conditions import event_values, meeting
from firstrate.datasets.tabular.raw_table import Layout, RawTable
from firstrate.datasets.tabular.roles import matching
from firstrate.errors import InputError

CONTEXT_ROLE = "context:"


class Reading(BaseModel, frozen=True):
    """A data set's keys of these names. A model carries them."""

    is_events: bool = False
    columns: dict[str, str] = {}
    keep: dict[str, Condition] = {}
    liked: dict[str, Condition] = {}
    unrated: list[float | str] = []
    date_format: str | None = None
    date_order: int | None = None
    as_text: dict[str, Any] = {}
    """`encoding`, `separator` and `sheet`, where the data set gives them."""
    context: list[str] = []
    log_context: list[str] = []
    """The columns of the context that the log holds, and not a file of users."""
    admits_new_items: bool = True
    """False if the data set was narrowed to some items."""

    def roles(self, layout: Layout | None, found: list[str]) -> list[str]:
        """The roles of the columns that `batches` gives, for a table that has those `found`."""
        has_liked = layout and self._present(self.liked, layout)
        found = [*found, *(CONTEXT_ROLE + name for name in self.context_in(layout))]
        return [*found, "rating"] if has_liked and "rating" not in found else found

    def batches(self, table: RawTable, layout: Layout, found: list[str]) -> Iterator[Batch]:
        """A row that the data set would not keep loses its item, and a guest's row is dropped."""
        keep, liked = self._present(self.keep, layout), self._present(self.liked, layout)
        if liked and (missing := self.liked.keys() - liked.keys()):
            raise InputError(
                f"{table.label} has no column {quoted(min(missing))}, by which the model's data "
                "set chose its successes (`liked`). Add it."
            )
        tested = [matching(layout.names, (), name)[0] for name in (*keep, *liked)]
        context = self.context_in(layout)
        wanted = [*(layout.roles[role] for role in found), *context.values(), *tested]
        found = [*found, *(CONTEXT_ROLE + name for name in context)]
        batches = table.batches(layout, wanted, layout.roles.get("timestamp"))
        conditions = [*keep.values(), *liked.values()]
        for batch in with_dates_read(
            batches, conditions, len(found), self.date_format, self.date_order
        ):
            cells = dict(zip(found, batch.columns, strict=False))
            is_kept = meeting(batch, keep, len(found))
            if liked:
                cells["rating"] = event_values(meeting(batch, liked, len(found) + len(keep)))
            elif self.unrated and "rating" in cells:
                is_kept &= ~batch.read(found.index("rating"), "rating", self._is_unrated, bool)
            for role in cells.keys() - {"user"}:
                cells[role] = cells[role].blanked(~is_kept)
            read = batch._replace(columns=list(cells.values()))
            has_guests = self.is_events and "user" in cells and not is_nobody(cells["user"]).all()
            yield read.take(~is_nobody(cells["user"])) if has_guests else read

    def context_in(self, layout: Layout | None) -> dict[str, int]:
        """The table's columns that bear the names of the context."""
        names = layout.names if layout and layout.has_header else []
        return {name: found[0] for name in self.context if (found := matching(names, (), name))}

    def _is_unrated(self, text: str) -> bool:
        return means_unrated(text, [str(marker).lower() for marker in self.unrated])

    @staticmethod
    def _present(conditions: dict[str, Condition], layout: Layout) -> dict[str, Condition]:
        if not layout.has_header:
            return {}
        return {
            name: condition
            for name, condition in conditions.items()
            if not name.isdecimal() and matching(layout.names, (), name)
        }


PLAIN_READING = Reading()
