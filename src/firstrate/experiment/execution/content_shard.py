"""One shard of a content study."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from firstrate.content.protocol import ContentProtocol, Rows
from firstrate.datasets.store import Prepared
from firstrate.experiment.execution.shard_users import read_split
from firstrate.experiment.execution.task import Task
from firstrate.methods.building import builder


def evaluate_shard(task: Task) -> pd.DataFrame:
    [(name, recipe)] = task.recipes.items()
    prepared = Prepared(task.inputs["prepared"])
    protocol = ContentProtocol(
        name,
        builder(recipe, scale=prepared.scale),
        prepared.items,
        prepared.attributes(task.attributes_file).matrix,
        prepared.scale,
        prior=_prior_rows(task.inputs["prior"]) if "prior" in task.inputs else None,
        **task.settings,
    )
    return protocol.evaluate(read_split(task), task.context["sizes"])


def _prior_rows(file: Path) -> Callable[[str, Rows], Any]:
    # By name, so that editing the prior reruns only the methods that use it.
    priors = import_module("firstrate.content.prior").CrossFitted(file)
    return lambda user, items: priors.for_user(user).rows(items)
