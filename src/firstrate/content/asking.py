"""Which items to ask a new user about. No strategy is ever given a rating."""

import numpy as np
from numpy.typing import NDArray

from firstrate.content.belief import NOISE, covariance
from firstrate.content.hypercube.span import farthest_from_span


def order(
    strategy: str,
    attributes: NDArray[np.uint8],
    popularity: NDArray[np.integer] | None,
    length: int,
) -> NDArray[np.intp]:
    """The first `length` rows of `attributes` to ask about. Ties go to the earlier row."""
    length = min(length, len(attributes))
    if strategy == "random":
        return np.arange(length)
    if strategy == "popular":
        assert popularity is not None
        return np.argsort(-popularity.astype(np.int64), kind="stable")[:length]
    asked: list[int] = []
    left = list(range(len(attributes)))
    joint = covariance(attributes, attributes)
    for _ in range(length):
        if strategy == "resolving":
            asked.append(left.pop(farthest_from_span(attributes[left], attributes[asked])))
            continue
        gains = (joint**2).sum(axis=0) / (joint.diagonal() + NOISE)
        best = left.pop(int(np.round(gains[left], 12).argmax()))
        joint = joint - np.outer(joint[best], joint[best]) / (joint[best, best] + NOISE)
        asked.append(best)
    return np.array(asked, np.intp)
