"""Shards to result tables, whose rows and their order do not depend on the sharding."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.errors import InputError
from firstrate.files import atomic
from firstrate.metrics import pooling_of
from firstrate.safe_csv import write_csv

CELL = pa.schema(
    {
        "user": pa.string(),
        "variant": pa.string(),
        "fold": pa.int64(),
        "size": pa.int64(),
        "method": pa.string(),
    }
)
FIT = pa.schema(
    {
        "seconds": pa.float64(),
        "objective": pa.float64(),
        "bound": pa.float64(),
        "status": pa.string(),
        "shown": pa.int64(),
        "never_updated": pa.float64(),
    }
)
LISTS = ("item", "prediction", "rating")


def read_cells(
    files: list[Path],
    parts: list[tuple[str, list[int]]],
    variants: list[tuple[str, list[str]]],
    methods: list[str],
    sizes: list[int],
    metrics: list[str],
    with_lists: bool = False,
) -> Iterator[pa.Table]:
    """Each variant's cells. `parts` gives each file's family, and the sizes to skip in it."""
    for label, families in variants:
        tables = []
        for file, (family, skipped) in zip(files, parts, strict=True):
            if family in families and (shard := pq.ParquetFile(file)).metadata.num_rows:
                names = [n for n in shard.schema_arrow.names if with_lists or n not in LISTS]
                taken = pa.array(set(sizes) - set(skipped))
                table = _plain(shard.read(names))
                tables.append(table.filter(pc.is_in(table["size"], taken)))
        if not sum(map(len, tables)):
            raise InputError(
                "no evaluation user has a relevant test item. Lower relevant_rating, or check "
                "the data set's scale."
            )
        cells = pa.concat_tables(tables, promote_options="permissive")
        cells = cells.append_column("variant", pa.repeat(label, len(cells)))
        rank = pc.index_in(cells["method"], pa.array(methods))
        keys = cells.select(["size", "repeat", "user", "fold"]).add_column(0, "method", rank)
        order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
        cells = cells.take(order)
        for metric in metrics:
            if pool := pooling_of(metric):
                cells = cells.set_column(
                    cells.column_names.index(metric), metric, _pooled(cells, metric, pool)
                )
        yield cells.select(
            [*(name for name in cells.column_names if name not in metrics), *metrics]
        )


def _pooled(cells: pa.Table, metric: str, pool: Callable[[Any], Any]) -> pa.Array:
    """A metric that needs all users of a method, size and repeat, who are neighbouring rows."""
    groups = cells.group_by(["method", "size", "repeat"], use_threads=False)
    counts = groups.aggregate([([], "count_all")])["count_all"].to_numpy()
    runs = zip(np.cumsum(counts) - counts, counts, strict=True)
    return pa.array(np.concatenate([pool(cells[metric].slice(*run).to_pylist()) for run in runs]))


def _keys(cells: pa.Table) -> pa.Table:
    """The columns that tell cells apart. `repeat` is one only where there are several."""
    keys = cells.select(CELL.names).cast(CELL)
    return (
        keys.append_column("repeat", cells["repeat"]) if pc.max(cells["repeat"]).as_py() else keys
    )


def write_scores(cells: Iterable[pa.Table], results: Path) -> None:
    """Write `scores.parquet` and `fits.parquet`."""
    with (
        _appending(results / "scores.parquet") as score_rows,
        _appending(results / "fits.parquet") as fit_rows,
    ):
        for table in cells:
            cell = _keys(table)
            for metric in table.column_names:
                if metric not in (*CELL.names, *FIT.names, "repeat"):
                    named = cell.append_column("metric", pa.repeat(metric, len(cell)))
                    score_rows(named.append_column("value", table[metric].cast(pa.float64())))
            for field in FIT:
                known = field.name in table.column_names
                column = table[field.name] if known else pa.nulls(len(cell))
                cell = cell.append_column(field, column.cast(field.type))
            fit_rows(cell)


def write_fit_notes(
    files: list[Path],
    parts: list[tuple[str, list[int]]],
    variants: list[tuple[str, list[str]]],
    results: Path,
) -> None:
    """Write `tuning.csv` and `samples.csv`, if the shards' `attrs` have rows for them."""
    notes: defaultdict[str, list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    for file, (family, _) in zip(files, parts, strict=True):
        notes[family] += _fit_notes(file)
    tables: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for label, families in variants:
        # The shards of one fit all have its rows.
        distinct = {repr(note): note for family in families for note in notes[family]}
        for name, row in sorted(distinct.values(), key=_fit_of):
            tables[name].append({"variant": label} | row)
    for name, rows in tables.items():
        write_csv(results / f"{name}.csv", list(rows[0]), (row.values() for row in rows))


def _fit_notes(file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row in a shard's `attrs`, with the name of its table, for each of the shard's folds."""
    shard = pq.ParquetFile(file)
    attrs = json.loads(shard.schema_arrow.metadata.get(b"PANDAS_ATTRS", "{}"))
    if shard.metadata.num_rows and any(attrs.values()):
        keys = ["fold", "repeat"]
        for fit in shard.read(keys).group_by(keys).aggregate([]).to_pylist():
            yield from ((name, fit | row) for name, rows in attrs.items() for row in rows)


def _fit_of(note: tuple[str, dict[str, Any]]) -> tuple[str, int, int]:
    _, row = note
    return row["method"], row["repeat"], row["fold"]


def write_predictions(cells: Iterable[pa.Table], target: Path) -> None:
    """A row for each test item, or for each entry of a top list, with its `rank`."""
    with _appending(target) as rows:
        for table in cells:
            keys = _keys(table)
            for batch in table.combine_chunks().to_batches(100_000):
                owner = pc.list_parent_indices(batch["item"])
                entries = pa.table(batch.select(keys.column_names)).cast(keys.schema).take(owner)
                entries = entries.append_column("item", batch["item"].flatten().cast(pa.string()))
                for name in LISTS[1:]:
                    if name in batch.column_names:
                        values = batch[name].flatten().cast(pa.float64())
                        entries = entries.append_column(name, values)
                if "rating" not in batch.column_names:
                    owners = owner.to_numpy()
                    rank = np.arange(len(owners)) - np.searchsorted(owners, owners) + 1
                    entries = entries.append_column("rank", pa.array(rank))
                rows(entries)


def _plain(table: pa.Table) -> pa.Table:
    """Cell columns in one type, however the shard's writer stored them."""
    for field in CELL:
        if field.name in table.column_names:
            place = table.column_names.index(field.name)
            table = table.set_column(place, field, table[field.name].cast(field.type))
    return table.replace_schema_metadata()


@contextmanager
def _appending(target: Path) -> Iterator[Callable[[pa.Table], None]]:
    """Append tables to a Parquet file, which takes the first one's schema."""
    writers: list[pq.ParquetWriter] = []
    with atomic(target) as scratch, ExitStack() as closing:

        def append(table: pa.Table) -> None:
            if not writers:
                writers.append(closing.enter_context(pq.ParquetWriter(scratch, table.schema)))
            writers[0].write_table(table)

        yield append
