"""What a format's reader hands to `prepare`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firstrate.datasets.cells import Batch, Column
from firstrate.scale import Scale

Kind = Literal["movies", "restaurant", "table", "long table", "none"]


class Facts(NamedTuple):
    """What one field, such as `genres`, says about some items: a value and perhaps its weight."""

    field: str
    items: Column
    values: Column
    weights: NDArray[np.float32] | None = None


@dataclass
class Catalogue:
    kind: Kind = "none"
    titles: dict[str, str] = field(default_factory=dict)
    """Every listed item. The title may be empty."""
    facts: Iterable[Facts] = ()
    label: str = ""
    """The file that lists the items."""
    wanted: tuple[pa.Array, str] | None = None
    """The only items to keep, and why the others' ratings are dropped."""


@dataclass
class Source:
    label: str
    """The file that holds the ratings."""
    scale: Scale
    ratings: Callable[[bool], Iterable[Batch]]
    """Batches of user, item and rating, and also of time if asked and there is one."""
    catalogue: Callable[[], Catalogue]
    """Called after the ratings were read, as one pass through an archive may find both."""
    has_times: bool = True
    credit: str = ""
    terms: str = ""
    release: str | None = None
    packaged: tuple[Path, ...] = ()
    """Files that were read from an installed package."""
