"""Join a study's shards into its scores and fits."""

from firstrate.experiment.running import running

with running(snakemake) as task:
    from pathlib import Path

    from firstrate.experiment.gathering import read_cells, write_scores

    cells = read_cells(task.inputs["shards"], **task.context, **task.settings)
    write_scores(cells, task.output, Path(snakemake.output.fits))
