"""Putting a strategy's questions to a user."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from firstrate.collaborative.profile import Profile


def converse(strategy: Any, known: Mapping[int, float], count: int) -> list[int]:
    """The items asked, one at a time. The strategy is told only the answers to those."""
    asked: list[int] = []
    while len(asked) < count:
        answered = [item for item in asked if item in known]
        profile = Profile(
            np.array(answered, np.int64),
            np.array([known[item] for item in answered], np.float64),
            np.array([item for item in asked if item not in known], np.int64),
        )
        if not len(question := strategy.ask(profile, 1)):
            break
        asked.append(int(question[0]))
    return asked
