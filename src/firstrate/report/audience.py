"""Who an answer speaks for, and who was left out."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import average
from firstrate.analysis.study import Study
from firstrate.analysis.user_groups import segments
from firstrate.config.durations import DAY
from firstrate.report import focus
from firstrate.report.wording import counted, listed, number, percent, show


def audience(scores: Scores, variant: str) -> Iterator[str]:
    study, data = scores.study, scores.study.data(variant)
    if not study.makes_lists:
        return
    sizes, scored = focus.landmarks(scores.sizes), scores.scored_users(variant)
    if counts := data["counts"]:
        drawn = f", and {counts['evaluated']:,} of those were drawn at random"
        yield (
            f"Of all {counted(counts['arrivals'], 'arrival')}, the latest {counts['eligible']:,} "
            f"are replayed{drawn if counts['evaluated'] < counts['eligible'] else ''}. The "
            "earlier ones serve only as a past to learn from."
        )
    else:
        yield _established_users(scores, variant)
    shares = {size: show(scored[size] / data["users"], "share") for size in sizes}
    parts = [f"{scored[size]:,} at {study.size_symbol} = {size} ({shares[size]})" for size in sizes]
    evaluated = counted(data["users"], "evaluated user")
    if min(scored.values()) == data["users"]:
        yield f"The answer speaks for all {evaluated}, at every size."
    else:
        left = "left before that many items, or " if counts else ""
        yield (
            f"Of the {evaluated}, the answer speaks for {listed(parts, len(parts))}. "
            f"The others {left}liked nothing further, so no list could be right for them."
        )
    shown = {int(size): mean for size, mean in data.get("shown", {}).items()}
    if counts and (sizes := [size for size in sizes if size and size in shown]):
        parts = [f"{shown[size]:,.1f} items at {study.size_symbol} = {size}" for size in sizes]
        more = any(round(shown[size], 1) > size for size in sizes)
        why = ", since items that come at one time all count" if more else ""
        yield f"On average they had really shown {listed(parts, len(parts))}{why}."
    guests = (change["count"] for change in data["card"]["changes"] if "guest" in change["reason"])
    if rows := sum(guests):
        yield (
            f"It does not speak for guests, who cannot be followed: {counted(rows, 'row')} "
            f"({percent(rows / data['card']['rows_read'])}) had no user."
        )


def _established_users(scores: Scores, variant: str) -> str:
    card = scores.study.data(variant)["card"]
    least = int(np.nanmin(scores.user_column(variant, "ratings")))
    able = sum(users for count, users in card["ratings_per_user"] if count >= least)
    return (
        f"The protocol needs users with a history. Each evaluated one has at least "
        f"{counted(least, 'item')}, as {able:,} of all {counted(card['users'], 'user')} do "
        f"({able / card['users']:.0%})."
    )


def early_arrivals(study: Study, variant: str) -> str | None:
    """A warning, if the newcomers may only be new to the log."""
    counts = study.data(variant)["counts"]
    if 2 * counts.get("early", 0) <= counts.get("eligible", 0):
        return None
    return (
        f"{counts['early'] / counts['eligible']:.0%} of the replayed arrivals came in the log's "
        f"first {counted(counts['first_days'], 'day')}, so they may be existing users. Set "
        "`start` to a later date, by which most existing users have shown up."
    )


def replayed_days(study: Study, variant: str) -> float:
    """The time from the first period's start to the last one's end."""
    periods = study.rows("periods.csv", variant)
    if not periods:
        return 0
    start, end = map(datetime.fromisoformat, (periods[0]["start"], periods[-1]["end"]))
    return (end - start).total_seconds() / DAY


def by_segment(scores: Scores, variant: str, method: str) -> Iterator[str]:
    values = scores.pooled(variant, method, scores.sizes)
    for grouping in segments(scores, variant):
        parts = [
            f"{number(float(average(values[users])), '.3f')} for {label} "
            f"({counted(int(scores.count_users(users)), 'user')})"
            for label, users in grouping.groups.items()
        ]
        yield f"By {grouping.noun}, `{method}` scores {listed(parts, len(parts))}."
