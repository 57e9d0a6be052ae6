"""Draw a study's figures."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.report.figures import write_figures

    write_figures(task.results, task.published[0])
