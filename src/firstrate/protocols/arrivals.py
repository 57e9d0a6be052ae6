"""The protocol `arrivals`, which tests on real newcomers in time order."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from firstrate.config.study_keys import Folds, Sizes
from firstrate.protocols.protocol import DATA, Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSettings, RankingSteps
from firstrate.splits import arrivals


class ArrivalsSettings(RankingSettings):
    protocol: Literal["arrivals"]
    """Rank the catalogue from a real newcomer's first N items, knowing only the past."""
    users: PositiveInt | Literal["all"] = "all"
    """The most users to evaluate in each period, or `all`."""
    folds: Folds = 4
    """How many periods the arrivals are cut into. Methods are fitted anew before each."""
    given: Sizes = [0, 2, 5, 10]
    """The numbers of first items that a user shows. 0 is a visitor."""
    test: Literal["later", "fixed"] = "later"
    """Test on all that follows the shown items, or at every size on what follows the largest."""
    arrival_share: Annotated[float, Field(gt=0, lt=1)] = 0.4
    """The share of the eligible arrivals, from the latest back, that is evaluated."""

    @property
    def study_sizes(self) -> list[int]:
        return self.given


def _ranking(variant: Variant) -> RankingSteps:
    return RankingSteps.in_order(variant, arrivals.cases, arrivals.rehearse)


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: ArrivalsSettings = variant.settings
    common = {"relevant_rating": study.relevant_rating, "seed": draw.seed}
    drawing = study.model_dump(include={"users", "folds", "arrival_share"})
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
    "What really happened is replayed: each newcomer shows their first N items, and methods "
    "know only what was known before that newcomer's period began.",
    ArrivalsSettings,
    steps,
    fixed=("given", "arrival_share"),
    final_steps=final_steps,
    real_newcomers=True,
    sections=("periods", "activity", "expansions"),
)
