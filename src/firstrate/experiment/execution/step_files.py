"""A step as a job: its inputs read from their files, and its result written to one."""

from pathlib import Path
from typing import Any

from firstrate.experiment.execution.performing import function_named, perform
from firstrate.experiment.execution.task import Task
from firstrate.experiment.planning.paths import STORAGE
from firstrate.files import atomic
from firstrate.methods.building import load_class


def run_step(task: Task) -> None:
    context = dict(task.context)
    rule, kinds = context.pop("rule"), context.pop("inputs")
    settings = dict(task.settings)
    for method in task.methods.values():
        if method.folder:  # A stored model can be read only once its class can be found.
            load_class(method)

    def read(name: str, kind: str) -> Any:
        if kind == "data":
            prepared = function_named("firstrate.datasets.store:Prepared")(task.inputs["prepared"])
            return prepared.load(task.attributes_file)
        if name == "split" and "fold" in settings:
            return read_table(task.inputs[name], [("fold", "==", settings["fold"])])
        return function_named(STORAGE[kind].read)(task.inputs[name])

    work = settings.pop("work")
    result = perform(
        work, settings, {k: read(k, it) for k, it in kinds.items()}, task.methods, **context
    )
    function_named(STORAGE[rule].write)(result, task.output)


def read_table(path: Path, filters: Any = None) -> Any:
    import pandas as pd

    return pd.read_parquet(path, filters=filters)


def write_table(table: Any, target: Path) -> None:
    with atomic(target) as scratch:
        table.to_parquet(scratch, index=False)


def read_model(path: Path) -> Any:
    import joblib

    # Copy on write: shards share the pages.
    return joblib.load(path, mmap_mode="c")


def write_model(model: Any, target: Path) -> None:
    import joblib

    with atomic(target) as scratch:
        joblib.dump(model, scratch)
