"""A step as a job: its inputs read from their entries, and its result written to its own."""

from typing import Any

import joblib
import pandas as pd

from firstrate.core.training import Training
from firstrate.datasets.store import Prepared
from firstrate.experiment.execution.performing import perform
from firstrate.experiment.execution.task import TABLE, Task
from firstrate.methods.building import load_class

PICKLE = "object.joblib"
TABLE_RULES = ("split", "order", "evaluate")


def run_step(task: Task) -> None:
    context, settings = dict(task.context), dict(task.settings)
    rule, input_rules = context.pop("rule"), context.pop("inputs")
    for method in task.methods.values():
        if method.folder:  # A stored model can be read only once its class can be found.
            load_class(method)
    inputs = {name: _read(task, name, made_by) for name, made_by in input_rules.items()}
    result = perform(settings.pop("work"), settings, inputs, task.methods, **context)
    if rule in TABLE_RULES:
        result.to_parquet(task.output / TABLE, index=False)
    elif rule == "index":
        result.save(task.output)
    else:
        joblib.dump(result, task.output / PICKLE)


def _read(task: Task, name: str, rule: str) -> Any:
    if rule == "data":
        return Prepared(task.inputs["prepared"]).load(task.attributes_file)
    if rule in TABLE_RULES:
        own_fold = [("fold", "==", task.settings["fold"])] if "fold" in task.settings else None
        return pd.read_parquet(task.inputs[name] / TABLE, filters=own_fold)
    if rule == "index":
        return Training.open(task.inputs[name])
    return joblib.load(task.inputs[name] / PICKLE, mmap_mode="c")  # So shards share the pages.
