"""Join a study's shards into its scores and fits."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.experiment.execution.gathering import read_cells, write_scores

    cells = read_cells(task.inputs["shards"], **task.context, **task.settings)
    write_scores(cells, task.output.parent)
