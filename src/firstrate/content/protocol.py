"""The content protocol: fit on a user's first ℓ ratings, predict those held out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.datasets.data import Texts
from firstrate.errors import InputError
from firstrate.scale import Scale
from firstrate.seeds import derive_seed

Rows = NDArray[np.int64]
Floats = NDArray[np.float64]


class Items(NamedTuple):
    """Some of a user's items, as a method sees them."""

    rows: Rows
    attributes: Floats
    ratings: Floats
    prior: Any

    def take(self, which: Rows | NDArray[np.bool_]) -> "Items":
        prior = None if self.prior is None else self.prior[which]
        return Items(self.rows[which], self.attributes[which], self.ratings[which], prior)

    @property
    def extras(self) -> dict[str, Any]:
        return {} if self.prior is None else {"prior": self.prior}


@dataclass(frozen=True)
class ContentProtocol:
    """One method on one catalogue."""

    name: str
    build: Callable[[int], Any]
    """A new regressor, given its seed."""
    items: Texts
    attributes: NDArray[np.uint8]
    scale: Scale
    seed: int
    round_predictions: bool = True
    keep_predictions: bool = False
    prior: Callable[[str, Rows], Any] | None = None
    """What other users say of these items, for a method that starts from it."""

    def evaluate(self, split: pd.DataFrame, sizes: Sequence[int]) -> pd.DataFrame:
        """One row for each of the split's users and folds, and each size."""
        split = split.assign(row=pd.Index(self.items).get_indexer(split["item"]))
        samples = [
            (user, fold, sample.sort_values("position"))
            for (user, fold), sample in split.groupby(["user", "fold"])
        ]
        if samples:  # Untimed, or one cell would pay for loading compiled code.
            next(self._fold_cells(*samples[0], sizes))
        return pd.DataFrame(cell for it in samples for cell in self._fold_cells(*it, sizes))

    def _fold_cells(
        self, user: str, fold: int, sample: pd.DataFrame, sizes: Sequence[int]
    ) -> Iterator[dict[str, Any]]:
        rows = sample["row"].to_numpy()
        attributes = self.attributes[rows]
        attributes = attributes[:, attributes.any(axis=0)].astype(np.float64)
        prior = self.prior(user, rows) if self.prior else None
        items = Items(rows, attributes, sample["rating"].to_numpy(), prior)
        held_out = (sample["role"] == "test").to_numpy()
        pool, test = items.take(~held_out), items.take(held_out)
        # The same seed for every method, so that `hybrid` equals its parts.
        seed = derive_seed(self.seed, "model", user, fold)
        for size in sizes:
            try:
                outcome = self._fit_and_score(seed, pool.take(np.arange(size)), test)
            except Exception as error:
                error.add_note(f"Method {self.name}, user {user}, fold {fold}, size {size}.")
                raise
            yield {"user": user, "fold": fold, "size": size, "method": self.name} | outcome

    def _fit_and_score(self, seed: int, train: Items, test: Items) -> dict[str, Any]:
        model = self.build(seed)
        start = perf_counter()
        model.fit(train.attributes, train.ratings, **train.extras)
        # A copy, because a method may scale its input in place and other cells share it.
        raw = model.predict(test.attributes.copy(), **test.extras)
        cell: dict[str, Any] = {"seconds": perf_counter() - start}
        raw = np.asarray(raw, dtype=np.float64).ravel()
        if len(raw) != len(test.ratings) or not np.isfinite(raw).all():
            raise InputError(
                f"predict must return a finite rating for each of the {len(test.ratings)} items, "
                f"but returned {np.array2string(raw, threshold=10)}."
            )
        clipped = np.clip(raw, self.scale.min, self.scale.max)
        predicted = self.scale.snap(clipped) if self.round_predictions else clipped
        cell["mae"] = np.abs(predicted - test.ratings).mean()
        solve = getattr(model, "chosen_", model)
        if hasattr(solve, "vertex_") and hasattr(solve, "status_"):
            cell |= {"objective": solve.objective_, "bound": solve.lower_bound_}
            cell["status"] = solve.status_
        if self.keep_predictions:
            cell |= {"item": self.items[test.rows], "prediction": predicted, "rating": test.ratings}
        return cell
