"""Join a study's shards into its scores and fits."""

from firstrate.experiment.execution.task import TABLE, running

with running(snakemake) as task:
    from firstrate.experiment.execution.gathering import read_cells, write_fit_notes, write_scores

    shards = [entry / TABLE for entry in task.inputs["shards"]]
    cells = read_cells(shards, **task.context, **task.settings)
    write_scores(cells, task.results)
    write_fit_notes(shards, task.context["parts"], task.settings["variants"], task.results)
