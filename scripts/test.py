"""Test each method against the baselines."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.analysis.comparisons import write_tests

    write_tests(task.results)
