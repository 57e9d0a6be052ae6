"""Learn the cross-fitted aggregates of other users' ratings."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.content.prior import write_cross_fitted
    from firstrate.datasets.store import Prepared

    prepared = Prepared(task.inputs["prepared"])
    write_cross_fitted(prepared, task.attributes_file, task.settings["seed"], task.output)
