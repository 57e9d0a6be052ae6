"""The protocol `interview`, which tests an onboarding screen."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from firstrate.config.study_keys import Sizes
from firstrate.core.privacy import MIN_RATERS
from firstrate.methods.method import STRATEGY
from firstrate.methods.registry import BEST_STRATEGY
from firstrate.protocols.given_n import HeldOutSettings, held_out_steps, whole_step
from firstrate.protocols.protocol import Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSteps
from firstrate.splits import interview


class InterviewSettings(HeldOutSettings):
    protocol: Literal["interview"]
    """Ask about items of the whole catalogue, then rank it from the answers."""
    questions: Sizes = [0, 5, 10, 20]
    """The numbers of questions after which each method makes a list."""
    ask: str = BEST_STRATEGY
    """The strategy: `adaptive`, `designed`, `popular`, `random`, another built-in, or your own."""

    @property
    def study_sizes(self) -> list[int]:
        return self.questions

    @property
    def strategy(self) -> str:
        return self.ask


def _ranking(variant: Variant) -> RankingSteps:
    helpers = {STRATEGY: variant.helpers[STRATEGY]}
    return RankingSteps(variant, partial(interview.cases), partial(interview.rehearse), helpers)


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: InterviewSettings = variant.settings
    largest = interview.fewest_items(study.questions)
    split, trainings = held_out_steps(study, largest, draw, "questions", MIN_RATERS)
    ranking = _ranking(variant)
    for fold, training in enumerate(trainings):
        asked = Step(
            "order",
            interview.interviewed,
            {"fold": fold, "count": study.questions[-1], "strategy": study.ask},
            {"training": training, "split": split},
            study.ask,
            ranking.helpers,
            seconds=2,
        )
        yield from ranking.evaluations(training, asked, draw.repeat)


def final_steps(variant: Variant, name: str, seed: int) -> Step:
    return _ranking(variant).final(name, whole_step(variant.settings, seed))


PROTOCOL = Protocol(
    "interview",
    "An onboarding screen",
    "A strategy asks about items of the whole catalogue. A held-out user answers from half of "
    'their history, or with "I don\'t know it", and lists are judged on the other half.',
    InterviewSettings,
    steps,
    fixed=("questions",),
    final_steps=final_steps,
    size_symbol="Q",
    size_noun="questions",
    sections=("questions",),
)
