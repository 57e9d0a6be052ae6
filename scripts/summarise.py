"""Give each method's mean and its interval."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.analysis.summary import write_summary

    write_summary(task.results)
