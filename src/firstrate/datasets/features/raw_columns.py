"""The items' descriptions as columns of their table, for methods that want more than attributes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.arrays import Integers, offsets_of
from firstrate.datasets.features.descriptions import Descriptions, Field

# Numbers in a row, as Parquet's lists are read, or as JSON and NumPy print them.
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_VECTOR = rf"^[\[{{\s]*{_NUMBER}([|,;\s]+{_NUMBER}){{2,}}[\]}}\s]*$"


def with_raw_columns(items: pa.Table, descriptions: Descriptions) -> pa.Table:
    """Add a column for each field: text, a list of texts, or a vector. A gap is null."""
    columns = dict(zip(items.column_names, items.columns, strict=True))
    for name, field in descriptions.fields(descriptions.names):
        counts = np.bincount(field.rows, minlength=len(items))
        for suffix, column in _columns(field, counts).items():
            columns.setdefault(f"{name or 'attributes'}{suffix}", column)
    return pa.table(columns)


def _columns(field: Field, counts: Integers) -> dict[str, pa.Array]:
    """`counts` is how many values each item has in the field."""

    def by_item(values: pa.Array) -> pa.Array:
        return pa.LargeListArray.from_arrays(offsets_of(counts), values, mask=pa.array(counts == 0))

    if not np.isnan(field.weights).all():
        weights = by_item(pa.array(field.weights))
        # If every described item has every value, as with the Tag Genome, that is a vector.
        if np.isin(counts, (0, len(field.values.texts))).all():
            return {"": weights}
        return {"": by_item(field.values.cells()), " weights": weights}
    if counts.max() > 1:
        return {"": by_item(field.values.cells())}
    values = _as_vectors(field.values.texts) or field.values.texts
    codes = np.zeros(len(counts), np.int32)
    codes[field.rows] = field.values.codes
    return {"": values.take(pa.array(codes, mask=counts == 0))}


def _as_vectors(texts: pa.Array) -> pa.Array | None:
    """If each text holds equally many numbers, and they are not all whole, as ids would be."""
    if pc.match_substring_regex(texts, _VECTOR).false_count:
        return None
    parts = pc.split_pattern_regex(pc.utf8_trim(texts, "[]{} \t\n"), r"[|,;\s]+")
    is_even = len(pc.list_value_length(parts).unique()) == 1
    has_fractions = pc.match_substring(texts, ".").true_count
    return parts.cast(pa.list_(pa.float32())) if is_even and has_fractions else None
