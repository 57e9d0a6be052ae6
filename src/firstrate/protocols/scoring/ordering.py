"""A split with its training items in the order that an asking strategy chooses."""

import numpy as np
import pandas as pd

from firstrate.content.asking import order
from firstrate.content.prior import CrossFitted
from firstrate.datasets.data import Data


def reorder(
    data: Data, split: pd.DataFrame, strategy: str, priors: CrossFitted | None = None
) -> pd.DataFrame:
    data = data.established()
    items, attributes = data.items, data.attributes.matrix
    # The ratings are left behind here, so no strategy can see one.
    samples = split[["user", "fold", "position"]].assign(
        row=pd.Index(items).get_indexer(split["item"])
    )
    position = split["position"].copy()
    for (user, _), sample in samples.groupby(["user", "fold"]):
        own = attributes[sample["row"]].any(axis=0)
        pool = sample.dropna().sort_values("position")
        rows = pool["row"].to_numpy()
        popularity = priors.for_user(user).counts[rows] if priors else None
        asked = order(strategy, attributes[rows][:, own], popularity, len(rows))
        position[pool.index[asked]] = np.arange(len(asked))
    return split.assign(position=position)
