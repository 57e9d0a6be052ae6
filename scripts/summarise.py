"""Give each method's mean and its interval."""

from firstrate.experiment.running import running

with running(snakemake) as task:
    from firstrate.analysis.summary import write_summary

    write_summary(task.output.parent)
