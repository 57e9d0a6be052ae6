"""What a collaborative method is given, and what it must offer."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from firstrate.collaborative.training import Training


class Profile(NamedTuple):
    """One user's known ratings. Items are columns of the training matrix."""

    items: NDArray[np.int64]
    ratings: NDArray[np.float64]


class Recommender(Protocol):
    def fit(self, training: "Training") -> Any: ...

    def score(self, profile: Profile) -> NDArray[np.float64]:
        """One score an item, higher is better. NaN leaves the item off the list."""
