"""Read a data set's files into Parquet."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from pathlib import Path

    from firstrate.config.datasets import Dataset
    from firstrate.datasets.prepare import prepare

    dataset, folder = Dataset(**task.context["dataset"]), Path(task.context["folder"])
    prepare(dataset, folder, task.inputs.get("download"), task.settings["seed"], task.output)
