"""The training ratings, as every collaborative method sees them."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from firstrate.datasets.store import Texts
from firstrate.scale import Scale


@dataclass(frozen=True)
class Training:
    matrix: csr_array
    """Users x items. A stored 0 is a rating of 0."""
    users: Texts
    items: Texts
    scale: Scale
    relevant: float
    """The rating from which an item counts as liked."""
    seed: int

    @classmethod
    def from_matrix(
        cls,
        matrix: csr_array,
        users: Texts,
        items: Texts,
        scale: Scale,
        relevant: float,
        seed: int,
    ) -> "Training":
        return cls(matrix, users, items, scale, relevant, seed)
