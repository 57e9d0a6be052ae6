"""Who arrives when, and the periods into which the latest arrivals are cut."""

from datetime import datetime

import numpy as np

from firstrate.arrays import Integers, Times
from firstrate.config.durations import spelled_moment
from firstrate.core.data import Data
from firstrate.errors import InputError
from firstrate.seeds import name_keys


def arrivals_of(data: Data) -> tuple[Integers, Times]:
    """All users and the times of their first rows, the earliest first."""
    assert data.log.times is not None
    users = np.flatnonzero(np.diff(data.log.rows.start))
    arrived = np.minimum.reduceat(data.log.times, data.log.rows.start[users])
    order = np.argsort(arrived, kind="stable")
    return users[order], arrived[order]


def period_starts(arrived: Times, folds: int, share: float, start: str | None) -> Times:
    """Periods with about equally many arrivals. Those who come at one moment stay together."""
    if start is None:
        count, setting = round(share * len(arrived)), "raise `arrival_share`"
    else:
        moment, setting = datetime.fromisoformat(start).timestamp(), "choose an earlier `start`"
        if not arrived[0] < moment <= arrived[-1]:
            first, last = (spelled_moment(time) for time in arrived[[0, -1]])
            raise InputError(
                f"`start` must lie after the first arrival ({first}), so that there is a past to "
                f"learn from, and not after the last ({last})."
            )
        count = int(np.count_nonzero(arrived >= moment))
    if count < folds:
        raise InputError(
            f"only {count} of the {len(arrived)} users would be evaluated, who are too few for "
            f"{folds} periods. Lower `folds`, or {setting}."
        )
    starts = arrived[len(arrived) - count + np.arange(folds) * count // folds]
    if not (np.diff(starts, prepend=arrived[0]) > 0).all():
        raise InputError(
            f"too many users arrive at the same moment to cut {folds} periods with a past before "
            "each. If that is at the log's start, they may be existing users: give a later "
            "`start`. Otherwise lower `folds` or `arrival_share`, or check that the times are "
            "those of the events and not of an import."
        )
    if start is not None:
        starts[0] = moment
    return starts


def drawn(data: Data, users: Integers, most: int | None, seed: int) -> Integers:
    """At most `most` of some users, in the order of their ids."""
    if most is not None and len(users) > most:
        ids = data.user_table["user"].take(users).to_pylist()
        users = users[np.argsort(name_keys(seed, "evaluation users", ids))[:most]]
    return np.sort(users)
