"""Export a data set's catalogue file."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.datasets.store import Prepared
    from firstrate.serving.catalogue import write_catalogue

    prepared = Prepared(task.inputs["prepared"])
    write_catalogue(prepared, task.attributes_file, task.settings["seed"], task.output)
