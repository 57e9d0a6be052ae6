"""A column that `keep` tests, but that an export fills only in the first line of each order."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from firstrate.config.datasets import Condition, ValueRange
from firstrate.datasets.tabular.cells import Batch, Cells, quoted
from firstrate.errors import InputError


class FirstLineCheck:
    """Rows of one user at one time count as an order. A column with scattered gaps passes."""

    def __init__(self, keep: Mapping[str, Condition]) -> None:
        self._keep = keep
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, batch: Batch, first_column: int) -> None:
        for index, (name, condition) in enumerate(self._keep.items(), first_column):
            values = condition.excluded if isinstance(condition, ValueRange) else condition
            if "" in values:  # The config says what an empty cell means.
                continue
            is_empty = batch.columns[index].empty()
            self._counts[name]["rows"] += len(is_empty)
            if not is_empty.any():
                continue
            has_user = ~batch.columns[0].empty()
            orders = batch.columns[0].codes.astype(np.int64) << 32
            if batch.times is not None:
                orders |= Cells.of(batch.times).codes
            _, orders, sizes = np.unique(orders[has_user], return_inverse=True, return_counts=True)
            gaps = np.bincount(orders[is_empty[has_user]], minlength=len(sizes))
            is_partial = (gaps > 0) & (gaps < sizes)
            self._counts[name].update(
                empty=int(gaps.sum()),
                further_lines=int((sizes - 1).sum()),
                partial_orders=int(is_partial.sum()),
                beside_a_value=int(gaps[is_partial].sum()),
            )

    def finish(self, label: str) -> None:
        for name, count in self._counts.items():
            least = max(0.9 * count["empty"], count["further_lines"] / 2, count["rows"] / 100)
            if count["partial_orders"] > 1 and count["beside_a_value"] > least:
                raise InputError(
                    f"keep: {quoted(name)} is empty in {count['empty']:,} rows of {label}, beside "
                    "a row of the same user and time that has it, as if only an order's first "
                    "line were filled. To keep the other lines with their order, fill the column "
                    "down, as pandas' `ffill` does. To keep every row with an empty cell, add '' "
                    "to a list of values, as in `[paid, '']`. To drop them, put '' under `not`."
                )
