"""Write a study's tables as CSV and LaTeX."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.report.tables.study_tables import write_tables

    write_tables(task.results, task.published[0])
