"""Real newcomers, replayed in time: methods know only what came before each list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from firstrate.arrays import Integers, Times, occurrences
from firstrate.config.durations import DAY, spelled_moment
from firstrate.core.cases import Cases, context_columns
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.ranking.rehearsals import Rehearsals
from firstrate.splits.moments import Timelines, replayed_cases
from firstrate.splits.periods import arrivals_of, drawn, period_starts

# Each rehearsal replays this share of the earlier arrivals, the latest first.
REHEARSAL_SHARE = 0.2
# Those who first show up within this share of a log's time may have been there before it began.
FIRST_DAYS = 0.1
COUNTS = ("eligible", "users", "relevant", "relevant_new", "relevant_same_time")


def _everything(data: Data, relevant_rating: float | None, seed: int) -> Training:
    if data.times is None:
        raise InputError(
            "the protocol `arrivals` replays the data in time, and this data set has no times. "
            + (
                data.card.get("times_problem")
                or "Add a timestamp column, or name yours under `columns`."
            )
            + " Without times, use `protocol: given_n`."
        )
    return Training.of(data.dated(), relevant_rating, seed)


def until_now(data: Data, relevant_rating: float | None, seed: int) -> Training:
    return _everything(data, relevant_rating, seed).before(np.inf)


def before_period(
    data: Data, split: pd.DataFrame, fold: int, relevant_rating: float | None, seed: int
) -> Training:
    past = _everything(data, relevant_rating, seed).before(split.attrs["starts"][fold])
    if not len(past.users):
        raise InputError(
            f"no item had {data.min_item_ratings} ratings before period {fold}, so there is "
            "nothing to train on. Lower `min_item_ratings` or `arrival_share`."
        )
    return replace(past, fold=fold)


def split_arrivals(
    data: Data,
    users: int | Literal["all"],
    folds: int,
    arrival_share: float,
    start: str | None,
    largest: int,
    relevant_rating: float | None,
    users_seed: int,
    seed: int,
) -> pd.DataFrame:
    """Every item of the evaluated arrivals, in time order. `attrs` describe the periods.

    A row's `fold` is the period of its time. So a fold has all who may get a list in it.
    """
    source = _everything(data, relevant_rating, seed)
    data = source.data
    assert source.now is not None
    everyone, arrived = arrivals_of(data)
    starts = period_starts(arrived, folds, arrival_share, start)
    groups = np.split(everyone, np.searchsorted(arrived, starts))[1:]
    parts, periods, comes_back = [], list[dict[str, Any]](), False
    for fold, (group, end) in enumerate(zip(groups, [*starts[1:], source.now + 1], strict=True)):
        chosen = drawn(data, group, None if users == "all" else users, users_seed)
        timelines = Timelines(data, chosen, source.relevant, seed)
        parts.append(_rows(data, chosen, timelines, starts))
        comes_back |= bool(
            (timelines.times[timelines.start[1:] - 1] > timelines.reaching(0)[1]).any()
        )
        period = {"fold": fold, "start": spelled_moment(starts[fold]), "end": spelled_moment(end)}
        period |= {"eligible": len(group), "users": len(chosen)}
        periods.append(period | _period_counts(data, timelines, starts[fold], largest))
    split = pd.concat(parts, ignore_index=True)
    totals = {key: sum(period[key] for period in periods) for key in COUNTS}
    first_days = FIRST_DAYS * (source.now - arrived[0])
    early = (starts[0] <= arrived) & (arrived < arrived[0] + first_days)
    totals |= {"arrivals": len(everyone), "evaluated": totals.pop("users")}
    split.attrs = {
        "starts": starts.tolist(),
        "comes_back": comes_back,
        "tables": {"periods": periods},
        "counts": totals | {"early": int(early.sum()), "first_days": ceil(first_days / DAY)},
    }
    return split


def _rows(data: Data, users: Integers, timelines: Timelines, starts: Times) -> pd.DataFrame:
    owners = np.repeat(np.arange(len(users)), np.diff(timelines.start))
    entries = np.arange(len(owners))
    columns = {
        "user": pd.array(timelines.ids, "str").take(owners),
        "fold": (np.searchsorted(starts, timelines.times, "right") - 1).astype(np.int32),
        "item": pd.array(data.items, "str").take(timelines.items),
        "rating": timelines.ratings_at(entries, np.full(len(entries), np.inf)),
        "position": (entries - timelines.start[owners]).astype(np.int32),
        "time": timelines.times,
    }
    return pd.DataFrame(columns | context_columns(data, users[owners]), copy=False)


def _period_counts(data: Data, timelines: Timelines, start: float, largest: int) -> dict[str, int]:
    """Count a period's training ratings, and its users' likes after `largest` items."""
    assert data.log.times is not None
    users, moments = timelines.reaching(largest)
    entries = timelines.entries(
        users, np.full(len(users), largest), np.diff(timelines.start)[users]
    )
    liked = entries.keeping(~np.isnan(timelines.like_times[entries.items]))
    is_same_time = timelines.times[liked.items] == moments[liked.owners]
    known = data.log.rows.items[(data.log.times < start) & data.log.starts_of_pairs()]
    is_new = occurrences(known, len(data.items))[timelines.items[liked.items]] == 0
    return {
        "training_ratings": len(known),
        "relevant": len(liked.items),
        "relevant_new": int(is_new.sum()),
        "relevant_same_time": int(is_same_time.sum()) if largest else 0,
    }


def cases(
    training: Training,
    split: pd.DataFrame,
    sizes: Sequence[int],
    data: Data,
    rules: Mapping[str, Any],
    largest: int,
) -> Cases:
    if largest and rules["same_time"] == "shown" and not split.attrs["comes_back"]:
        _refuse_single_visits(len(np.unique(split["time"] % DAY)) == 1)
    data = data.dated()
    ids = pa.array(split["user"], pa.string())
    users = np.flatnonzero(pc.is_in(data.user_table["user"], ids))
    start, end = [*split.attrs["starts"], np.inf][training.fold : training.fold + 2]
    return replayed_cases(training, data, users, (start, end), sizes, largest, rules)


def _refuse_single_visits(whole_days: bool) -> None:
    cause = "each evaluated user met all their items at one time"
    if whole_days:
        cause = "the times are whole days, and nobody comes back for another item on a later day"
    raise InputError(
        f"{cause}. So a user's first item shows all the others too, and nothing is left to "
        "predict. Export finer times, or set `same_time: split`, which shows a random part of a "
        "visit and tests on the rest."
    )


def rehearse(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    more_than: int,
    rules: Mapping[str, Any],
) -> Rehearsals:
    """All arrivals take part, so `more_than` plays no part."""
    if training.times is None:
        return
    data = training.data.dated()
    everyone, arrived = arrivals_of(data)
    end, until = len(everyone), np.inf
    for _part in range(count):
        wanted = min(max(round(REHEARSAL_SHARE * len(everyone)), 1), end)
        start = arrived[end - wanted]
        first, past = int(np.searchsorted(arrived, start)), training.before(start)
        if not len(past.users):
            return
        group = drawn(data, everyone[first:end], users, training.seed)
        yield past, replayed_cases(past, data, group, (start, until), sizes, max(sizes), rules)
        end, until = first, start
