"""Which items make up the catalogue."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from firstrate.config.datasets import Dataset
from firstrate.datasets import text
from firstrate.datasets.archives import members
from firstrate.datasets.cells import quoted
from firstrate.datasets.columns import ITEMS, plain
from firstrate.datasets.source import Catalogue
from firstrate.errors import InputError
from firstrate.seeds import name_keys


def select_items(
    items: pa.Array, counts: NDArray[np.int64], catalogue: Catalogue, dataset: Dataset, seed: int
) -> tuple[NDArray[np.bool_], dict[str, int]]:
    """Whether to keep each rated item, and how many ratings go for each reason."""
    keep = np.ones(len(items), bool)
    changes = {}

    def narrow(wanted: NDArray[np.bool_] | pa.Array, reason: str) -> None:
        changes[reason] = int(counts[keep & ~np.asarray(wanted)].sum())
        keep[~np.asarray(wanted)] = False
        if not keep.any():
            raise InputError(f"No rating is left, as each one is {reason}. Relax that setting.")

    if catalogue.titles:
        _check_join(items.to_pylist(), catalogue.titles, catalogue.label)
    if catalogue.wanted:
        narrow(pc.is_in(items, catalogue.wanted[0]), catalogue.wanted[1])
    if dataset.item_list:
        listed = _read_list(dataset.item_list)
        _check_join(items.to_pylist(), listed, str(dataset.item_list))
        narrow(pc.is_in(items, pa.array(listed, pa.string())), "of an item not in `item_list`")
    least = dataset.min_item_ratings
    narrow(counts >= least, f"of an item with fewer than {least} ratings (`min_item_ratings`)")
    if dataset.sample_items:
        rows = np.flatnonzero(keep)
        if dataset.sample_items > len(rows):
            raise InputError(
                f"sample_items: {dataset.sample_items} items were asked for, but there are only "
                f"{len(rows)} to draw from. Set it to {len(rows)} or less, or remove it."
            )
        keys = name_keys(seed, "sample_items", items.take(rows).to_pylist())
        drawn = np.zeros(len(items), bool)
        drawn[rows[np.argsort(keys)[: dataset.sample_items]]] = True
        narrow(drawn, f"of an item outside the sample of {dataset.sample_items} (`sample_items`)")
    return keep, changes


def _read_list(path: Path) -> set[str]:
    lines = (line for _, stream in members([path]) for _, line in text.lines(stream, str(path)))
    # A spreadsheet may add quotes, empty columns and a header.
    listed = [item for line in lines if (item := line.strip().rstrip(",;").strip('"').strip())]
    if listed and any(plain(listed[0]) in tier for tier in ITEMS["item"]):
        del listed[0]
    if not listed:
        raise InputError(f"item_list: {path} lists no items. Write one id a line into it.")
    return set(listed)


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
