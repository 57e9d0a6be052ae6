"""Which items make up the catalogue."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from firstrate.config.datasets import Dataset
from firstrate.core.data import Ratings
from firstrate.datasets.cleaning.collect import Collected
from firstrate.datasets.id_lists import read_ids
from firstrate.datasets.source import Listing
from firstrate.datasets.tabular.cells import Cells, quoted
from firstrate.errors import InputError
from firstrate.seeds import name_keys


def select_items(
    read: Collected, listing: Listing, dataset: Dataset, seed: int, changes: Counter[str]
) -> Collected:
    """The rated and the listed items that the config keeps. The rows that go add to `changes`."""
    counts = dict(zip(read.items.to_pylist(), np.bincount(read.rows.item).tolist(), strict=True))
    kept = counts.keys() | listing.titles.keys()
    known = listing.titles.keys() if listing.is_independent else set()

    def narrow(wanted: Collection[str], reason: str) -> None:
        changes[reason] = sum(counts.get(item, 0) for item in kept.difference(wanted))
        kept.intersection_update(wanted)
        if kept.isdisjoint(counts):
            raise InputError(f"No rating is left, as each one is {reason}. Relax that setting.")

    if listing.titles:
        _check_join(list(counts), listing.titles, listing.label)
    if listing.wanted:
        narrow(*listing.wanted)
    if dataset.item_list:
        listed = set(read_ids(dataset.item_list))
        if not listed:
            raise InputError(
                f"item_list: {dataset.item_list} lists no items. Write one id a line into it."
            )
        _check_join(list(counts), listed, str(dataset.item_list))
        narrow(listed, "of an item not in `item_list`")
    if size := dataset.sample_items:
        # A draw among the rated items would tell which items get rated later.
        pool = list(kept & known or kept)
        if size > len(pool):
            raise InputError(
                f"sample_items: {size} items were asked for, but there are only {len(pool)} to "
                f"draw from. Set it to {len(pool)} or less, or remove it."
            )
        drawn = [pool[row] for row in np.argsort(name_keys(seed, "sample_items", pool))[:size]]
        narrow(drawn, f"of an item outside the sample of {size} (`sample_items`)")
    items = pa.array(sorted(kept), pa.string())
    user, item, value = read.rows
    item[:] = Cells(read.items, item).rows_in(items)
    if (rows := item >= 0).all():
        return read._replace(items=items)
    users, user = Cells(read.users, user).take(rows)
    times = None if read.times is None else read.times[rows]
    return read._replace(
        users=users, items=items, rows=Ratings(user, item[rows], value[rows]), times=times
    )


def _check_join(rated: list[str], listed: Collection[str], label: str) -> None:
    """Refuse ids that mostly differ, or that a spreadsheet has respelled in one of the files."""
    only_rated = sorted(item for item in rated if item not in listed)
    if not only_rated:
        return
    only_listed = sorted(set(listed).difference(rated))
    matched, possible = len(rated) - len(only_rated), min(len(rated), len(listed))
    respelled = set(map(_bare, only_rated)) & set(map(_bare, only_listed))
    if not matched or matched < possible / 2 or len(respelled) > possible / 10:
        rated_ids, listed_ids = (
            ", ".join(map(quoted, sorted(ids, key=lambda one: _bare(one) not in respelled)[:3]))
            for ids in (only_rated, only_listed)
        )
        raise InputError(
            f"{label}: only {matched:,} of its {len(listed):,} item ids match the "
            f"{len(rated):,} rated items. The ratings have {rated_ids}; this file has "
            f"{listed_ids or 'no others'}. Ids are compared as text, so write them alike in both."
        )


def _bare(item: str) -> str:
    return re.sub(r"^0+|\.0+$|,(?=\d{3})", "", item.casefold())
