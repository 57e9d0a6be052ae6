"""Records and lists in Arrow's arrays: a dot reaches into a record, and lists become rows."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.arrays import Integers, offsets_of
from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.datasets.tabular.raw_table import Layout, cell_text
from firstrate.errors import InputError

Steps = tuple[str | None, ...]
"""The way to a field: keys of records, and None for each list on the way."""
_LISTS = pa.ListType | pa.LargeListType | pa.FixedSizeListType
_LIST_VIEWS = pa.ListViewType | pa.LargeListViewType


def dotted(steps: Steps) -> str:
    return ".".join(step for step in steps if step is not None)


def fields_in(values: pa.Array, steps: Steps) -> Iterator[Steps]:
    """The way to each plain field. Only a map needs its values for that, as they hold its keys."""
    if pa.types.is_map(values.type):
        for key in values.keys.unique().to_pylist():
            if isinstance(key, str):
                yield from fields_in(values.items, (*steps, key))
    elif _is_list(values):
        yield from fields_in(pc.list_flatten(values), (*steps, None))
    elif pa.types.is_struct(values.type):
        for field, inner in zip(values.type, values.flatten(), strict=True):
            yield from fields_in(inner, (*steps, field.name))
    else:
        yield steps


def reach(values: pa.Array, steps: Steps, field: pa.Field) -> pa.Array:
    """The plain values at the end of the steps, in as many levels of lists as lie on the way."""
    if not steps:
        return _plain(values, field)
    step, rest = steps[0], steps[1:]
    if step is None:
        inner = reach(pc.list_flatten(values), rest, values.type.value_field)
        return pa.LargeListArray.from_arrays(offsets_of(_lengths(values)), inner)
    if pa.types.is_map(values.type):
        found = pc.map_lookup(values, pa.scalar(step, values.type.key_type), "last")
        return reach(found, rest, values.type.item_field)
    return reach(pc.struct_field(values, [step]), rest, values.type.field(step))


def batch_of(
    where: str,
    lines: range | Integers,
    arrays: list[pa.Array],
    layout: Layout,
    columns: Sequence[int],
    time: int | None,
) -> Batch:
    """A row for each element of the lists of users or items. `arrays` ends with the times, if any.

    Other lists must then run beside them. Where users and items are in no list, a list is one cell.
    """
    indices = [index for index in [*columns, time] if index is not None]
    names = [layout.names[index] for index in indices]
    ids = [layout.roles.get("item"), layout.roles.get("user")]
    leaders = [indices.index(index) for index in ids if index in indices]
    while lists := [at for at in leaders if _is_list(arrays[at])]:
        lengths = _lengths(arrays[lists[0]])
        # An event with an empty list is counted as one without an item. It is no rating, though.
        counts = lengths if "rating" in layout.roles else np.maximum(lengths, 1)
        parents = np.repeat(np.arange(len(lengths)), counts)
        for at, values in enumerate(arrays):
            if not _is_list(values):
                arrays[at] = values.take(parents)
                continue
            own = _lengths(values)
            if (differs := (own != lengths) & (own > 0)).any():
                row = int(np.argmax(differs))
                raise InputError(
                    f"{where} {lines[row]}: {quoted(names[at])} lists {own[row]} values, and "
                    f"{quoted(names[lists[0]])} lists {lengths[row]}. Lists become rows side by "
                    "side, so use only those that are equally long."
                )
            has_value = own[parents] > 0
            positions = pa.array(np.cumsum(has_value) - 1, mask=~has_value)
            arrays[at] = pc.list_flatten(values).take(positions)
        lines = np.asarray(lines)[parents]
    arrays = [as_cells(values) for values in arrays]
    times = None if time is None else arrays.pop()
    return Batch(where, lines, list(map(Cells.of, arrays)), times)


def as_cells(values: pa.Array) -> pa.Array:
    """One value for each row. That of a list is its elements, parted by bars."""
    return _spelled(values) if _is_list(values) else values


def _is_list(values: pa.Array) -> bool:
    return isinstance(values.type, _LISTS | _LIST_VIEWS)


def _lengths(lists: pa.Array) -> Integers:
    return np.asarray(pc.list_value_length(lists).fill_null(0), np.int64)


def _spelled(values: pa.Array) -> pa.Array:
    return pa.array(map(cell_text, values.to_pylist()), pa.string())


def _plain(values: pa.Array, field: pa.Field) -> pa.Array:
    """As text, numbers or times."""
    kind = values.type
    if frequency := _period_frequency(field):
        import pandas as pd

        ordinals = getattr(values, "storage", values).fill_null(pd.NaT.value)
        return pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=frequency).to_timestamp())
    if pa.types.is_dictionary(kind):  # It may hold values that no row has.
        return _plain(values.dictionary, field).take(values.indices)
    if pa.types.is_string_view(kind) or pa.types.is_large_string(kind) or pa.types.is_null(kind):
        return values.cast(pa.string())
    if pa.types.is_primitive(kind) or pa.types.is_string(kind):
        return values
    if pa.types.is_decimal(kind) and kind.scale:
        return pc.cast(values, pa.float64())
    return _spelled(values)


def _period_frequency(field: pa.Field) -> str | None:
    """pandas stores periods as counts. Until it has told Arrow of that type, only a note does."""
    if getattr(field.type, "extension_name", "") == "pandas.period":
        return str(field.type.freq)
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    return None
