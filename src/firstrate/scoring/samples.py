"""A method's lists for a visitor and a few made-up users, for people to look at."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from firstrate.config.durations import spelled_moment
from firstrate.core.cases import Cases
from firstrate.core.privacy import MIN_GROUP
from firstrate.core.profiles import ItemSets, Profile, Profiles
from firstrate.core.training import Training
from firstrate.ranking.judging import Judge, Measured

LENGTH = 5
# The popularity ranks of each profile's items. Ranks far apart tend to be unlike items.
PROFILE_RANKS = [[], [0], [10], [20, 30]]


def sample_lists(
    training: Training, measurer: Callable[[Judge], Iterable[Measured]], novelty: float
) -> list[dict[str, Any]]:
    """The rows of `samples.csv`. They follow from the fit alone, so every shard has the same."""
    assert training.now is not None
    cases = _made_up_cases(training, training.now)
    titles = pd.Series(training.titles, training.items)
    rows = []
    for block in measurer(Judge(training, cases, [], novelty, LENGTH)):
        for top in pd.DataFrame(block).itertuples():
            shown = "; ".join(training.titles[cases.hidden.row(top.case)])
            about = {"method": top.method, "as_of": spelled_moment(training.now)}
            about |= {"profile": top.case, "shown": shown}
            rows += [
                about | {"rank": rank, "item": item, "title": titles[item] or item}
                for rank, item in enumerate(top.item, 1)
            ]
    return rows


def _made_up_cases(training: Training, now: float) -> Cases:
    """Users who arrive at the moment of the fit, and like some of the best-known items."""
    known = training.by_popularity
    known = known[training.item_counts[known] >= MIN_GROUP]
    context = _commonest_context(training)
    profiles = Profiles.of(
        Profile(
            known[ranks],
            np.full(len(ranks), float(training.scale.max)),
            times=np.full(len(ranks), now),
            context=context,
            moment=now,
        )
        for ranks in PROFILE_RANKS
        if all(rank < len(known) for rank in ranks)
    )
    count, sizes = len(profiles), profiles.rated.sizes
    nobody, no_items = np.full(count, "", object), np.empty(0, object)
    return Cases(nobody, sizes, profiles, profiles.rated, ItemSets.empty(count), no_items, sizes)


def _commonest_context(training: Training) -> dict[str, str | None]:
    table = training.data.user_table.drop_columns("user")
    return {
        name: Counter(table[name].to_pylist()).most_common(1)[0][0] for name in table.column_names
    }
