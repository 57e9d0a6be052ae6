"""The part of a split that one shard evaluates."""

import pandas as pd

from firstrate.experiment.execution.task import Task


def read_split(task: Task) -> pd.DataFrame:
    """The split's rows for this shard. Users are dealt in turn, so shards are of equal size."""
    split = pd.read_parquet(task.inputs["split"])
    if "fold" in task.settings:
        split = split[split["fold"] == task.settings["fold"]]
    users = sorted(split["user"].unique())[task.context["shard"] - 1 :: task.context["shards"]]
    return split[split["user"].isin(users)]
