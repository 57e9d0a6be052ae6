"""A user's own tables of items, with a column or a row for each attribute."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.datasets.features.attribute_rules import listed
from firstrate.datasets.source import NAMED_ATTRIBUTES, Facts, Listing
from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.datasets.tabular.raw_table import Layout, RawTable
from firstrate.datasets.tabular.roles import (
    ITEMS,
    TYPE_SUFFIX,
    find_layout,
    matching,
    named_roles,
    plain,
)
from firstrate.errors import InputError

MAX_COLUMNS = 10_000
_LONG_ROLES = ("attribute", "value", "weight")

FirstRows = dict[str, tuple[Batch, int]]


def read_listing(
    tables: Iterable[RawTable],
    chosen: dict[str, str],
    ratings_label: str,
    ratings: Layout,
    described: list[dict[str, Any]],
) -> Listing:
    """The tables may add items to each other, or attributes. Each is added to `described`."""
    facts: list[Facts] = []
    listing = Listing("table", facts=facts)
    first_rows: dict[tuple[str, ...], FirstRows] = defaultdict(dict)
    unused = {role: chosen[role] for role in ("title", *_LONG_ROLES) if role in chosen}
    for table in tables:
        listing.label = listing.label or table.label
        # With several tables, a name in `columns` need fit only one.
        found = named_roles(table, ITEMS, chosen) | {"item"}
        fitting = {
            role: column for role, column in chosen.items() if role in found or column.isdecimal()
        }
        layout = _layout(table, fitting, ratings)
        unused = {role: name for role, name in unused.items() if role not in layout.roles}
        if table.label == ratings_label:  # One table holds both, and a rating describes no item.
            layout.roles.update(ratings.roles)
            listing.is_independent = False
        roles, others = layout.roles, _described(table, layout)
        fields = [layout.names[index] for index in others]
        is_long, titled = "attribute" in roles, roles.get("title", roles["item"]) != roles["item"]
        for whole in table.batches(
            layout, [roles["item"], roles.get("title", roles["item"]), *others]
        ):
            batch = _with_ids(whole)
            # With one column, a repeated item adds a value. With more, it would contradict itself.
            compared = 2 if is_long or len(fields) < 2 else None
            for item, title in _new_items(batch, first_rows[(str(titled), *fields)], compared):
                listing.titles[item] = listing.titles.get(item) or (title if titled else "")
            facts += [_long_facts(batch, roles)] if is_long else _facts(batch, fields)
        if len(described) < len(first_rows):
            taken = [(role, at) for role, at in roles.items() if role in ITEMS]
            taken += [("unused", at) for at in _others(table, layout) if is_long]
            described.append(table.described(layout, taken))
    if not listing.titles:
        raise InputError(
            f"{listing.label or 'items'} lists no items. Check that it is the right file."
        )
    if "title" in unused and matching(ratings.names, (), unused["title"]):
        del unused["title"]
    for role, name in unused.items():
        beside = " beside a column of attribute names" if role in ("value", "weight") else ""
        raise InputError(f"columns.{role}: {listing.label} has no column {quoted(name)}{beside}.")
    return listing


def _layout(table: RawTable, chosen: dict[str, str], ratings: Layout) -> Layout:
    # The ratings' name for the item column is the best guide to the items file's.
    id_name = plain(ratings.names[ratings.roles["item"]]) if ratings.has_header else ""
    names = {**ITEMS, "item": [id_name or "itemid", *ITEMS["item"]]}
    if "value" in named_roles(table, ITEMS, chosen):
        names["attribute"] = [*ITEMS["attribute"], "property|propertyname|key"]
    layout = find_layout(table, names, ("item", "title"), required=1, columns=chosen)
    if len(layout.names) - len(table.nested) > MAX_COLUMNS:
        raise InputError(
            f"{table.label} has {len(layout.names):,} columns, and the limit is "
            f"{MAX_COLUMNS:,} attributes. Keep the columns that matter."
        )
    roles = layout.roles
    if "value" not in chosen and roles.get("value") == roles.get("weight"):
        roles.pop("value", None)
    if "attribute" not in roles or (_others(table, layout) and "attribute" not in chosen):
        for role in _LONG_ROLES:
            roles.pop(role, None)
    if not layout.has_header and len(layout.names) == 3 and table.separator == "::":
        layout.names[2] = "genres"
    return layout


def _others(table: RawTable, layout: Layout) -> list[int]:
    """The plain columns without a role. One with no name is a row index of pandas or R."""
    return [
        index
        for index, name in enumerate(layout.names)
        if name
        and not name.startswith("Unnamed: ")
        and name not in table.nested
        and index not in layout.roles.values()
    ]


def _described(table: RawTable, layout: Layout) -> list[int]:
    """The columns that describe the items."""
    if "attribute" in layout.roles:
        return [layout.roles[role] for role in _LONG_ROLES if role in layout.roles]
    described = _others(table, layout)
    counts = Counter(layout.names[index] for index in described)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{table.label} has two columns called {quoted(twice[0])}. Rename one.")
    return described


def _with_ids(batch: Batch) -> Batch:
    nameless = batch.columns[0].empty()
    if nameless.any():
        filled = ~np.all([column.empty() for column in batch.columns], axis=0)
        if (nameless & filled).any():
            place = batch.place(int(np.argmax(nameless & filled)))
            raise InputError(f"{place}: the row has no item id. Fill it in, or remove the row.")
    return batch.take(~nameless)


def _new_items(batch: Batch, first: FirstRows, compared: int | None) -> Iterator[tuple[str, str]]:
    """Ids and titles. Refuses an item whose rows differ in the first `compared` columns."""
    items, names = batch.columns[:2]
    pairs = items.codes.astype(np.int64) << 32 | names.codes
    rows = np.sort(np.unique(pairs, return_index=True)[1]) if compared else np.arange(len(pairs))
    ids, texts = (column.texts.take(column.codes[rows]).to_pylist() for column in (items, names))
    for row, item, title in zip(rows.tolist(), ids, texts, strict=True):
        if item not in first:
            first[item] = (batch, row)
            yield item, " ".join(title.split())
            continue
        earlier, at = first[item]
        both = zip(earlier.columns[:compared], batch.columns, strict=False)
        if any(before.text(at) != now.text(row) for before, now in both):
            raise InputError(
                f"{batch.place(row)}: the item {quoted(item)} is listed again, differently "
                f"from {earlier.place(at)}. Keep one row, or for a table with a row an "
                "attribute, name that column: `columns: {attribute: NAME}`."
            )


def _long_facts(batch: Batch, roles: dict[str, int]) -> Facts:
    items, _, names, *further = batch.columns
    weights = batch.weights(len(batch.columns) - 1) if "weight" in roles else None
    if "value" not in roles:
        return Facts(NAMED_ATTRIBUTES, items, names, weights)
    values = further[0]
    pairs, codes = np.unique(names.codes.astype(np.int64) << 32 | values.codes, return_inverse=True)
    properties = names.texts.take(pairs >> 32).to_pylist()
    cells = values.texts.take(pairs & 0xFFFFFFFF).to_pylist()
    texts = [
        "|".join(f"{name}={value}" for value in listed(cell) if name)
        for name, cell in zip(properties, cells, strict=True)
    ]
    return Facts(
        NAMED_ATTRIBUTES,
        items,
        Cells(pa.array(texts, pa.string()), codes.astype(np.int32)),
        weights,
    )


def _facts(batch: Batch, fields: list[str]) -> Iterator[Facts]:
    items, _, *values = batch.columns
    for name, (texts, codes) in zip(fields, values, strict=True):
        spaced = name.endswith(":token_seq")
        parted = pc.replace_substring(texts, " ", "|") if spaced else texts
        yield Facts(TYPE_SUFFIX.sub("", name), items, Cells(parted, codes))
