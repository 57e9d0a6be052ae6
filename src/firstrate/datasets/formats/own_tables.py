"""A user's own table of ratings, or log of events."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from firstrate.config.datasets import Dataset
from firstrate.core.catalogue import EVENT_SCALE
from firstrate.datasets.cleaning.date_ranges import with_dates_read
from firstrate.datasets.cleaning.first_lines import FirstLineCheck
from firstrate.datasets.formats.guesses import check_guesses
from firstrate.datasets.formats.item_tables import read_listing
from firstrate.datasets.formats.unused_keys import refuse_unused_keys
from firstrate.datasets.formats.user_tables import read_users, user_names
from firstrate.datasets.releases import table_files
from firstrate.datasets.source import Listing, Source
from firstrate.datasets.tabular.cells import Batch, quoted
from firstrate.datasets.tabular.conditions import event_values, meeting
from firstrate.datasets.tabular.opening import Opener
from firstrate.datasets.tabular.raw_table import Layout, RawTable
from firstrate.datasets.tabular.roles import ITEMS, RATINGS, find_layout, matching, named_roles
from firstrate.errors import InputError, suggest
from firstrate.scale import Scale


def read(dataset: Dataset, files: list[Path]) -> Source:
    return _Reader(dataset).source


class _Reader:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._is_events = dataset, dataset.format == "events"
        self._needed = ("user", "item") if self._is_events else ("user", "item", "rating")
        self._names = {role: RATINGS[role] for role in (*self._needed, "timestamp")}
        self._chosen = dataset.columns.model_dump(exclude_none=True)
        key = "events" if self._is_events else "ratings"
        self._openers: list[Opener] = []
        parts = self._tables(self._holds_rows, key, key)
        tables = (table for table in parts if table.head)
        if (first := next(tables, None)) is None:
            raise InputError(f"{key}: {getattr(dataset, key)} is empty. Give the right file.")
        items_key = "items" if dataset.items is not None else key if dataset.items_sheet else None
        for_items = dict(self._chosen)
        if items_key and "item" in self._chosen:
            # The name may fit only one of the files, and a position counts in the ratings alone.
            fits = "item" in named_roles(first, self._names, self._chosen)
            del (for_items if fits or self._chosen["item"].isdecimal() else self._chosen)["item"]
        self._first = layout = self._layout(first)
        scale = Scale(*dataset.scale.grid()) if dataset.scale else EVENT_SCALE
        batches, listing = self._batches(chain([first], tables)), Listing()
        self.source = Source(first.label, scale, batches, lambda: listing)
        if items_key:  # Before the ratings, so that a mistake shows at once.
            parts = self._tables(self._holds_items, "items", items_key)
            listing = read_listing(parts, for_items, first.label, layout, self.source.tables)
        titles = matching(layout.names, ITEMS["title"][:2], self._chosen.get("title"))
        if "title" in self._chosen and not items_key:
            titles = [self._column(first, layout, self._chosen["title"], "columns.title")]
        is_wanted = titles[:1] not in ([], [layout.roles["item"]])
        has_titles = any(listing.titles.values())
        self._title = layout.names[titles[0]] if is_wanted and not has_titles else None
        self.source.notes += check_guesses(first, layout, self._chosen, scale, listing)
        self.source.has_times = "timestamp" in layout.roles
        self.source.log_context = dataset.context
        if dataset.users is not None:
            self._read_users(layout.names[layout.roles["user"]])

    def _tables(
        self, suits: Callable[[RawTable], bool], key: str, files: str
    ) -> Iterator[RawTable]:
        self._openers.append(Opener(suits, key, self._dataset))
        return self._openers[-1].tables(table_files(self._dataset, files))

    def _read_users(self, name_in_log: str) -> None:
        def holds_users(sheet: RawTable) -> bool:
            is_named = bool(named_roles(sheet, user_names(name_in_log), {}))
            return is_named and not self._holds_rows(sheet)

        dataset, source = self._dataset, self.source
        parts = self._tables(holds_users, "users", "users")
        source.users = users = read_users(parts, dataset, name_in_log, source.tables)
        if users.num_columns == 1:
            source.notes.append("`users` is not used, as `context` names none of its columns.")
        source.log_context = [name for name in dataset.context if name not in users.column_names]

    def _holds_rows(self, sheet: RawTable) -> bool:
        return named_roles(sheet, self._names, self._chosen) >= set(self._needed)

    def _holds_items(self, sheet: RawTable) -> bool:
        return bool(named_roles(sheet, ITEMS, self._chosen)) and not self._holds_rows(sheet)

    def _layout(self, table: RawTable) -> Layout:
        return find_layout(table, self._names, [*self._names], len(self._needed), self._chosen)

    def _column(self, table: RawTable, layout: Layout, name: str, key: str) -> int:
        if not (found := matching(layout.names, (), name)):
            advice = suggest(name, layout.names)
            raise InputError(f"{key}: {table.label} has no column {quoted(name)}. {advice}")
        return found[0]

    def _context_column(self, table: RawTable, layout: Layout, name: str) -> int:
        column = self._column(table, layout, name, "context")
        if column in layout.roles.values():
            raise InputError(
                f"context: {quoted(name)} is the user, the item, the rating or the time. Name "
                "something that is known before a user's first item, such as their country."
            )
        return column

    def _batches(self, tables: Iterator[RawTable]) -> Iterator[Batch]:
        """The rows that meet `keep`. The columns that it and `liked` test come last, and go."""
        dataset, outcomes = self._dataset, set[bool]()
        first_tested = len(self._needed) + bool(self._title) + len(self.source.log_context)
        conditions = [*dataset.keep.values(), *dataset.liked.values()]
        first_lines = FirstLineCheck(dataset.keep)
        rows = self._all_rows(tables)
        for whole in with_dates_read(
            rows, conditions, first_tested, dataset.date_format, dataset.date_order
        ):
            first_lines.add(whole, first_tested)
            kept = meeting(whole, dataset.keep, first_tested)
            if not kept.all():
                self.source.skipped["did not meet `keep`"] += int((~kept & ~whole.blank()).sum())
            batch = whole.take(kept)
            cells = batch.columns[:first_tested]
            if self._is_events:
                liked = meeting(batch, dataset.liked, first_tested + len(dataset.keep))
                outcomes |= {bool(liked.any())} if len(liked) else set()
                cells.insert(2, event_values(liked))
            yield batch._replace(columns=cells)
        if not dataset.is_whole:
            return
        first_lines.finish(self.source.label)
        refuse_unused_keys(dataset, self._openers, self.source.has_times)
        if outcomes == {False}:
            raise InputError("liked: no event that is kept meets it. Correct its values.")

    def _all_rows(self, tables: Iterator[RawTable]) -> Iterator[Batch]:
        dataset, count = self._dataset, 0
        encodings, doubts = set(), list[str]()
        for count, table in enumerate(tables, 1):
            layout = self._first if count == 1 else self._part_layout(table)
            roles = {role: layout.roles[role] for role in self._needed}
            if self._title:
                roles["title"] = self._column(table, layout, self._title, "columns.title")
            tested = [
                (key, self._column(table, layout, name, key))
                for key in ("keep", "liked")
                for name in getattr(dataset, key)
            ]
            context = [
                self._context_column(table, layout, name) for name in self.source.log_context
            ]
            columns = [*roles.values(), *context, *(at for _, at in tested)]
            time = layout.roles.get("timestamp") if self.source.has_times else None
            yield from table.batches(layout, columns, time)
            doubts = doubts or table.notes()
            if count == 1:
                taken = [*(roles | layout.roles).items(), *tested]
                taken += [("context", at) for at in context]
                self.source.tables.insert(0, table.described(layout, taken))
            encodings.add(table.described(layout, ())["encoding"])
        self.source.notes += doubts
        encoding = ", ".join(sorted(encodings - {None})) or None
        self.source.tables[0].update(parts=count, encoding=encoding)

    def _part_layout(self, table: RawTable) -> Layout:
        """A part that was cut from a longer file has no header of its own."""
        line, cells = table.first_row()
        named = {role: name for role, name in self._chosen.items() if not name.isdecimal()}
        fits = self._first.has_header and len(cells) == len(self._first.names)
        if fits and cells != self._first.names and not named_roles(table, self._names, named):
            return self._first._replace(first_line=line)
        return self._layout(table)
