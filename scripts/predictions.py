"""Join a study's shards into its predictions."""

from firstrate.experiment.execution.task import TABLE, running

with running(snakemake) as task:
    from firstrate.experiment.execution.gathering import read_cells, write_predictions

    shards = [entry / TABLE for entry in task.inputs["shards"]]
    cells = read_cells(shards, **task.context, **task.settings, with_lists=True)
    write_predictions(cells, task.published[0])
