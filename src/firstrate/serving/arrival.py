"""What a caller knows of people beside their items: their context, and the moment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.core.context import Context
from firstrate.core.profiles import Profiles
from firstrate.datasets.cleaning.context import NO_VALUE, at_first_rows
from firstrate.datasets.own_ratings import OwnRatings
from firstrate.datasets.tabular.cells import Cells
from firstrate.datasets.tabular.raw_table import cell_text
from firstrate.datasets.tabular.roles import matching
from firstrate.errors import InputError, suggest


def context_in_rows(rows: OwnRatings, owners: NDArray[Any], people: int) -> Context | None:
    """From the columns that bear the context's names, at each person's first row."""
    if not rows.context:
        return None
    # The data set would not have kept a row that has lost its item.
    times = None if rows.times is None else np.where(rows.cells["item"].empty(), np.inf, rows.times)
    table = at_first_rows(Cells(pa.nulls(people), owners), times, rows.context)
    return Context.of_table(table.drop_columns("user"))


def on_arrival(people: Profiles, names: list[str], given: Any, now: float | None) -> Profiles:
    """Add a context that holds for everyone, and the moment: their latest time, or the model's."""
    context, moments = people.context, None
    values, columns = _values(names, {} if given is None else given), {}
    for name in names:
        columns[name] = [values.get(name)], np.zeros(len(people), int)
        if context and name in context.names and name not in values:
            own = context.values[:, context.names.index(name)]
            codes, texts = pd.factorize(own)
            columns[name] = [*texts, None], codes
    if now is not None:
        moments = np.full(len(people), now)
        if people.times is not None:
            np.fmax.at(moments, people.rated.owners, people.times)
    return replace(people, context=Context.of_codes(columns), moments=moments)


def _values(names: list[str], given: Any) -> dict[str, str | None]:
    if not isinstance(given, Mapping):
        example = f"{{{names[0]!r}: VALUE}}" if names else "{NAME: VALUE}"
        raise InputError(f"`context` maps names to values, as in {example}, and is not {given!r}.")
    values = {}
    for key, value in given.items():
        found = [names.index(key)] if key in names else matching(names, (), str(key))
        if not found:
            hint = suggest(str(key), names) if names else "Its data set names no `context`."
            raise InputError(f"The model has no context {key!r}. {hint}")
        text = cell_text(value).strip()
        values[names[found[0]]] = None if text.lower() in NO_VALUE else text
    return values
