"""The HOPE paper's protocol: show N random ratings, and rank the catalogue for the rest."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from firstrate.config.study_keys import Folds, Sizes
from firstrate.protocols.protocol import DATA, Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSettings, RankingSteps
from firstrate.ranking.holdout import cases_in_order
from firstrate.ranking.rehearsals import rehearse_at_random
from firstrate.splits import given_n


class HeldOutSettings(RankingSettings):
    users: PositiveInt | Literal["all"] = 200
    """Evaluation users in each fold. `all` deals every eligible user into the folds."""
    folds: Folds = 1
    """Disjoint groups of evaluation users, each with its own training set."""
    training_share: Annotated[float, Field(gt=0, le=1)] = 0.9
    """The share of the other users' ratings that methods train on."""


class GivenNSettings(HeldOutSettings):
    protocol: Literal["given_n"]
    """Rank the catalogue from N random ratings of an established user, and everyone else's."""
    given: Sizes = [2, 5, 10]
    """The numbers of ratings that a user shows. `2..10` stands for a range."""
    test: Literal["later", "fixed"] = "later"
    """Test on all that is not shown, or at every size on what is left after the largest."""

    @property
    def study_sizes(self) -> list[int]:
        return self.given


def held_out_steps(
    study: HeldOutSettings, largest: int, draw: Draw, key: str, min_raters: int
) -> tuple[Step, list[Step]]:
    """The split of users with more than `largest` ratings, and each fold's training set.

    `key` is the study's key from which `largest` follows.
    """
    drawing = {"users": study.users, "folds": study.folds, "largest": largest, "key": key}
    drawing |= {"users_seed": draw.users_seed, "seed": draw.seed}
    split = Step("split", given_n.split_users, drawing, {"data": DATA})
    settings = study.model_dump(include={"training_share", "relevant_rating"})
    settings |= {"seed": draw.seed, "min_raters": min_raters}
    inputs = {"data": DATA, "split": split}
    return split, [
        Step("index", given_n.other_users, settings | {"fold": fold}, inputs, f"fold-{fold}")
        for fold in range(study.folds)
    ]


def whole_step(study: RankingSettings, seed: int) -> Step:
    """The step that makes a training set of all the data."""
    settings = {"relevant_rating": study.relevant_rating, "seed": seed}
    return Step("index", given_n.all_users, settings, {"data": DATA})


def _ranking(variant: Variant) -> RankingSteps:
    return RankingSteps.in_order(variant, cases_in_order, rehearse_at_random)


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: GivenNSettings = variant.settings
    # As in the paper, methods may use every shown item, however rare.
    split, trainings = held_out_steps(study, study.given[-1], draw, "given", min_raters=1)
    for training in trainings:
        yield from _ranking(variant).evaluations(training, split, draw.repeat)


def final_steps(variant: Variant, name: str, seed: int) -> Step:
    return _ranking(variant).final(name, whole_step(variant.settings, seed))


PROTOCOL = Protocol(
    "given_n",
    "Ranking from N random ratings",
    "The HOPE paper's protocol: an established user shows N ratings drawn from their whole "
    "history, and methods learn from all other users, including from what came later.",
    GivenNSettings,
    steps,
    metrics=("p@5", "ap", "ndcg@10", "recall@20"),
    fixed=("given",),
    final_steps=final_steps,
    claims="hope",
    sections=("expansions",),
)
