"""The protocol `arrivals`, which tests on real newcomers in time order."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from firstrate.config.durations import Duration, Moment
from firstrate.config.study_keys import Folds, Sizes
from firstrate.protocols.protocol import DATA, Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSettings, RankingSteps
from firstrate.splits import arrivals

ARRIVAL_SHARE = 0.4


class ArrivalsSettings(RankingSettings):
    protocol: Literal["arrivals"]
    """Rank the catalogue from a real newcomer's first N items, knowing only the past."""
    users: PositiveInt | Literal["all"] = "all"
    """The most users to evaluate in each period, or `all`."""
    folds: Folds = 4
    """How many periods the arrivals are cut into. Methods are fitted anew before each."""
    given: Sizes = [0, 2, 5, 10]
    """The numbers of first items after which a list is made. 0 is a visitor."""
    refresh: Duration = "1h"
    """How often a method that keeps learning is updated, such as `10min` or `1d`, or `never`."""
    same_time: Literal["shown", "split"] = "shown"
    """Items that came with the N-th are `shown` too, or are `split` off, to complete a basket."""
    test: Literal["later", "next", "fixed"] = "later"
    """Test on all `later` likes, on the `next`, or at every size on those after the largest."""
    horizon: Duration | None = None
    """Count only the likes within this time of the list, such as `30d`. Default: all."""
    arrival_share: Annotated[float, Field(gt=0, lt=1)] = ARRIVAL_SHARE
    """The share of all arrivals, from the latest back, that is evaluated."""
    start: Moment | None = None
    """Evaluate those who arrive from this date or time (UTC) on, in place of `arrival_share`."""

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.start and self.arrival_share != ARRIVAL_SHARE:
            raise ValueError("`start` and `arrival_share` both say who is evaluated. Keep one.")
        return self

    @property
    def study_sizes(self) -> list[int]:
        return self.given


def _ranking(variant: Variant) -> RankingSteps:
    study: ArrivalsSettings = variant.settings
    rules = study.model_dump(include={"refresh", "same_time", "test", "horizon"})
    cases = partial(arrivals.cases, rules=rules, largest=study.given[-1])
    return RankingSteps(variant, cases, partial(arrivals.rehearse, rules=rules), in_time=True)


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: ArrivalsSettings = variant.settings
    common = {"relevant_rating": study.relevant_rating, "seed": draw.seed}
    drawing = study.model_dump(include={"users", "folds", "arrival_share", "start"})
    drawing |= common | {"largest": study.given[-1], "users_seed": draw.users_seed}
    split = Step("split", arrivals.split_arrivals, drawing, {"data": DATA})
    for fold in range(study.folds):
        inputs, settings = {"data": DATA, "split": split}, common | {"fold": fold}
        training = Step("index", arrivals.before_period, settings, inputs, f"fold-{fold}")
        yield from _ranking(variant).evaluations(training, split, draw.repeat)


def final_steps(variant: Variant, name: str, seed: int) -> Step:
    settings = {"relevant_rating": variant.settings.relevant_rating, "seed": seed}
    training = Step("index", arrivals.until_now, settings, {"data": DATA})
    return _ranking(variant).final(name, training)


PROTOCOL = Protocol(
    "arrivals",
    "Real newcomers, in time order",
    "What really happened is replayed: each newcomer gets a list at the moment of their N-th "
    "item, from methods that know only what came before.",
    ArrivalsSettings,
    steps,
    fixed=("given", "arrival_share", "start"),
    final_steps=final_steps,
    real_newcomers=True,
    sections=("periods", "segments", "activity", "expansions"),
)
