"""From a data set's files to a prepared folder: the data without attributes, and its card."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from firstrate.config.datasets import Dataset
from firstrate.core.catalogue import Catalogue
from firstrate.core.data import Data
from firstrate.core.storage import write_data
from firstrate.datasets import releases
from firstrate.datasets.card import checksum, describe_rows, describe_source
from firstrate.datasets.cleaning.collect import Collected, collect, scale_of
from firstrate.datasets.cleaning.context import user_table
from firstrate.datasets.cleaning.id_checks import dominant_id
from firstrate.datasets.cleaning.item_filters import select_items
from firstrate.datasets.cleaning.sorting import sort_into_log
from firstrate.datasets.features.descriptions import Descriptions, write_descriptions
from firstrate.datasets.features.raw_columns import with_raw_columns
from firstrate.datasets.source import Listing, Source
from firstrate.datasets.tabular.cells import Cells
from firstrate.datasets.tabular.roles import RATINGS, plain
from firstrate.datasets.tabular.threads import side_by_side
from firstrate.errors import InputError
from firstrate.files import atomic, write_json
from firstrate.scale import Scale


def prepare(
    dataset: Dataset, config_folder: Path, downloaded: Path | None, seed: int, folder: Path
) -> None:
    """Write the prepared folder. `downloaded` is the fetched file, if `download_of` names one."""
    files = [downloaded] if downloaded else releases.data_files(dataset, config_folder)
    inputs = list(dict.fromkeys(files + releases.input_files(dataset, config_folder)))
    if not downloaded:
        _verify(files, releases.given_checksum(dataset))
    source: Source = import_module(releases.reader_of(dataset)).read(dataset, files)
    read, listing, changes = collect(source, dataset), source.listing(), source.skipped
    if source.tables:
        _note_dominant_ids(read, source)
    found = len(read.rows.user), len(read.users), len(read.items)
    read, card = side_by_side(
        partial(select_items, read, listing, dataset, seed, changes),
        partial(describe_source, dataset, source, files, inputs, found),
    )
    log, repeats, times_problem = sort_into_log(read, dataset.format == "events")
    changes.update(repeats)
    with atomic(folder) as scratch:
        scratch.mkdir()
        write_descriptions(listing, read.items, scratch)
        catalogue = _catalogue(read, listing, Descriptions(scratch), scale_of(source, dataset))
        catalogue = replace(catalogue, is_events=dataset.format == "events")
        users = user_table(read.users, dataset.context, read.context, source.users)
        reading = _reading(dataset, source, read.date_order)
        data = Data(users, catalogue, log, dataset.min_item_ratings, reading)
        write_data(data, scratch)
        card |= describe_rows(data, changes, read.strays)
        card["notes"] += source.notes
        write_json(scratch / "card.json", card | {"times_problem": times_problem or None})


def _note_dominant_ids(read: Collected, source: Source) -> None:
    """The id itself goes among the columns' first values, from which a report withholds users."""
    columns = source.tables[0]["columns"]
    ids = {"user": Cells(read.users, read.rows.user), "item": Cells(read.items, read.rows.item)}
    for role, cells in ids.items():
        if dominant := dominant_id(cells):
            text, share = dominant
            name = next(column["column"] for column in columns if column["role"] == role)
            columns.append({"role": f"most frequent {role}", "column": name, "first": [text]})
            source.notes.append(
                f"The most frequent {role} has {share:.0%} of the rows. If its id stands for "
                f'"unknown", leave it out with `keep: {{{name}: {{not: [ID]}}}}`.'
            )


def _catalogue(
    read: Collected, listing: Listing, descriptions: Descriptions, scale: Scale
) -> Catalogue:
    ids = read.items.to_pylist()
    titles = [listing.titles.get(item) or read.titles.get(item) or item for item in ids]
    listed = np.array([listing.is_independent and item in listing.titles for item in ids])
    catalogue = Catalogue.of(ids, titles, scale)
    table = with_raw_columns(catalogue.table, descriptions)
    return replace(catalogue, table=table, listed=listed)


def _reading(dataset: Dataset, source: Source, date_order: int | None) -> dict[str, Any]:
    """The keys that say what a row of the user's own table means, with the columns as found."""
    if not source.tables:
        return {}
    table = source.tables[0]
    columns = {
        column["role"]: column["column"]
        for column in table["columns"]
        if table["has_header"] and column["role"] in (*RATINGS, "title")
    }
    reading = dataset.model_dump(mode="json", include={"keep", "liked", "unrated", "date_format"})
    # A model carries this, and must hold no user's id.
    users = next(plain(column["column"]) for column in table["columns"] if column["role"] == "user")
    for key in ("keep", "liked"):
        reading[key] = {name: test for name, test in reading[key].items() if plain(name) != users}
    return reading | {
        "columns": columns if table["has_header"] else _positions(dataset),
        "is_events": dataset.format == "events",
        "date_order": date_order,
        "as_text": dataset.model_dump(
            include={"encoding", "separator", "sheet"}, exclude_none=True
        ),
        "context": dataset.context,
        "log_context": source.log_context,
        "admits_new_items": not (dataset.item_list or dataset.sample_items),
    }


def _positions(dataset: Dataset) -> dict[str, str]:
    chosen = dataset.columns.model_dump(include=set(RATINGS), exclude_none=True)
    return {role: place for role, place in chosen.items() if place.isdecimal()}


def _verify(files: list[Path], expected: str | None) -> None:
    if expected is None:
        return
    if len(files) != 1:
        raise InputError("checksum: a folder has no checksum. Remove it, or give the archive.")
    if (actual := checksum(files[0], expected.partition(":")[0])) != expected:
        raise InputError(
            f"{files[0]} has the checksum {actual}, not {expected}. Fetch it again, or correct "
            "`checksum`."
        )
