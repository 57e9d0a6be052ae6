"""Download a release."""

from firstrate.experiment.execution.task import running

with running(snakemake, terminal=True) as task:
    from firstrate.datasets.download import fetch
    from firstrate.datasets.releases import Download

    fetch(Download(*task.context["download"]), task.output / task.settings["filename"])
