"""The hypercube paper's protocol: fit on a user's first ℓ ratings, predict those held out."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from firstrate.config.study_keys import Folds, Hybrid, Sizes, StudySettings
from firstrate.datasets.data import Data, as_written, has_attributes
from firstrate.errors import InputError
from firstrate.protocols.protocol import DATA, SCORING, Draw, Protocol, Step, Variant
from firstrate.seeds import generator, name_keys


class ContentSettings(StudySettings):
    protocol: Literal["content"]
    """Predict a user's ratings from their own ratings and item attributes."""
    users: PositiveInt | Literal["all"] = 100
    """How many eligible users to draw, or `all`."""
    items_per_user: Annotated[int, Field(ge=2)] = 50
    """How many of each user's rated items to sample."""
    folds: Annotated[Folds, Field(ge=2)] = 10
    """How many test sets those items are cut into."""
    sizes: Sizes = [1, 2, 3, 5, 10, 20]
    """The numbers of training ratings. `1..20` stands for a range."""
    ask: Literal["random", "popular", "resolving", "informative"] = "random"
    """The order in which the training items are asked for."""
    round_predictions: bool = True
    """Round predictions to the rating grid. They are clipped to the scale either way."""
    solver: Literal["fast", "scip"] = "fast"
    """`scip` solves every hypercube cell with the textbook model, under `time_limit`."""
    time_limit: PositiveFloat | None = None
    """Seconds for a solve. Default: 2 for `scip`; none for `fast`, which is limited by work."""
    hybrid: Hybrid = Hybrid()
    """The parts of the method `hybrid`."""

    @model_validator(mode="after")
    def _sizes_fit_the_pool(self) -> Self:
        if not self.sizes[0]:
            raise ValueError("a content method needs a rating to learn from. Start sizes at 1.")
        if self.folds > self.items_per_user:
            raise ValueError(f"{self.items_per_user} items allow at most that many folds.")
        pool = self.items_per_user - ceil(self.items_per_user / self.folds)
        if self.sizes[-1] > pool:
            raise ValueError(
                f"size {self.sizes[-1]} is larger than the training pool: {self.items_per_user} "
                f"items in {self.folds} folds leave {pool}. Use sizes up to {pool}, or raise "
                "items_per_user."
            )
        return self

    @property
    def study_sizes(self) -> list[int]:
        return self.sizes

    def offers(self) -> dict[str, Any]:
        time_limit = self.time_limit or (2.0 if self.solver == "scip" else None)
        return {"solver": self.solver, "time_limit": time_limit} | self.hybrid.model_dump()


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: ContentSettings = variant.settings
    sampling = study.model_dump(include={"items_per_user", "folds"}) | {"seed": draw.seed}
    drawing = sampling | {"users": study.users, "users_seed": draw.users_seed}
    split = Step("split", f"{__name__}:split_items", drawing, {"data": DATA})
    prior = Step(
        "prior", "firstrate.content.prior:cross_fit", {"seed": draw.users_seed}, {"data": DATA}
    )
    after = {"data": DATA, "split": split}
    if study.ask != "random":
        asking: dict[str, Any] = {"strategy": study.ask}
        counts = {"priors": prior} if study.ask == "popular" else {}
        after = after | {
            "split": Step("order", f"{SCORING}.ordering:reorder", asking, after | counts, asking)
        }
    scoring = {"seed": draw.seed, "round_predictions": study.round_predictions}
    for name, method in variant.methods.items():
        inputs = after | ({"priors": prior} if "other users" in method.needs else {})
        methods, told = {name: method} | variant.metric_helpers, scoring | {"name": name}
        if method.is_tuned and study.trials:
            search = {"trials": study.trials, "metric": variant.metrics[0], "sizes": study.sizes}
            work, search = f"{SCORING}.regressor_tuning:tune_regressor", search | told | sampling
            inputs = inputs | {
                "fitted": Step("train", work, search, inputs, {"method": name}, methods)
            }
        limit = method.params.get("time_limit") if method.params.get("solver") == "scip" else None
        yield Step(
            "evaluate",
            f"{SCORING}.regressors:score_regressor",
            told | {"metrics": variant.metrics, "keep": study.predictions, "repeat": draw.repeat},
            inputs,
            {"family": name},
            methods,
            cells=study.folds,
            seconds=study.folds * (limit / 4 if limit else method.seconds),
        )


