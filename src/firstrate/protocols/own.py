"""The protocol that a user brings as a function. `splits.own` calls it."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from firstrate.config.study_keys import Folds, Sizes
from firstrate.errors import InputError
from firstrate.methods.interfaces import first_sentence, inspecting
from firstrate.methods.method import PROTOCOL_SPLIT, Method
from firstrate.protocols.given_n import whole_step
from firstrate.protocols.protocol import DATA, Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSettings, RankingSteps
from firstrate.ranking.holdout import cases_in_order
from firstrate.splits import own


class OwnProtocolSettings(RankingSettings):
    protocol: Annotated[str, Field(pattern=r"\.")]
    """Your own function, as `module.function`: installed, or in a file beside the config."""
    users: PositiveInt | Literal["all"] = "all"
    """The most users to evaluate in each fold, or `all`."""
    folds: Folds = 1
    """How many times your function is asked for a training set and its test users."""
    given: Sizes = [2, 5, 10]
    """The numbers of first items that a user shows."""
    test: Literal["later", "fixed"] = "later"
    """Test on all that follows the shown items, or at every size on what follows the largest."""

    @property
    def study_sizes(self) -> list[int]:
        return self.given


def own_protocol(function: Method) -> Protocol:
    with inspecting(function) as source:
        if not callable(source):
            raise InputError(f"the protocol {function.title} is no function.")
        summary = first_sentence(source) or "Your own protocol."
    return Protocol(
        function.title,
        f"Your protocol {function.title}",
        summary,
        OwnProtocolSettings,
        steps,
        fixed=("given",),
        final_steps=final_steps,
        sections=("activity", "expansions"),
    )


def _ranking(variant: Variant) -> RankingSteps:
    helpers = {PROTOCOL_SPLIT: variant.helpers[PROTOCOL_SPLIT]}
    rehearse = partial(own.rehearse, folds=variant.settings.folds)
    return RankingSteps.in_order(variant, cases_in_order, rehearse, helpers)


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: OwnProtocolSettings = variant.settings
    ranking, inputs = _ranking(variant), {"data": DATA}
    common = {"folds": study.folds, "relevant_rating": study.relevant_rating, "seed": draw.seed}
    drawing = common | {"users": study.users, "largest": study.given[-1]}
    split = Step("split", own.split_by_function, drawing, inputs, methods=ranking.helpers)
    for fold in range(study.folds):
        settings, label = common | {"fold": fold}, f"fold-{fold}"
        training = Step("index", own.training_by_function, settings, inputs, label, ranking.helpers)
        yield from ranking.evaluations(training, split, draw.repeat)


def final_steps(variant: Variant, name: str, seed: int) -> Step:
    return _ranking(variant).final(name, whole_step(variant.settings, seed))
