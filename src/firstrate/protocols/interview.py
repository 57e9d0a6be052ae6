"""An onboarding screen: a strategy asks about items, and a user answers those they know."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from firstrate.asking.dialogue import converse
from firstrate.collaborative.profile import ItemSets, Profiles
from firstrate.collaborative.training import Training
from firstrate.config.study_keys import Sizes
from firstrate.methods.fitting import fit_model
from firstrate.methods.method import Method
from firstrate.methods.registry import BEST_STRATEGY
from firstrate.privacy import MIN_RATERS
from firstrate.protocols.given_n import HeldOutSettings, held_out, held_out_steps, whole_step
from firstrate.protocols.protocol import STRATEGY, Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSteps, Rehearsals
from firstrate.ranking.cases import Cases, Histories

# Users need more items than the largest count of questions, or than this.
ENOUGH_ITEMS = 10


class InterviewSettings(HeldOutSettings):
    protocol: Literal["interview"]
    """Ask about items of the whole catalogue, then rank it from the answers."""
    questions: Sizes = [0, 5, 10, 20]
    """The numbers of questions after which each method makes a list."""
    ask: str = BEST_STRATEGY
    """The strategy: `random`, `popular`, `designed`, `adaptive`, `resolving`, or your own."""

    @property
    def study_sizes(self) -> list[int]:
        return self.questions

    @property
    def strategy(self) -> str:
        return self.ask


def _fewest_items(sizes: Sequence[int]) -> int:
    return max(min(max(sizes), ENOUGH_ITEMS), 1)


def _ranking(variant: Variant) -> RankingSteps:
    return RankingSteps(variant, "interview", {}, {STRATEGY: variant.helpers[STRATEGY]})


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: InterviewSettings = variant.settings
    largest = _fewest_items(study.questions)
    split, trainings = held_out_steps(study, largest, draw, "questions", MIN_RATERS)
    ranking = _ranking(variant)
    for fold, training in enumerate(trainings):
        asked = Step(
            "order",
            f"{__name__}:interviewed",
            {"fold": fold, "count": study.questions[-1], "strategy": study.ask},
            {"training": training, "split": split},
            {"strategy": study.ask},
            ranking.helpers,
            seconds=2,
        )
        yield from ranking.evaluations(training, asked, draw.repeat)


def final_steps(variant: Variant, name: str, seed: int) -> Step:
    return _ranking(variant).final(name, whole_step(variant.settings, seed))


def interviewed(
    training: Training,
    split: pd.DataFrame,
    fold: int,
    count: int,
    strategy: str,
    methods: Mapping[str, Method],
) -> pd.DataFrame:
    """The split with a `role` for each row, and a row for each question.

    The first half of a user's items is `known` and the rest is `test`. An `asked` row has the
    question's position, and no rating for "I don't know it".
    """
    asker, width = fit_model(strategy, methods[STRATEGY], training), len(training.items)
    is_known = split["position"] < split.groupby("user")["position"].transform("size") // 2
    known = Histories(training, split[is_known])
    listed = known.columns >= 0
    # One further user knows nothing, and so gets the questions that the report names.
    rated = ItemSets.grouped(known.owners[listed], known.columns[listed], len(known.users) + 1)
    nothing = ItemSets.of([()] * (len(known.users) + 1))
    items, ratings = converse(asker, Profiles(rated, known.ratings[listed], nothing), width, count)
    owners, positions = np.nonzero(items[:-1] >= 0)
    halves = split.assign(role=np.where(is_known, "known", "test"))
    asked = pd.DataFrame(
        {
            "user": known.users[owners],
            "fold": fold,
            "item": training.items[items[owners, positions]],
        }
        | {"rating": ratings[owners, positions], "position": positions, "role": "asked"}
    ).astype(halves.dtypes)
    shares = np.mean(~np.isnan(ratings[:-1]), axis=0).tolist()
    first = [
        {"fold": fold, "strategy": strategy, "position": place + 1, "item": training.items[item]}
        | {"title": training.titles[item], "known_share": shares[place]}
        for place, item in enumerate(items[-1, items[-1] >= 0])
    ]
    whole = pd.concat([halves, asked], ignore_index=True)
    whole.attrs = {"tables": {"questions": first}}
    return whole


def cases(
    training: Training, split: pd.DataFrame, sizes: Sequence[int], **_: Any
) -> dict[int, Cases]:
    histories = Histories(training, split)
    asked, known, tested = (
        (histories.rows["role"] == role).to_numpy() for role in ("asked", "known", "test")
    )
    return {n: histories.cases(asked & (histories.positions < n), known, tested) for n in sizes}


def rehearse(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    methods: Mapping[str, Method],
    **_: Any,
) -> Rehearsals:
    for others, split in held_out(training, count, users, _fewest_items(sizes)):
        asked = interviewed(others, split, 0, max(sizes), methods[STRATEGY].title, methods)
        yield others, cases(others, asked, sizes)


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
