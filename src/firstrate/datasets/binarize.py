"""From a prepared folder's item descriptions to binary attributes."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firstrate.config.datasets import Attributes
from firstrate.core.catalogue import Catalogue
from firstrate.core.storage import read_data
from firstrate.datasets.features import attribute_rules as rules
from firstrate.datasets.features import restaurant_attributes
from firstrate.datasets.features.attribute_rules import Pairs
from firstrate.datasets.features.column_rules import column_pairs
from firstrate.datasets.features.descriptions import Descriptions, Field
from firstrate.datasets.formats.films import year_in
from firstrate.datasets.source import NAMED_ATTRIBUTES
from firstrate.datasets.tabular.cells import Cells, Codes, Vocabulary
from firstrate.datasets.tabular.roles import TYPE_SUFFIX
from firstrate.errors import InputError, suggest
from firstrate.files import atomic, write_json

MAX_ATTRIBUTES = 10_000
MAX_MATRIX_CELLS = 2 * 10**9


def binarize(prepared_folder: Path, settings: Attributes, folder: Path) -> None:
    """Write `attributes.parquet`, with a row for every 1, and its summary `attributes.json`."""
    catalogue, descriptions = read_data(prepared_folder).catalogue, Descriptions(prepared_folder)
    if settings.columns is not None and descriptions.kind != "table":
        raise InputError(
            "attributes.columns applies to an items file that has a column for each attribute. "
            "Choose attributes by name with `attributes.include`."
        )
    kind, found = _attributes(descriptions, settings)
    columns = _columns(descriptions, settings) if kind == "table" else {}
    found += [pairs for pairs, _ in columns.values() if pairs]
    has_years = any(re.search("(?i)year|decade", name) for name in descriptions.names)
    is_wide = kind == "table" and descriptions.names != [NAMED_ATTRIBUTES]
    if is_wide and settings.decades and settings.columns is None and not has_years:
        found += _decades_in_titles(catalogue)
    names, rows, codes = _united(found)
    counts = np.bincount(codes, minlength=len(names))
    keep = (counts >= settings.min_items) & _included(names, kind, settings)
    _check_limits([name for name, kept in zip(names, keep, strict=True) if kept], catalogue)
    rows, codes = rows[keep[codes]], codes[keep[codes]]
    described = len(np.unique(rows))
    coverage = [(names[code], int(counts[code])) for code in np.flatnonzero(keep)]
    summary = {
        "kind": kind if described else "none",
        "attributes": len(coverage),
        "items_described": described,
        "items": len(catalogue.items),
        "mean_per_item": len(rows) / described if described else 0.0,
        "coverage": sorted(coverage, key=lambda entry: -entry[1]),
        "columns": [(name, how) for name, (_, how) in columns.items()],
        "skipped_columns": [name for name, (pairs, _) in columns.items() if not pairs],
    }
    items, attributes = (pa.array(texts, pa.string()) for texts in (catalogue.items, names))
    table = pa.table({"item": items.take(rows), "attribute": attributes.take(codes)})
    with atomic(folder) as scratch:
        scratch.mkdir()
        pq.write_table(table, scratch / "attributes.parquet")
        write_json(scratch / "attributes.json", summary)


def _attributes(descriptions: Descriptions, settings: Attributes) -> tuple[str, list[Pairs]]:
    if descriptions.kind == "movies":
        # Films outside the genome stay undescribed: genres would put them in another space.
        for _, field in descriptions.fields(["genome"] if settings.genome else []):
            return "genome", [rules.weighted(field, settings.threshold)]
        is_used = {"genres": settings.genres, "year": settings.decades}
        fields = descriptions.fields(name for name in is_used if is_used[name])
        rule = {"genres": rules.listed, "year": rules.decade}
        return "genres and decades", [rules.spread(field, rule[name]) for name, field in fields]
    found = [
        rules.spread(field, rules.listed)
        if np.isnan(field.weights).all()
        else rules.weighted(field, settings.threshold)
        for _, field in descriptions.fields([NAMED_ATTRIBUTES])
    ]
    return descriptions.kind, found


def _columns(table: Descriptions, settings: Attributes) -> dict[str, tuple[Pairs | None, str]]:
    known, chosen = list(filter(None, table.names)), settings.columns
    names = known if chosen is None else [TYPE_SUFFIX.sub("", name) for name in chosen]
    if unknown := set(names).difference(known):
        advice = suggest(min(unknown), known) if known else "Choose with `attributes.include`."
        raise InputError(
            f"attributes.columns: the items file has no column '{min(unknown)}' to describe items "
            f"with. {advice}"
        )
    names = [name for name in names if settings.genres or name.lower() not in ("genre", "genres")]
    return {name: column_pairs(name, field, settings) for name, field in table.fields(names)}


def _decades_in_titles(catalogue: Catalogue) -> list[Pairs]:
    listed = catalogue.listed
    rows = np.flatnonzero(listed | ~listed.any()).astype(np.int32)
    years = Cells.of([year_in(title) for title in catalogue.titles[rows]])
    field = Field(rows, years, np.empty(0, np.float32))
    return [rules.spread(field, rules.decade)] if years.empty().mean() < 0.5 else []


def _united(found: list[Pairs]) -> tuple[list[str], Codes, Codes]:
    """The sorted names, and each (item, attribute) once, in order."""
    vocabulary = Vocabulary()
    for pairs in found:
        vocabulary.add(Cells(pa.array(pairs.names, pa.string()), pairs.codes))
    names, codes = vocabulary.finish()
    rows = np.concatenate([np.empty(0, np.int64), *(pairs.rows for pairs in found)])
    ordered = np.sort(rows << 32 | codes)
    united = ordered[np.diff(ordered, prepend=-1) > 0]
    return names.to_pylist(), (united >> 32).astype(np.int32), united.astype(np.int32)


def _included(names: list[str], kind: str, settings: Attributes) -> np.ndarray:
    if settings.include is None:
        wanted = set(restaurant_attributes.DEFAULTS if kind == "restaurant" else names)
    else:
        wanted = set(settings.include)
        if unknown := wanted.difference(names):
            raise InputError(
                f"attributes.include: no item has the attribute '{min(unknown)}'. "
                f"{_nearest(min(unknown), names)}"
            )
    return np.array([name in wanted for name in names], bool)


def _nearest(name: str, names: list[str]) -> str:
    advice = suggest(name, names)
    return advice if len(advice) < 300 else advice[:300].rpartition(", ")[0] + " and more."


def _check_limits(names: list[str], catalogue: Catalogue) -> None:
    limit = min(MAX_ATTRIBUTES, MAX_MATRIX_CELLS // len(catalogue.items))
    if len(names) > limit:
        raise InputError(
            f"The items have {len(names):,} attributes, such as '{names[len(names) // 2][:60]}', "
            f"and the limit for {len(catalogue.items):,} items is {limit:,}. Raise "
            "`attributes.min_items`, or choose with `attributes.columns` or `attributes.include`."
        )
