"""The hypercube paper's protocol: fit on a user's first ℓ ratings, predict those held out."""

from collections.abc import Iterator
from math import ceil
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from firstrate.config.study_keys import Folds, Hybrid, Sizes, StudySettings
from firstrate.content.prior import cross_fit
from firstrate.methods.method import Method
from firstrate.protocols.protocol import DATA, Draw, Protocol, Step, Variant
from firstrate.scoring.regressor_tuning import tune_regressor
from firstrate.scoring.regressors import score_regressor
from firstrate.splits.content import split_items
from firstrate.splits.ordering import reorder


def _from_stored_name(strategy: Any) -> Any:
    """Configs of 0.2.0 and before have `resolving` here for what is now `spanning`."""
    return "spanning" if strategy == "resolving" else strategy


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
    ask: Annotated[
        Literal["random", "popular", "spanning", "informative"], BeforeValidator(_from_stored_name)
    ] = "random"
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
    split = Step("split", split_items, drawing, {"data": DATA})
    priors = Step("prior", cross_fit, {"seed": draw.users_seed}, {"data": DATA})
    if study.ask != "random":
        inputs = {"data": DATA, "split": split}
        if study.ask == "popular":
            inputs["priors"] = priors
        split = Step("order", reorder, {"strategy": study.ask}, inputs, study.ask)
    for name, method in variant.methods.items():
        inputs, methods = {"data": DATA, "split": split}, {name: method} | variant.metric_helpers
        if "other users" in method.needs:
            inputs["priors"] = priors
        settings = {"name": name, "seed": draw.seed, "round_predictions": study.round_predictions}
        if method.is_tuned and study.trials:
            search = {"trials": study.trials, "metric": variant.metrics[0], "sizes": study.sizes}
            search |= settings | sampling
            inputs["fitted"] = Step("train", tune_regressor, search, dict(inputs), name, methods)
        settings |= {"metrics": variant.metrics, "keep": study.predictions, "repeat": draw.repeat}
        seconds = study.folds * _seconds_a_cell(method)
        yield Step(
            "evaluate", score_regressor, settings, inputs, name, methods, study.folds, seconds
        )


def _seconds_a_cell(method: Method) -> float:
    if method.params.get("solver") == "scip" and (limit := method.params.get("time_limit")):
        return limit / 4
    return method.seconds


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
