"""The HOPE paper's protocol: show N random ratings, and rank the catalogue for the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from firstrate.collaborative.training import Training, batches
from firstrate.config.study_keys import Folds, Sizes
from firstrate.datasets.data import Data
from firstrate.errors import InputError
from firstrate.protocols.protocol import DATA, Draw, Protocol, Step, Variant
from firstrate.protocols.ranking_steps import RankingSettings, RankingSteps, Rehearsals, split_rows
from firstrate.ranking.cases import Cases, Histories
from firstrate.seeds import derive_seed, name_keys, pair_keys

# A rehearsal holds out one in this many of the users who qualify.
REHEARSAL_PARTS = 4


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
    """The split of users with more than `largest` ratings, and each fold's training set."""
    drawing = {"users": study.users, "folds": study.folds, "largest": largest, "key": key}
    drawing |= {"users_seed": draw.users_seed, "seed": draw.seed}
    split = Step("split", f"{__name__}:split_users", drawing, {"data": DATA})
    told = study.model_dump(include={"training_share", "relevant_rating"}) | {"seed": draw.seed}
    told["min_raters"] = min_raters
    work, after = f"{__name__}:other_users", {"data": DATA, "split": split}
    return split, [
        Step("index", work, told | {"fold": fold}, after, {"fold": str(fold)})
        for fold in range(study.folds)
    ]


def whole_step(study: RankingSettings, seed: int) -> Step:
    told = {"relevant_rating": study.relevant_rating, "seed": seed}
    return Step("index", f"{__name__}:all_users", told, {"data": DATA})


def _ranking(variant: Variant) -> RankingSteps:
    study: GivenNSettings = variant.settings
    return RankingSteps(variant, "given_n", {"test": study.test})


def steps(variant: Variant, draw: Draw) -> Iterator[Step]:
    study: GivenNSettings = variant.settings
    # As in the paper, methods may use every shown item, however rare.
    split, trainings = held_out_steps(study, study.given[-1], draw, "given", min_raters=1)
    for training in trainings:
        yield from _ranking(variant).evaluations(training, split, draw.repeat)


def final_steps(variant: Variant, name: str, seed: int) -> Step:
    return _ranking(variant).final(name, whole_step(variant.settings, seed))


def all_users(data: Data, relevant_rating: float | None, seed: int) -> Training:
    return Training.of(data.established(), relevant_rating, seed)


def split_users(
    data: Data,
    users: int | Literal["all"],
    folds: int,
    largest: int,
    users_seed: int,
    seed: int,
    key: str = "given",
) -> pd.DataFrame:
    """Every rating of the evaluation users: `user`, `fold`, `item`, `rating`, `position`.

    At size N a user shows positions 0 to N - 1.
    """
    everyone = all_users(data, None, seed)
    counts = np.diff(everyone.rows.start)
    eligible = np.flatnonzero(counts > largest)
    _check_enough(len(eligible), users, folds, largest, int(counts.max(initial=0)), key)
    draw = np.argsort(name_keys(users_seed, "evaluation users", everyone.users[eligible]))
    drawn = eligible[draw][: None if users == "all" else users * folds]
    return split_rows(everyone, drawn, np.arange(len(drawn)) % folds, seed)


def other_users(
    data: Data,
    split: pd.DataFrame,
    fold: int,
    training_share: float,
    relevant_rating: float | None,
    seed: int,
    min_raters: int = 1,
) -> Training:
    """The others' ratings whose hash falls below the share, so a larger share only adds some."""
    everyone = all_users(data, relevant_rating, seed)
    others = ~pd.Index(everyone.users).isin(split["user"].unique())
    if not others.any():
        raise InputError(
            f"all {len(others)} users are evaluated at once, which leaves no ratings to train on. "
            "Lower `users`, or use `users: all` with `folds: 2` or more."
        )
    start, items = everyone.rows.start, everyone.rows.items
    user_keys = name_keys(seed, "training user", everyone.users)
    item_keys = name_keys(seed, "training item", everyone.items)
    kept = np.repeat(others, np.diff(start))
    for part in batches(len(items)):
        raters = np.repeat(user_keys, np.diff(start.clip(part.start, part.stop)))
        draws = pair_keys(raters, item_keys[items[part]]) >> np.uint64(11)
        kept[part] &= draws < training_share * 2.0**53
    if not kept.any():
        raise InputError(
            f"a `training_share` of {training_share:g} leaves no ratings to train on. "
            "Raise it, or lower `users`."
        )
    return replace(everyone.keeping(kept), fold=fold, min_raters=min_raters)


def cases(
    training: Training, split: pd.DataFrame, sizes: Sequence[int], test: str, largest: int
) -> dict[int, Cases]:
    histories = Histories(training, split)
    return {size: histories.after(size, largest if test == "fixed" else size) for size in sizes}


def held_out(
    training: Training, count: int, users: int, largest: int
) -> Iterator[tuple[Training, pd.DataFrame]]:
    """Up to `count` disjoint groups of training users: everyone else, and the group's split."""
    counts = np.diff(training.rows.start)
    able = np.flatnonzero(counts > largest)
    able = able[np.argsort(name_keys(training.seed, "validation users", training.users[able]))]
    size = min(len(able) // REHEARSAL_PARTS, users)
    for part in range(min(count, len(able) // size) if size else 0):
        group, others = able[part * size : (part + 1) * size], np.ones(len(counts), bool)
        others[group] = False
        split = split_rows(training, group, np.full(size, part), derive_seed(training.seed, part))
        yield training.keeping(np.repeat(others, counts)), split


def rehearse(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    test: str = "later",
    more_than: int | None = None,
    **_: Any,
) -> Rehearsals:
    for others, split in held_out(training, count, users, more_than or max(sizes)):
        yield others, cases(others, split, sizes, test, max(sizes))


def _check_enough(
    eligible: int, users: int | Literal["all"], folds: int, given: int, most_ratings: int, key: str
) -> None:
    if most_ratings < 2:
        raise InputError("no user has two ratings, one to show and one to test. Add ratings.")
    if not eligible:
        raise InputError(
            f"no user has more than {given} ratings, so none is left to test after showing "
            f"{given}. Keep `{key}` at {most_ratings - 1} or less."
        )
    found = f"only {eligible} users have more than {given} ratings"
    if eligible < folds:
        fix = f"Set `folds` to {eligible} or less" + ("" if users == "all" else " and `users: all`")
        raise InputError(f"{found}, too few for {folds} folds. {fix}.")
    if users != "all" and eligible < users * folds:
        asked = f"{users}" if folds == 1 else f"{users} in each of {folds} folds"
        raise InputError(
            f"{found}, but the study asks for {asked}. "
            f"Set `users` to {eligible // folds} or less, or lower `{key}`."
        )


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
