"""A split with its training items in the order that an asking strategy chooses."""

import numpy as np
import pandas as pd

from firstrate.asking.by_attributes import ByAttributes, Informative, Spanning
from firstrate.asking.plain import BestKnown, FixedOrder
from firstrate.content.prior import CrossFitted
from firstrate.core.data import Data
from firstrate.core.profiles import VISITOR


def reorder(
    data: Data, split: pd.DataFrame, strategy: str, priors: CrossFitted | None = None
) -> pd.DataFrame:
    """The strategy takes each user's pool for its catalogue. Only `popular` is given `priors`."""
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
        asker: FixedOrder | ByAttributes
        if priors:
            counts = priors.for_user(user).counts[rows]
            asker = BestKnown().start_from(np.argsort(-counts, kind="stable"))
        else:
            asker = Informative() if strategy == "informative" else Spanning()
            # The pool is in random order already, and that order breaks the ties.
            asker.start_from(attributes[rows][:, own], np.arange(len(rows)), pool=len(rows))
        asked = asker.ask(VISITOR, len(rows))
        position[pool.index[asked]] = np.arange(len(asked))
    return split.assign(position=position)
