"""Times that lie far from all the others, such as a placeholder of 1970 or a slip for 2099."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from firstrate.arrays import Times

DAY = 86_400
ROWS_AT_ONCE = 1 << 22
# Strays lie beyond a gap that is this many times the longest pause in the rest of the data,
GAP_FACTOR = 3
# and that is also this share of the time that the rest spans.
GAP_SHARE = 0.05


class Strays(NamedTuple):
    rows: int = 0
    examples: tuple[float, ...] = ()
    """The earliest and the latest of them."""


def few_of(rows: int) -> int:
    """How many rows may be exceptions: one in a hundred, or up to three in a short log."""
    return max(rows // 100, min(rows // 20, 3))


def blank_strays(times: Times) -> Strays:
    """Set the stray times to NaN, in place.

    They are found from the data alone, since a result must not depend on the day of the run.

    >>> times = np.append(1.7e9 + DAY * np.arange(30), 4.1e9)
    >>> blank_strays(times), times[-1].item()
    (Strays(rows=1, examples=(4100000000.0,)), nan)
    """
    rows_by_day = Counter[float]()
    for first in range(0, len(times), ROWS_AT_ONCE):
        some = times[first : first + ROWS_AT_ONCE]
        # Adding 0 makes -0 and 0 one day.
        days, counts = pc.value_counts(np.floor(some[np.isfinite(some)] / DAY) + 0).flatten()
        rows_by_day.update(dict(zip(days.to_pylist(), counts.to_pylist(), strict=True)))
    if len(rows_by_day) < 2:
        return Strays()
    days, counts = np.array(sorted(rows_by_day.items())).T
    if days[-1] > 10 * 365:
        # Among real dates, the first day of 1970 stands for none, however many rows have it.
        counts[abs(days) <= 1] = 0
    few = few_of(int(counts.sum()))
    first = int(np.argmax(np.cumsum(counts) > few))
    last = len(days) - 1 - int(np.argmax(np.cumsum(counts[::-1]) > few))
    gaps = np.diff(days)
    longest_pause = gaps[first:last].max(initial=1)
    is_wide = gaps > max(GAP_FACTOR * longest_pause, GAP_SHARE * (days[last] - days[first]))
    # The days between two wide gaps are one stretch of time.
    stretch = np.append(0, np.cumsum(is_wide))
    usual = days[stretch == stretch[first]]
    if len(usual) == len(days):
        return Strays()
    is_stray = np.isfinite(times) & ((times < usual[0] * DAY) | (times >= (usual[-1] + 1) * DAY))
    found = times[is_stray]
    times[is_stray] = np.nan
    return Strays(len(found), tuple(sorted({float(found.min()), float(found.max())})))
