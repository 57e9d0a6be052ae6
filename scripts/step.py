"""Run one step of a protocol: a split, a training set, a fit or a shard."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.experiment.execution.step_files import run_step

    run_step(task)
