"""A user's own table of ratings, or log of events."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from firstrate.config.datasets import Dataset
from firstrate.core.catalogue import EVENT_SCALE
from firstrate.datasets.formats.item_tables import read_listing
from firstrate.datasets.formats.user_tables import read_users, user_names
from firstrate.datasets.releases import table_files
from firstrate.datasets.source import Listing, Source
from firstrate.datasets.tabular.cells import MISSING, Batch, number, quoted
from firstrate.datasets.tabular.conditions import event_values, meeting
from firstrate.datasets.tabular.opening import Opener
from firstrate.datasets.tabular.raw_table import Layout, RawTable, data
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
        parts = Opener(self._holds_rows, key, dataset).tables(table_files(dataset, key))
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
        batches, has_times = self._batches(chain([first], tables)), "timestamp" in layout.roles
        listing = Listing()
        self.source = Source(first.label, scale, batches, lambda: listing, has_times)
        if items_key:  # Before the ratings, so that a mistake shows at once.
            opener = Opener(self._holds_items, "items", dataset)
            parts = opener.tables(table_files(dataset, items_key))
            listing = read_listing(parts, for_items, first.label, layout, self.source.tables)
        titles = matching(layout.names, ITEMS["title"][:2], self._chosen.get("title"))
        if "title" in self._chosen and not items_key:
            titles = [self._column(first, layout, self._chosen["title"], "columns.title")]
        is_wanted = titles[:1] not in ([], [layout.roles["item"]])
        has_titles = any(listing.titles.values())
        self._title = layout.names[titles[0]] if is_wanted and not has_titles else None
        _check_guesses(first, layout, self._chosen, scale, listing)
        self.source.log_context = dataset.context
        if dataset.users is not None:
            self._read_users(layout.names[layout.roles["user"]])

    def _read_users(self, name_in_log: str) -> None:
        def holds_users(sheet: RawTable) -> bool:
            is_named = bool(named_roles(sheet, user_names(name_in_log), {}))
            return is_named and not self._holds_rows(sheet)

        dataset, source = self._dataset, self.source
        parts = Opener(holds_users, "users", dataset).tables(table_files(dataset, "users"))
        source.users = users = read_users(parts, dataset.context, name_in_log, source.tables)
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
        dataset, outcomes, count = self._dataset, set[bool](), 0
        encodings = set()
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
            passed_on = [*roles.values(), *context]
            columns = [*passed_on, *(at for _, at in tested)]
            for whole in table.batches(layout, columns, layout.roles.get("timestamp")):
                kept = meeting(whole, dataset.keep, len(passed_on))
                blank = whole.columns[0].empty() & whole.columns[1].empty()
                self.source.skipped["did not meet `keep`"] += int((~kept & ~blank).sum())
                batch = whole.take(kept)
                cells = batch.columns[: len(passed_on)]
                if self._is_events:
                    liked = meeting(batch, dataset.liked, len(passed_on) + len(dataset.keep))
                    outcomes |= {bool(liked.any())} if len(liked) else set()
                    cells.insert(2, event_values(liked))
                yield batch._replace(columns=cells)
            if count == 1:
                taken = [*(roles | layout.roles).items(), *tested]
                taken += [("context", at) for at in context]
                self.source.tables.insert(0, table.described(layout, taken))
            encodings.add(table.described(layout, ())["encoding"])
        encoding = ", ".join(sorted(encodings - {None})) or None
        self.source.tables[0].update(parts=count, encoding=encoding)
        if outcomes == {False}:
            raise InputError("liked: no event that is kept meets it. Correct its values.")

    def _part_layout(self, table: RawTable) -> Layout:
        """A part that was cut from a longer file has no header of its own."""
        line, cells = table.first_row()
        named = {role: name for role, name in self._chosen.items() if not name.isdecimal()}
        fits = self._first.has_header and len(cells) == len(self._first.names)
        if fits and cells != self._first.names and not named_roles(table, self._names, named):
            return self._first._replace(first_line=line)
        return self._layout(table)


def _check_guesses(
    table: RawTable, layout: Layout, chosen: dict[str, str], scale: Scale, listing: Listing
) -> None:
    """Stop if the first rows speak against a role that the config has not given."""
    rows = [row for _, row in data(table.head, layout) if len(row) == len(layout.names)]
    if "item" in chosen or "user" in chosen or not rows:
        return
    columns = [list(column) for column in zip(*rows, strict=True)]
    user, item = layout.roles["user"], layout.roles["item"]
    others = list(chain(*columns[1:]))
    gap = Counter(others).most_common(1)[0][0]

    def share(cells: list[str]) -> float:
        """The share of the cells that could be ratings, or the gaps between them."""
        values = [number(cell) for cell in cells if cell != gap and cell.lower() not in MISSING]
        return 1 - sum(
            value is None or not scale.min <= value <= scale.max for value in values
        ) / len(cells)

    is_wide = not layout.has_header and len(columns) > 4 and "rating" in layout.roles
    if is_wide and min(share(others), share(columns[item])) > 0.5:
        raise InputError(
            f"{table.label} looks like a matrix, with a column for each item. Turn it into a row "
            "for each rating, as pandas' `melt` does. If it is no matrix, say which column is "
            "which: `columns: {user: 1, item: 2, rating: 3}`."
        )
    as_user, as_item = (sum(cell in listing.titles for cell in columns[at]) for at in (user, item))
    if not layout.has_header and as_user > len(rows) / 2 > as_item:
        raise InputError(
            f"{table.label} has no header, so its first column would be the user, but it holds "
            f"the ids that {listing.label} lists. Write `columns: {{item: 1, user: 2}}`."
        )
    for at, name in enumerate(layout.names if layout.names[item].lower() == "title" else ()):
        # An id that comes with several titles is the item, and they are reviews' headlines.
        is_id = re.search("(?i)(id|code|key|isbn)$", name) and at not in layout.roles.values()
        if is_id and len(set(zip(columns[at], columns[item], strict=True))) > len(set(columns[at])):
            raise InputError(
                f"{table.label}: either {quoted(layout.names[item])} or {quoted(name)} could be "
                "the item, and they disagree. Name the right one: `columns: {item: NAME}`."
            )
