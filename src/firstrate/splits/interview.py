"""An onboarding screen: a strategy asks about items, and a user answers those they know."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from firstrate.asking.dialogue import converse
from firstrate.core.cases import Cases, Histories, Roles
from firstrate.core.profiles import ItemSets, Profiles
from firstrate.core.training import Training
from firstrate.methods.fitting import fit_model
from firstrate.methods.method import STRATEGY, Method
from firstrate.ranking.holdout import held_out
from firstrate.ranking.rehearsals import Rehearsals

# Users need more items than the largest count of questions, or than this.
ENOUGH_ITEMS = 10


def fewest_items(sizes: Sequence[int]) -> int:
    """The number of items that an interviewed user must exceed."""
    return max(min(max(sizes), ENOUGH_ITEMS), 1)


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
    listed = known.is_known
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
    )
    asked = asked.astype(halves.dtypes[asked.columns])
    shares = np.mean(~np.isnan(ratings[:-1]), axis=0).tolist()
    first = [
        {"fold": fold, "strategy": strategy, "position": place + 1, "item": training.items[item]}
        | {"title": training.titles[item], "known_share": shares[place]}
        for place, item in enumerate(items[-1, items[-1] >= 0])
    ]
    whole = pd.concat([halves, asked], ignore_index=True)
    whole.attrs = {"tables": {"questions": first}}
    return whole


def cases(training: Training, split: pd.DataFrame, sizes: Sequence[int]) -> Cases:
    histories = Histories(training, split)
    asked, known, tested = (
        (histories.rows["role"] == role).to_numpy() for role in ("asked", "known", "test")
    )
    roles = [Roles(asked & (histories.positions < size), known, tested) for size in sizes]
    return histories.cases(sizes, roles)


def rehearse(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    more_than: int,
    methods: Mapping[str, Method],
) -> Rehearsals:
    """Who is eligible follows from `sizes` alone, so `more_than` plays no part."""
    for others, split in held_out(training, count, users, fewest_items(sizes)):
        asked = interviewed(others, split, 0, max(sizes), methods[STRATEGY].title, methods)
        yield others, cases(others, asked, sizes)
