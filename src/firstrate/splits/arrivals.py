"""Real newcomers, replayed in time: methods know only what came before each period."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firstrate.arrays import Times
from firstrate.core.cases import Cases, Histories
from firstrate.core.data import Data
from firstrate.core.training import Training
from firstrate.errors import InputError
from firstrate.ranking.holdout import split_rows
from firstrate.ranking.rehearsals import Rehearsals
from firstrate.seeds import name_keys

# Each rehearsal replays this share of the earlier arrivals, the latest first.
REHEARSAL_SHARE = 0.2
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


def _arrivals(source: Training, largest: int) -> tuple[NDArray[np.int64], Times]:
    """The users with more than `largest` items and when they came, the earliest first."""
    assert source.times is not None
    start = source.rows.start
    active = np.flatnonzero(np.diff(start))
    is_eligible = np.diff(start)[active] > largest
    eligible = active[is_eligible]
    arrived = np.minimum.reduceat(source.times, start[active])[is_eligible]
    order = np.argsort(arrived, kind="stable")
    return eligible[order], arrived[order]


def _drawn(source: Training, users: NDArray[np.int64], most: int | None, seed: int) -> Any:
    return users[np.argsort(name_keys(seed, "evaluation users", source.users[users]))[:most]]


def split_arrivals(
    data: Data,
    users: int | Literal["all"],
    folds: int,
    arrival_share: float,
    largest: int,
    relevant_rating: float | None,
    users_seed: int,
    seed: int,
) -> pd.DataFrame:
    """Every item of the evaluated arrivals, in time order. `attrs` describe the periods."""
    source = _everything(data, relevant_rating, seed)
    assert source.times is not None
    eligible, arrived = _arrivals(source, largest)
    count = round(arrival_share * len(eligible))
    if count < folds:
        raise InputError(
            f"only {len(eligible)} users have more than {largest} items, and the latest "
            f"{arrival_share:.0%} of them are too few for {folds} periods. Lower `given` or "
            "`folds`, or raise `arrival_share`."
        )
    starts = arrived[len(eligible) - count + np.arange(folds) * count // folds]
    if not (np.diff(starts, prepend=source.times.min()) > 0).all():
        raise InputError(
            f"too many users arrive at the same moment to cut {folds} periods with a past before "
            "each. Lower `folds` or `arrival_share`, or check that the times are those of the "
            "events and not of an import."
        )
    # Those who come at one moment belong to one period.
    groups = np.split(eligible, np.searchsorted(arrived, starts))[1:]
    drawn = [
        _drawn(source, group, None if users == "all" else users, users_seed) for group in groups
    ]
    fold_of = np.repeat(np.arange(folds), [*map(len, drawn)])
    split = split_rows(source, np.concatenate(drawn), fold_of, seed, in_time_order=True)
    ends = [*starts[1:], arrived[-1] + 1]
    periods: list[dict[str, Any]] = [
        {"fold": fold, "start": _iso(starts[fold]), "end": _iso(ends[fold])}
        | {"eligible": len(groups[fold]), "users": len(drawn[fold])}
        | _period_counts(source, split, fold, starts[fold], largest)
        for fold in range(folds)
    ]
    totals = {key: sum(period[key] for period in periods) for key in COUNTS}
    totals |= {"arrivals": len(source.users), "evaluated": totals.pop("users")}
    split = _with_earlier_values(source, split, largest)
    split.attrs = {
        "starts": starts.tolist(),
        "tables": {"periods": periods},
        "counts": totals | {"eligible": len(eligible)},
    }
    return split


def _iso(moment: float) -> str:
    return pd.Timestamp(round(moment * 1e6), unit="us").isoformat() + "Z"


def _period_counts(
    source: Training, split: pd.DataFrame, fold: int, start: float, largest: int
) -> dict[str, int]:
    """Count a period's training ratings, and its users' relevant items at the largest size."""
    assert source.times is not None
    rows = slice(*np.searchsorted(split["fold"], [fold, fold + 1]))
    position, time, rating = (
        split[name].to_numpy()[rows] for name in ("position", "time", "rating")
    )
    relevant = np.flatnonzero((position >= largest) & (rating >= source.relevant))
    known = source.times < start
    items = source.rows.items[split.index.to_numpy()[rows][relevant]]
    last_shown = relevant - position[relevant] + largest - 1
    return {
        "training_ratings": int(known.sum()),
        "relevant": len(relevant),
        "relevant_new": int((source.item_sums(known)[items] == 0).sum()),
        "relevant_same_time": int((time[relevant] == time[last_shown]).sum()) if largest else 0,
    }


def _with_earlier_values(source: Training, split: pd.DataFrame, largest: int) -> pd.DataFrame:
    """Add a row for each value that a shown item had `until` it was revised."""
    entry, value, until = source.data.revisions
    early = split[split["position"] < largest]
    revised = np.isin(entry, early.index)
    earlier = early.loc[entry[revised]].assign(rating=value[revised], until=until[revised])
    return pd.concat([earlier, split.assign(until=np.inf)], ignore_index=True)


def cases(
    training: Training, split: pd.DataFrame, sizes: Sequence[int], test: str, largest: int
) -> dict[int, Cases]:
    histories = Histories(training, split)
    owners, positions = histories.owners, histories.positions
    time, until = (histories.rows[name].to_numpy() for name in ("time", "until"))
    # An item's values follow each other in time, and each holds from the end of the one before.
    follows = np.append(False, (owners[1:] == owners[:-1]) & (positions[1:] == positions[:-1]))
    since = np.where(follows, np.roll(until, 1), -np.inf)
    found = {}
    for size in sizes:
        moment, last = np.zeros(len(histories.users)), positions == size - 1
        moment[owners[last]] = time[last]
        current = (since <= moment[owners]) & (moment[owners] < until)
        found[size] = histories.after(size, largest if test == "fixed" else size, current)
    return found


def rehearse(
    training: Training,
    count: int,
    users: int,
    sizes: Sequence[int],
    more_than: int,
    test: str,
) -> Rehearsals:
    if training.times is None:
        return
    largest = max(sizes)
    eligible, arrived = _arrivals(training, more_than)
    end = len(eligible)
    for _part in range(count):
        wanted = min(max(round(REHEARSAL_SHARE * len(eligible)), 1), end)
        if not wanted:
            return
        start = arrived[end - wanted]
        first, past = int(np.searchsorted(arrived, start)), training.before(start)
        if not len(past.users):
            return
        group = _drawn(training, eligible[first:end], users, training.seed)
        split = split_rows(training, group, np.zeros_like(group), training.seed, in_time_order=True)
        split = _with_earlier_values(training, split, largest)
        yield past, cases(past, split, sizes, test, largest)
        end = first
