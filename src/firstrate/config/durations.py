"""Lengths of time and moments, as a config spells them."""

import re
from datetime import UTC, date, datetime, timedelta
from math import inf
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

NEVER = "never"
DAY = 86_400
_UNITS = {
    "s|secs?|seconds?": 1,
    "mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": DAY,
    "w|weeks?": 7 * DAY,
}


def seconds_in(duration: str | None) -> float:
    """Infinity for `never`, or for none.

    >>> seconds_in("10min"), seconds_in("1.5 Days"), seconds_in("never")
    (600.0, 129600.0, inf)
    """
    if duration is None or duration.lower() == NEVER:
        return inf
    for unit, seconds in _UNITS.items():
        found = re.fullmatch(rf" *(\d{{1,9}}(?:\.\d+)?) *(?:{unit}) *", duration, re.IGNORECASE)
        if found and float(found[1]) > 0:
            return float(found[1]) * seconds
    raise ValueError(
        f"'{duration}' is no length of time. Write a number above 0 and a unit, as in 30s, 10min, "
        "1h, 7d or 2w, or `never`."
    )


def _checked(duration: str) -> str:
    return NEVER if seconds_in(duration) == inf else duration


def _in_utc(moment: Any) -> str:
    try:
        parsed = datetime.fromisoformat(moment.isoformat() if isinstance(moment, date) else moment)
    except (TypeError, ValueError):
        raise ValueError("write a date as 2024-01-31, or a time as 2024-01-31 18:00.") from None
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(UTC).isoformat()


def spelled_moment(seconds: float) -> str:
    """ISO 8601, in UTC."""
    return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat() + "Z"


def this_moment() -> str:
    return spelled_moment(int(datetime.now(UTC).timestamp()))


Duration = Annotated[str, AfterValidator(_checked)]
Moment = Annotated[str, BeforeValidator(_in_utc)]
