from functools import cache

import numpy as np
import pandas as pd

import firstrate


@cache
def audiences(users=150, everyone_rates_all=False):
    """Three genres of 15 items. Each user likes one, and dislikes what they meet of the others."""
    random = np.random.default_rng(0)
    own = np.arange(users)[:, None] % 3 == np.arange(45) // 15
    user, item = np.nonzero(
        random.random(own.shape) < np.where(own | everyone_rates_all, 0.7, 0.03)
    )
    ratings = pd.DataFrame({"user": user, "item": item, "rating": np.where(own[user, item], 5, 1)})
    ratings["timestamp"] = 1_600_000_000 + 86_400 * user + random.integers(0, 50_000, len(user))
    return firstrate.load(format="table", ratings=ratings, scale=(1, 5, 1))
