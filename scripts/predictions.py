"""Join a study's shards into its predictions."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.experiment.execution.gathering import read_cells, write_predictions

    cells = read_cells(task.inputs["shards"], **task.context, **task.settings, with_lists=True)
    write_predictions(cells, task.output)
