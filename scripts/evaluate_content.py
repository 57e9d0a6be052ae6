"""Evaluate one content method on one shard."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.experiment.execution.content_shard import evaluate_shard
    from firstrate.files import write_parquet

    write_parquet(task.output, evaluate_shard(task))
