"""What a user's repeated rows for one item come to."""

import numpy as np

from firstrate.arrays import Floats, Floats32, Mask, Times
from firstrate.jit import kernel


@kernel(nogil=True)
def standing_values(
    is_first: Mask, codes: np.ndarray, levels: Floats, times: Times, is_events: bool
) -> Floats32:
    """The value of each row's pair of user and item, once that row has come.

    A pair's rows are in time order, with those that have no time last. Of events, the best so far
    stands. Of ratings, the latest stands, or the mean of those that no time tells apart.
    """
    values = np.empty(len(codes), np.float32)
    best = pair_total = latest_total = 0.0
    pair_count = latest_count = 0
    for row in range(len(codes)):
        value = levels[codes[row]]
        if is_first[row]:
            best, pair_total, pair_count = value, 0.0, 0
        if is_first[row] or times[row] != times[row - 1]:
            latest_total, latest_count = 0.0, 0
        best = max(best, value)
        pair_total, pair_count = pair_total + value, pair_count + 1
        latest_total, latest_count = latest_total + value, latest_count + 1
        if is_events:
            values[row] = best
        elif np.isnan(times[row]):
            values[row] = pair_total / pair_count
        else:
            values[row] = latest_total / latest_count
    return values
