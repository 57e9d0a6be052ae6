"""What is known of each item, whoever asks: how popular it is, how recent and how well rated."""

import numpy as np

from firstrate.arrays import Floats32
from firstrate.collaborative.stacking.history import History, logit

# A like fades by half this many times over the span of the data. At 0 it does not fade.
HALVINGS = (0, 4, 16, 64, 256)
# The first features are plain lists: the likes at each rate of fading, and then the ratings.
PLAIN_LISTS = len(HALVINGS) + 1
LIKES, TREND = 0, 2
AGE, LIKE_RATE, BIAS, ACTIVITY, UNMET = range(PLAIN_LISTS + 1, PLAIN_LISTS + 6)


def item_features_of(history: History) -> Floats32:
    """Features x items, and a last column for any item that comes later.

    Counts are logarithms of shares, so that they mean the same at any size.
    """

    def item_sums(weights: Floats32 | None) -> Floats32:
        return np.append(history.item_sums(weights), np.float32(0))

    def share(weights: Floats32) -> Floats32:
        sums = item_sums(weights)
        return np.log(1000 * (sums + 0.5) / (sums.sum(dtype=np.float64) + 1))

    def faded(halvings: int) -> Floats32:
        # The floor avoids subnormal numbers, which are slow.
        return np.exp2(np.maximum(-halvings * history.ages, -60))

    raters = item_sums(None)
    age = np.zeros_like(raters)
    np.maximum.at(age, history.items, history.ages)
    activity = np.log(history.activity)[history.users]
    crowd = item_sums(activity - activity.mean()) / (raters + 1)
    # Rare items with equal values here would be one person's.
    crowd[history.common_items :] = 0
    features = [
        *(share(history.liked * faded(halvings)) for halvings in HALVINGS),
        share(faded(0)),
        share(faded(16)),
        np.log(age + 0.01),
        logit((item_sums(history.liked) + 2) / (raters + 4)),
        np.append(history.norms.biases, 0),
        crowd,
        raters == 0,
    ]
    return np.array(features, np.float32)
