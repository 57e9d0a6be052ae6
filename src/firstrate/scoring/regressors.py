"""Scoring a content method: a new regressor for each user, fold and size."""

from collections.abc import Iterator, Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.arrays import Floats, Integers
from firstrate.core.data import Data
from firstrate.methods.answers import read_predictions
from firstrate.methods.building import builder
from firstrate.methods.method import Method
from firstrate.methods.own_metrics import load_metrics
from firstrate.metrics import Metric, Predictions
from firstrate.scoring.fitted import Fitted, tuning_rows
from firstrate.seeds import derive_seed


class Items(NamedTuple):
    """Some of a user's items, as a method sees them."""

    rows: Integers
    attributes: Floats
    ratings: Floats
    prior: Any

    def take(self, which: Integers | NDArray[np.bool_]) -> "Items":
        prior = None if self.prior is None else self.prior[which]
        return Items(self.rows[which], self.attributes[which], self.ratings[which], prior)

    @property
    def extras(self) -> dict[str, Any]:
        return {} if self.prior is None else {"prior": self.prior}


def score_regressor(
    data: Data,
    split: pd.DataFrame,
    sizes: Sequence[int],
    name: str,
    methods: Mapping[str, Method],
    metrics: Sequence[str],
    repeat: int,
    fitted: Fitted | None = None,
    **how: Any,
) -> pd.DataFrame:
    """One row for each of the split's users and folds, and each size."""
    method = fitted.method(methods[name]) if fitted else methods[name]
    measured = load_metrics(metrics, "predictions", methods)
    cells = RegressorCells(data.established(), name, method, measured, **how).of(split, sizes)
    cells.attrs = {"tuning": tuning_rows({name: fitted} if fitted else {})}
    return cells.assign(repeat=repeat)


class RegressorCells:
    def __init__(
        self,
        data: Data,
        name: str,
        method: Method,
        metrics: Sequence[Metric],
        seed: int,
        round_predictions: bool = True,
        keep: bool = False,
        priors: Any = None,
    ) -> None:
        """`priors` are cross-fitted, for a method that starts from what other users say."""
        self._data, self._name, self._metrics, self._seed = data, name, metrics, seed
        self._round, self._keep, self._priors = round_predictions, keep, priors
        self._build = builder(method, scale=data.scale)

    def of(self, split: pd.DataFrame, sizes: Sequence[int]) -> pd.DataFrame:
        split = split.assign(row=pd.Index(self._data.items).get_indexer(split["item"]))
        samples = [
            (user, fold, sample.sort_values("position"))
            for (user, fold), sample in split.groupby(["user", "fold"])
        ]
        if samples:  # Untimed, or one cell would pay for loading compiled code.
            next(self._fold_cells(*samples[0], sizes))
        return pd.DataFrame(cell for sample in samples for cell in self._fold_cells(*sample, sizes))

    def _fold_cells(
        self, user: str, fold: int, sample: pd.DataFrame, sizes: Sequence[int]
    ) -> Iterator[dict[str, Any]]:
        rows = sample["row"].to_numpy()
        attributes = self._data.attributes.matrix[rows]
        attributes = attributes[:, attributes.any(axis=0)].astype(np.float64)
        prior = self._priors.for_user(user).rows(rows) if self._priors else None
        items = Items(rows, attributes, sample["rating"].to_numpy(), prior)
        held_out = (sample["role"] == "test").to_numpy()
        pool, test = items.take(~held_out), items.take(held_out)
        # The same seed for every method, so that `hybrid` equals its parts.
        seed = derive_seed(self._seed, "model", user, fold)
        for size in sizes:
            try:
                outcome = self._fit_and_score(seed, pool.take(np.arange(size)), test)
            except Exception as error:
                error.add_note(f"Method {self._name}, user {user}, fold {fold}, size {size}.")
                raise
            yield {"user": user, "fold": fold, "size": size, "method": self._name} | outcome

    def _fit_and_score(self, seed: int, train: Items, test: Items) -> dict[str, Any]:
        model, scale = self._build(seed), self._data.scale
        start = perf_counter()
        model.fit(train.attributes, train.ratings, **train.extras)
        # A copy, because a method may scale its input in place and other cells share it.
        answer = model.predict(test.attributes.copy(), **test.extras)
        cell: dict[str, Any] = {"seconds": perf_counter() - start}
        clipped = read_predictions(answer, len(test.ratings)).clip(scale.min, scale.max)
        predicted = scale.snap(clipped) if self._round else clipped
        cell |= {
            metric.name: metric.measure(Predictions(test.ratings, predicted))
            for metric in self._metrics
        }
        solve = getattr(model, "chosen_", model)
        if hasattr(solve, "vertex_") and hasattr(solve, "status_"):
            cell |= {"objective": solve.objective_, "bound": solve.lower_bound_}
            cell["status"] = solve.status_
        if self._keep:
            cell |= {
                "item": self._data.items[test.rows],
                "prediction": predicted,
                "rating": test.ratings,
            }
        return cell
