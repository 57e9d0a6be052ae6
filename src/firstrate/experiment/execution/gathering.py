"""Shards to result tables, whose rows and their order do not depend on the sharding."""

import json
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
TUNING = ["variant", "fold", "repeat", "method", "parameter", "value", "at_edge"]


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
    """Write `scores.parquet`, `fits.parquet` and, if anything was tuned, `tuning.csv`."""
    chosen: dict[str, list[Any]] = {}
    with (
        _appending(results / "scores.parquet") as score_rows,
        _appending(results / "fits.parquet") as fit_rows,
    ):
        for table in cells:
            cell = _keys(table)
            for metric in table.column_names:
                if metric not in (*CELL.names, *FIT.names, "repeat", "tuned"):
                    named = cell.append_column("metric", pa.repeat(metric, len(cell)))
                    score_rows(named.append_column("value", table[metric].cast(pa.float64())))
            for field in FIT:
                known = field.name in table.column_names
                column = table[field.name] if known else pa.nulls(len(cell))
                cell = cell.append_column(field, column.cast(field.type))
            fit_rows(cell)
            notes = table.group_by([*TUNING[:3], "tuned"], use_threads=False).aggregate([])
            for *place, note in map(dict.values, notes.to_pylist()):
                chosen |= {repr((place, row)): [*place, *row] for row in json.loads(note)}
    if chosen:
        write_csv(results / "tuning.csv", TUNING, chosen.values())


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
