"""Export a data set's catalogue file."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.datasets.store import Prepared
    from firstrate.serving.content_models import export_catalogue

    data = Prepared(task.inputs["prepared"]).load(task.attributes_file)
    export_catalogue(data, task.settings["seed"], task.published[0])
