"""Shards to result tables, whose rows and their order do not depend on the sharding."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstrate.errors import InputError
from firstrate.files import atomic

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
    }
)
LISTS = ("item", "prediction", "rating")


def read_cells(
    files: list[Path],
    parts: list[tuple[str, list[int]]],
    variants: list[tuple[str, list[str]]],
    methods: list[str],
    sizes: list[int],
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
        keys = cells.select(["size", "user", "fold"]).add_column(0, "method", rank)
        yield cells.take(pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]))


def write_scores(cells: Iterable[pa.Table], scores: Path, fits: Path) -> None:
    with _appending(scores) as score_rows, _appending(fits) as fit_rows:
        for table in cells:
            cell = table.select(CELL.names).cast(CELL)
            for metric in table.column_names:
                if metric not in (*CELL.names, *FIT.names):
                    named = cell.append_column("metric", pa.repeat(metric, len(cell)))
                    score_rows(named.append_column("value", table[metric].cast(pa.float64())))
            for field in FIT:
                known = field.name in table.column_names
                column = table[field.name] if known else pa.nulls(len(cell))
                cell = cell.append_column(field, column.cast(field.type))
            fit_rows(cell)


def write_predictions(cells: Iterable[pa.Table], target: Path) -> None:
    """A row for each test item, or for each entry of a top list, with its `rank`."""
    with _appending(target) as rows:
        for table in cells:
            for batch in table.combine_chunks().to_batches(100_000):
                owner = pc.list_parent_indices(batch["item"])
                entries = pa.table(batch.select(CELL.names)).cast(CELL).take(owner)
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
