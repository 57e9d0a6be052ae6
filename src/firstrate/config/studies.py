"""A study's keys."""

import re
from math import ceil
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from firstrate.config.sections import Section

MAX_SIZE = 10_000
MAX_FOLDS = 1_000


def _spell_out_ranges(sizes: Any) -> Any:
    spelled: list[Any] = []
    for size in sizes if isinstance(sizes, list | tuple) else [sizes]:
        if isinstance(size, str) and (span := re.fullmatch(r"(\d+) *\.\. *(\d+)", size)):
            first, last = map(int, span.groups())
            if not first <= last <= MAX_SIZE:
                raise ValueError(f"the range {size} must rise and end by {MAX_SIZE:,}.")
            spelled += range(first, last + 1)
        else:
            spelled.append(size)
    return spelled


Sizes = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_SIZE)]],
    Field(min_length=1),
    BeforeValidator(_spell_out_ranges, json_schema_input_type=list[int | str] | int | str),
    AfterValidator(lambda sizes: sorted(set(sizes))),
]
Folds = Annotated[int, Field(ge=1, le=MAX_FOLDS)]


class Study(Section):
    dataset: str
    """A name under `datasets`."""
    methods: Annotated[list[str], Field(min_length=1)]
    """The methods to compare."""
    baselines: list[str] | None = None
    """What the tests compare against. Default: the first method and any yardsticks."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Repeat the study, on the same users, for each combination of these settings."""
    predictions: bool = False
    """Also write `predictions.parquet`."""
    shards: Annotated[int, Field(ge=1, le=1_000)] | None = None
    """Jobs for each family of methods. Default: by the amount of work. Results do not change."""


class Hybrid(Section):
    small: Literal["algo1", "algo2"] = "algo2"
    """The method for up to `switch` ratings."""
    large: Literal["rf", "svr"] = "rf"
    """The method for more ratings."""
    switch: PositiveInt = 10
    """The largest number of ratings that `small` serves."""


class ContentStudy(Study):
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
    def solve_seconds(self) -> float | None:
        return self.time_limit or (2.0 if self.solver == "scip" else None)


class Knn(Section):
    neighbors: Annotated[int, Field(ge=1, le=10_000)] = 25
    """How many of the most similar users make the neighbourhood."""
    similarity: Literal["pearson", "corated_cosine", "cosine"] = "pearson"
    """The similarity between users."""
    scoring: Literal["mean", "sum"] = "mean"
    """The neighbours' similarity-weighted mean rating, or that sum undivided."""


class GivenNStudy(Study):
    protocol: Literal["given_n"]
    """Rank the catalogue from N of a user's ratings and everyone else's."""
    users: PositiveInt | Literal["all"] = 200
    """Evaluation users in each fold. `all` deals every eligible user into the folds."""
    folds: Folds = 1
    """Disjoint groups of evaluation users, each with its own training set."""
    given: Sizes = [2, 5, 10]
    """The numbers of ratings that a user shows."""
    knn: Knn = Knn()
    """The user-kNN behind `knn` and every expansion."""
    training_share: Annotated[float, Field(gt=0, le=1)] = 0.9
    """The share of the other users' ratings that methods train on."""
    relevant_rating: float | None = None
    """The rating from which a test item is relevant. Default: 0.8 of the scale's maximum."""
    max_model_items: Annotated[int, Field(ge=2, le=14_000)] = 6_000
    """`ease` and `newcomer` model at most this many of the most rated items."""

    @property
    def sizes(self) -> list[int]:
        return self.given


AnyStudy = ContentStudy | GivenNStudy