def split_items(
    data: Data,
    users: int | Literal["all"],
    items_per_user: int,
    folds: int,
    users_seed: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each user, fold and sampled item.

    `role` is `test` or `train`. The training set of size ℓ is the rows with `position` below ℓ.
    """
    data = data.established()
    drawn = _draw_users(data, described_counts(data), users, items_per_user, users_seed)
    return sample_items(data, drawn, items_per_user, folds, seed)


def described_counts(data: Data) -> NDArray[np.int64]:
    """How many items with attributes each user has rated."""
    described = has_attributes(data.attributes.matrix)
    if not described.any():
        raise InputError(
            "the content protocol needs item attributes, and no item of this data set has any. "
            "Give it an `items` file, or check its `attributes` settings."
        )
    return np.bincount(data.ratings.user[described[data.ratings.item]], minlength=len(data.users))


def sample_items(
    data: Data, users: NDArray[np.int64], items_per_user: int, folds: int, seed: int
) -> pd.DataFrame:
    ratings, attributes = data.ratings, data.attributes.matrix
    starts = np.searchsorted(ratings.user, np.arange(len(data.users) + 1, dtype=np.int32))
    described = has_attributes(attributes)
    tables = []
    for user in users:
        name, rated = data.users[user], ratings.item[starts[user] : starts[user + 1]]
        rows = starts[user] + np.flatnonzero(described[rated])
        rows = generator(seed, "items", name).permutation(rows)[:items_per_user]
        width = np.full(len(rows), attributes[ratings.item[rows]].any(axis=0).sum())
        for fold, test in enumerate(np.array_split(rows, folds)):
            pool = generator(seed, "pool", name, fold).permutation(np.setdiff1d(rows, test))
            position = np.r_[np.arange(len(pool)), np.full(len(test), -1)]
            tables.append([np.r_[pool, test], np.full(len(rows), fold), position, width])
    row, fold_of, position, width = np.concatenate(tables, axis=1)
    return pd.DataFrame(
        {
            "user": data.users[ratings.user[row]],
            "fold": fold_of,
            "role": np.where(position < 0, "test", "train"),
            "position": pd.arrays.IntegerArray(position, mask=position < 0),
            "item": data.items[ratings.item[row]],
            "rating": as_written(ratings.value[row]),
            "attributes": width,
        }
    )


def _draw_users(
    data: Data,
    counts: NDArray[np.int64],
    users: int | Literal["all"],
    items_per_user: int,
    seed: int,
) -> NDArray[np.int64]:
    eligible = np.flatnonzero(counts >= items_per_user)
    wanted = max(len(eligible), 1) if users == "all" else users
    if len(eligible) < wanted:
        fixes = [f"users: {len(eligible)}"] if len(eligible) else []
        if wanted <= len(counts) and (most := np.sort(counts)[-wanted]) >= 2:
            fixes.append(f"items_per_user: {most}")
        raise InputError(
            f"the study asks for {users} users, but {len(eligible)} have {items_per_user} or more "
            f"rated items with attributes. Set {' or '.join(fixes) or 'both numbers lower'}."
        )
    order = np.argsort(name_keys(seed, "content users", data.users[eligible]))
    return np.sort(eligible[order[:wanted]])


PROTOCOL = Protocol(
    "content",
    "Predicting ratings from item attributes",
    "The hypercube paper's protocol: each method sees a few random ratings of an established "
    "user, with the items' attributes, and predicts other ratings of theirs.",
    ContentSettings,
    steps,
    metrics=("mae",),
    judges="predictions",
    fixed=("items_per_user", "sizes"),
    size_symbol="ℓ",
    claims="hypercube",
    paper_test="two-sided",
    sections=("users", "solves"),
)
