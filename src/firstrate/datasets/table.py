"""A user's own tables of ratings and items."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from firstrate.config.datasets import Dataset
from firstrate.datasets.cells import Batch, quoted
from firstrate.datasets.columns import ITEMS, RATINGS, find_layout, named_roles, plain
from firstrate.datasets.rating_tables import ROLES, rating_batches, read_weights
from firstrate.datasets.source import Catalogue, Facts, Source
from firstrate.datasets.table_files import open_table
from firstrate.datasets.tables import Layout, Table
from firstrate.errors import InputError
from firstrate.scale import Scale

MAX_COLUMNS = 10_000


def read(dataset: Dataset, files: list[Path]) -> Source:
    assert dataset.ratings and dataset.scale  # The config demands both.
    chosen = dataset.columns.model_dump(exclude_none=True)

    def holds_ratings(sheet: Table) -> bool:
        return named_roles(sheet, RATINGS, chosen) >= set(ROLES[:3])

    def holds_items(sheet: Table) -> bool:
        return bool(named_roles(sheet, ITEMS, chosen)) and not holds_ratings(sheet)

    opened = partial(open_table, separator=dataset.separator, encoding=dataset.encoding)
    table = opened(dataset.ratings, holds_ratings, sheet=dataset.sheet)
    items_path = dataset.items or (dataset.ratings if dataset.items_sheet else None)
    for_ratings, for_items = dict(chosen), dict(chosen)
    if items_path and "item" in chosen:
        # The name may fit only one of the files, and a position counts in the ratings alone.
        fits = chosen["item"].isdecimal() or "item" in named_roles(table, RATINGS, chosen)
        del (for_items if fits else for_ratings)["item"]
    layout = find_layout(table, RATINGS, ROLES, required=3, columns=for_ratings)
    catalogue = Catalogue()
    if items_path:  # Before the ratings, which may take a minute, so that a mistake shows at once.
        items = opened(items_path, holds_items, sheet=dataset.items_sheet, sheet_key="items_sheet")
        id_name = layout.names[layout.roles["item"]] if layout.has_header else ""
        items_layout = _items_layout(items, for_items, id_name)
        if items.label == table.label:  # One table holds both, and a rating describes no item.
            items_layout.roles.update(layout.roles)
        catalogue = _catalogue(items, items_layout)
    return Source(
        label=table.label,
        scale=Scale(**dataset.scale.model_dump()),
        ratings=partial(rating_batches, table, layout),
        catalogue=lambda: catalogue,
        has_times="timestamp" in layout.roles,
    )


def _items_layout(table: Table, chosen: dict[str, str], id_name: str) -> Layout:
    # The ratings' name for the item column is the best guide to the items file's.
    names = {**ITEMS, "item": [[plain(id_name) or "itemid"], *ITEMS["item"]]}
    layout = find_layout(table, names, ("item", "title"), required=1, columns=chosen)
    if len(layout.names) > MAX_COLUMNS:
        raise InputError(
            f"{table.label} has {len(layout.names):,} columns, and the limit is "
            f"{MAX_COLUMNS:,} attributes. Keep the columns that matter."
        )
    others = [
        name for i, name in enumerate(layout.names) if name and i not in layout.roles.values()
    ]
    if "attribute" not in layout.roles or (others and "attribute" not in chosen):
        layout.roles.pop("attribute", None)
        layout.roles.pop("weight", None)
    if not layout.has_header and len(layout.names) == 3 and table.separator == "::":
        layout.names[2] = "genres"
    return layout


def _catalogue(table: Table, layout: Layout) -> Catalogue:
    roles = layout.roles
    is_long = "attribute" in roles
    if is_long:
        described = [roles[role] for role in ("attribute", "weight") if role in roles]
    else:
        # A column with no name is a row index, as pandas and R write it.
        described = [
            index
            for index, name in enumerate(layout.names)
            if name and not name.startswith("Unnamed: ") and index not in roles.values()
        ]
    fields = [layout.names[index] for index in described]
    if twice := [name for name, count in Counter(fields).items() if count > 1]:
        raise InputError(f"{table.label} has two columns called {quoted(twice[0])}. Rename one.")
    columns = [roles["item"], roles.get("title", roles["item"]), *described]
    batches = [_with_ids(batch) for batch in table.batches(layout, columns)]
    catalogue = Catalogue("long table" if is_long else "table", label=table.label)
    # With one column, a repeated item adds a value. With more, it would contradict itself.
    _note_titles(batches, catalogue.titles, compared=2 if is_long or len(fields) < 2 else None)
    if not catalogue.titles:
        raise InputError(f"{table.label} lists no items. Check that it is the right file.")
    return replace(catalogue, facts=list(_facts(batches, fields, is_long)))


def _with_ids(batch: Batch) -> Batch:
    nameless = batch.columns[0].empty()
    if not nameless.any():
        return batch
    filled = ~np.all([column.empty() for column in batch.columns], axis=0)
    if (nameless & filled).any():
        place = batch.place(int(np.argmax(nameless & filled)))
        raise InputError(f"{place}: the row has no item id. Fill it in, or remove the row.")
    return batch.take(~nameless)


def _note_titles(batches: list[Batch], titles: dict[str, str], compared: int | None) -> None:
    """Refuse an item whose rows differ in the first `compared` columns."""
    first: dict[str, tuple[Batch, int]] = {}
    for batch in batches:
        items, names = batch.columns[:2]
        pairs = items.codes.astype(np.int64) << 32 | names.codes
        rows = (
            np.sort(np.unique(pairs, return_index=True)[1]) if compared else np.arange(len(pairs))
        )
        ids, texts = (
            column.texts.take(column.codes[rows]).to_pylist() for column in (items, names)
        )
        for row, item, title in zip(rows.tolist(), ids, texts, strict=True):
            if item not in first:
                first[item], titles[item] = (batch, row), " ".join(title.split())
                continue
            earlier, at = first[item]
            both = zip(earlier.columns[:compared], batch.columns, strict=False)
            if any(before.text(at) != now.text(row) for before, now in both):
                raise InputError(
                    f"{batch.place(row)}: the item {quoted(item)} is listed again, differently "
                    f"from {earlier.place(at)}. Keep one row, or for a table with a row an "
                    "attribute, name that column: `columns: {attribute: NAME}`."
                )


def _facts(batches: list[Batch], fields: list[str], is_long: bool) -> Iterator[Facts]:
    for batch in batches:
        items, _, *values = batch.columns
        if is_long:
            weights = read_weights(batch, 3) if len(values) > 1 else None
            yield Facts("attribute", items, values[0], weights)
        else:
            yield from (Facts(name, items, one) for name, one in zip(fields, values, strict=True))
