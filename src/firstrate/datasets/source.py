"""What a format's reader hands to `prepare`."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.datasets.tabular.cells import Batch, Cells
from firstrate.scale import Scale

Kind = Literal["movies", "restaurant", "table", "none"]
NAMED_ATTRIBUTES = ""
"""The field whose values are attributes as they stand, as in a long table."""


class Facts(NamedTuple):
    """What one field, such as `genres`, says about some items: a value and perhaps its weight."""

    field: str
    items: Cells
    values: Cells
    weights: NDArray[np.float32] | None = None


@dataclass
class Listing:
    """What is known of the items, apart from their ratings."""

    kind: Kind = "none"
    titles: dict[str, str] = field(default_factory=dict)
    """Every listed item. The title may be empty."""
    facts: Iterable[Facts] = ()
    label: str = ""
    """The file that lists the items."""
    wanted: tuple[list[str], str] | None = None
    """The only items to keep, and why the others' ratings are dropped."""
    is_independent: bool = True
    """False if the ratings' own table lists the items, so that the list tells who gets rated."""


@dataclass
class Source:
    """The ratings are read first and once. The other fields may be filled in on the way."""

    label: str
    """The file that holds the ratings."""
    scale: Scale
    ratings: Iterable[Batch]
    """Batches of user, item, rating, perhaps title, and then the columns of `log_context`."""
    listing: Callable[[], Listing]
    has_times: bool = True
    credit: str = ""
    terms: str = ""
    release: str | None = None
    packaged: tuple[Path, ...] = ()
    """Files that were read from an installed package."""
    log_context: list[str] = field(default_factory=list)
    users: pa.Table | None = None
    """`user`, and the columns of the context that a file of users gives."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many rows were left out, for each reason."""
    tables: list[dict[str, Any]] = field(default_factory=list)
    """For the card: how each table was read."""
    notes: list[str] = field(default_factory=list)
