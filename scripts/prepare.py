"""Read a data set's files into Parquet."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from pathlib import Path

    import pyarrow as pa

    from firstrate.config.datasets import Dataset
    from firstrate.datasets.prepare import prepare
    from firstrate.datasets.releases import download_of

    pa.set_cpu_count(snakemake.threads)  # A forked job has loaded Arrow before its limits are set.
    dataset, folder = Dataset(**task.context["dataset"]), Path(task.context["folder"])
    download = download_of(dataset)
    downloaded = task.inputs["download"] / download.filename if download else None
    prepare(dataset, folder, downloaded, task.settings["seed"], task.output)
